package analyzers_test

import (
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/retryvet/retryvet/analyzers"
)

// TestReports runs each default rule on its own folder of testdata/reports.
func TestReports(t *testing.T) {
	for _, a := range analyzers.All()[:8] {
		t.Run(a.Name, func(t *testing.T) {
			analysistest.Run(t, "..", a, "./testdata/reports/"+a.Name)
		})
	}
}

// TestLookAlikes runs all rules on loops that are not retries.
func TestLookAlikes(t *testing.T) {
	all := &analysis.Analyzer{Name: "all", Doc: "every rule", Requires: analyzers.All()[0].Requires}
	all.Run = func(pass *analysis.Pass) (any, error) {
		for _, a := range analyzers.All() {
			if _, err := a.Run(pass); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}
	analysistest.Run(t, "..", all, "./testdata/reports/lookalikes")
}
