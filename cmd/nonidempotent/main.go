// The nonidempotent command runs the nonidempotent analyzer alone.
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/nonidempotent"
)

func main() {
	rule.LoadSettings()
	singlechecker.Main(nonidempotent.Analyzer)
}
