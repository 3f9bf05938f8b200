// The layeredretry command runs the layeredretry analyzer alone.
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/layeredretry"
)

func main() {
	rule.LoadSettings()
	singlechecker.Main(layeredretry.Analyzer)
}
