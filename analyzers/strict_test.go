package analyzers_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/internal/settings"
)

// TestStrictReports turns each check that is off by default on alone, for its
// own folder of testdata/strict. It must say nothing there until then.
func TestStrictReports(t *testing.T) {
	var names, folders []string
	for _, c := range checks.All() {
		if c.OffByDefault {
			names, folders = append(names, c.Name), append(folders, "./testdata/strict/"+c.Name)
		}
	}
	alone := &analysis.Analyzer{Name: "alone", Doc: "the check of the folder", Requires: analyzers.All()[0].Requires}
	alone.Run = func(pass *analysis.Pass) (any, error) {
		i := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(pass.Pkg.Path(), name) })
		if i < 0 {
			return nil, nil
		}
		on := settings.Default()
		on.RetryHelper = pass.Pkg.Path() + ".Do"
		on.Switches = settings.ByCheck[bool]{names[i]: true}
		for _, a := range analyzers.All() {
			for _, s := range []settings.Settings{settings.Default(), on} {
				strict := *pass
				strict.Report = func(d analysis.Diagnostic) {
					if check := checks.Named(a.Name + "/" + d.Category); check.OffByDefault {
						pass.Report(d)
					}
				}
				if _, err := rule.With(a, s).Run(&strict); err != nil {
					return nil, err
				}
			}
		}
		return nil, nil
	}
	analysistest.Run(t, "..", alone, folders...)
}
