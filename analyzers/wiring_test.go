package analyzers_test

import (
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/internal/settings"
)

// TestWiring runs the default rules on parts that are at fault only as they are put together.
func TestWiring(t *testing.T) {
	all := &analysis.Analyzer{Name: "all", Doc: "every rule", Requires: analyzers.All()[0].Requires}
	all.Run = func(pass *analysis.Pass) (any, error) {
		for _, a := range analyzers.All()[:8] {
			if _, err := rule.With(a, settings.Default()).Run(pass); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}
	analysistest.Run(t, "../testdata/reports/wiring", all, "./...")
}
