package analyzers_test

import (
	"path"
	"slices"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/internal/settings"
)

// TestReports runs each default rule on its own folder of testdata/reports, where every place of a
// cause has its own report. The other folders get all rules, as a host that shows notes runs them.
func TestReports(t *testing.T) {
	rules := analyzers.All()
	shown := settings.Default()
	shown.Notes = true
	test := &analysis.Analyzer{Name: "test", Doc: "the rules of the folder", Requires: rules[0].Requires}
	test.Run = func(pass *analysis.Pass) (any, error) {
		if i := slices.IndexFunc(rules, func(a *analysis.Analyzer) bool { return a.Name == path.Base(pass.Pkg.Path()) }); i >= 0 {
			return nil, reportPlaces(pass, rules[i])
		}
		for _, a := range rules {
			if _, err := rule.With(a, shown).Run(pass); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}
	folders := []string{"./testdata/reports/lookalikes", "./testdata/reports/causes", "./testdata/reports/notes/..."}
	for _, a := range rules[:8] {
		folders = append(folders, "./testdata/reports/"+a.Name)
	}
	analysistest.Run(t, "..", test, folders...)
}

// reportPlaces runs a rule without merging its reports.
func reportPlaces(pass *analysis.Pass, a *analysis.Analyzer) error {
	s := settings.Default()
	s.Host.ReadsDetails = true
	var found []analysis.Diagnostic
	collecting := *pass
	collecting.Report = func(d analysis.Diagnostic) { found = append(found, d) }
	details, err := rule.With(a, s).Run(&collecting)
	if err != nil {
		return err
	}
	for i, d := range details.([]detail.Detail) {
		if !d.Silenced {
			pass.Report(found[i])
		}
	}
	return nil
}
