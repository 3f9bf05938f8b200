// The missingtimeout command runs the missingtimeout analyzer alone.
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/missingtimeout"
)

func main() {
	rule.LoadSettings()
	singlechecker.Main(missingtimeout.Analyzer)
}
