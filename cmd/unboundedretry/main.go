// The unboundedretry command runs the unboundedretry analyzer alone.
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/unboundedretry"
)

func main() {
	rule.LoadSettings()
	singlechecker.Main(unboundedretry.Analyzer)
}
