package analyzers_test

import (
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/internal/settings"
)

// TestKinds runs all default rules on each kind of retry. What is tested is which
// check reports, so a message is replaced by its category.
func TestKinds(t *testing.T) {
	s := settings.Default()
	s.Notes = true
	all := &analysis.Analyzer{Name: "all", Doc: "every rule", Requires: analyzers.All()[0].Requires}
	all.Run = func(pass *analysis.Pass) (any, error) {
		named := *pass
		named.Report = func(d analysis.Diagnostic) {
			if strings.HasPrefix(d.Message, detail.NotePrefix) {
				d.Category = detail.NotePrefix + d.Category
			}
			pass.Report(analysis.Diagnostic{Pos: d.Pos, Message: d.Category})
		}
		for _, a := range analyzers.All()[:8] {
			if _, err := rule.With(a, s).Run(&named); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}
	analysistest.Run(t, "../testdata/reports/kinds", all, "./...")
}
