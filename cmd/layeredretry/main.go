// The layeredretry command runs the layeredretry analyzer alone.
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/retryvet/retryvet/layeredretry"
)

func main() { singlechecker.Main(layeredretry.Analyzer) }
