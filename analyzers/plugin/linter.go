package plugin

import (
	"slices"

	"golang.org/x/tools/go/analysis"
)

// linter returns one analyzer that runs all the rules, and words their reports for golangci-lint.
func linter(rules []*analysis.Analyzer) *analysis.Analyzer {
	a := &analysis.Analyzer{Name: name, Doc: "find retry and timeout faults"}
	for _, rule := range rules {
		for _, needed := range rule.Requires {
			if !slices.Contains(a.Requires, needed) {
				a.Requires = append(a.Requires, needed)
			}
		}
	}
	a.Run = func(pass *analysis.Pass) (any, error) {
		var offered edits
		for _, rule := range rules {
			p := *pass
			p.Analyzer = rule
			p.Report = func(d analysis.Diagnostic) {
				// golangci-lint drops the category, and makes an issue of each related position.
				d.Message, d.Related = rule.Name+"/"+d.Category+": "+d.Message, nil
				if len(d.SuggestedFixes) > 0 && !offered.add(d.SuggestedFixes[0].TextEdits) {
					d.SuggestedFixes = nil
				}
				pass.Report(d)
			}
			if _, err := rule.Run(&p); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}
	return a
}
