package nontransient

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the nontransient rule.
var Analyzer = rule.New("nontransient", run)

func run(p *rule.Pass) {
	for _, r := range p.Retries(model.RepeatsPermanent) {
		for _, a := range r.Attempts {
			permanent := r.RetriedPermanent(a, p.Settings.RetryableStatuses)
			if permanent.Empty() {
				continue
			}
			r.Report(rule.Fault{
				Category: "status", Attempt: a, Evidence: []ast.Node{a.Entry},
				How: "even after " + rule.Failures(permanent), Harm: "a request that cannot succeed is sent " + rule.Times(r.Site),
				Advice: "keep the status in the error, and stop on it", Note: r.StartNote(),
				Plan: func() (*rule.Fix, *rule.Refusal) { return p.Fixer.StopOnPermanent(r.Site, a), nil },
			})
		}
	}
}
