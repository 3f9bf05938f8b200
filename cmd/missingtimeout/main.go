// The missingtimeout command runs the missingtimeout analyzer alone.
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/retryvet/retryvet/missingtimeout"
)

func main() { singlechecker.Main(missingtimeout.Analyzer) }
