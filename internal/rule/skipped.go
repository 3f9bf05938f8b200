package rule

import (
	"fmt"
	"os"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
)

// Skipped writes a notice of each function that was too large to analyse. It is no
// report, because the code may be sound and a gate should not fail on it.
var Skipped = &analysis.Analyzer{
	Name:     "retryskipped",
	Doc:      "Gives notice of functions that are too large to analyse.",
	Requires: []*analysis.Analyzer{model.Analyzer},
	Run: func(pass *analysis.Pass) (any, error) {
		if Settings.Host.WantsMap { // which gives its own notices
			return nil, nil
		}
		files := newFiles(pass, Settings)
		for _, node := range pass.ResultOf[model.Analyzer].(*model.Model).Skipped() {
			if file := files.reportedAt(node.Pos()); file != nil {
				fmt.Fprintf(os.Stderr, "retryvet: %v: notice: %s is too large to analyse, so it was skipped\n", pass.Fset.Position(node.Pos()), declarationAt(file, node.Pos()))
			}
		}
		return nil, nil
	},
}
