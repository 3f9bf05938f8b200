package missingbreaker

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the missingbreaker rule.
var Analyzer = rule.New("missingbreaker", run)

func run(p *rule.Pass) {
	paths := p.Model.Unguarded()
	var calls []*ast.CallExpr
	for _, path := range paths {
		calls = append(calls, path.First())
	}
	for _, path := range paths {
		name := types.ExprString(path.First().Fun)
		subject := "handler retries " + path.Name
		if len(path.Calls) > 1 {
			subject = "handler reaches a retry of " + path.Name + " through " + name
		}
		retry := path.Stages[slices.IndexFunc(path.Stages, func(s model.Stage) bool { return s.Kind == model.Retry })]
		p.Report(rule.Finding{
			Category: "dependency", At: rule.Head(path.First()), Operation: name,
			Message: subject + " with no circuit breaker or shared retry budget, so an outage multiplies every request",
			Advice:  "make the call through one breaker that all requests share, such as that of github.com/sony/gobreaker",
			Related: []rule.Related{{Node: retry.Node, Message: "the retry"}},
			Plan:    func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Breaker(path.First(), calls) },
		})
	}
}
