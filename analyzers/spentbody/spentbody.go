package spentbody

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the spentbody rule.
var Analyzer = rule.New("spentbody", run)

func run(p *rule.Pass) {
	for _, r := range p.Retries() {
		if r.Supervisor {
			continue
		}
		for _, a := range r.Attempts {
			if a.Resent && a.OwnsBody {
				r.Report(rule.Fault{
					Category: "resent", Attempt: a, Evidence: []ast.Node{a.Entry},
					How: "with a body that the last attempt consumed", Harm: "the server gets an empty or cut-off request",
					Advice: "make the body anew for each attempt",
					Plan:   func() (*rule.Fix, *rule.Refusal) { return p.Fixer.RebuildBody(r.Site, a) },
				})
			}
			if !a.Unclosed.Empty() && r.OwnsAttempts {
				note := ""
				if a.Unclosed.Without(a.Drained).Empty() {
					note = "reading the body to its end frees the connection"
				}
				r.Report(rule.Fault{
					Category: "unclosed", Attempt: a, Evidence: []ast.Node{a.Entry}, Note: note,
					How: "and does not close the response after " + rule.Failures(a.Unclosed), Harm: "each attempt can leak a connection",
					Advice: "close the body before the next attempt",
					Plan:   func() (*rule.Fix, *rule.Refusal) { return p.Fixer.CloseResponse(r.Site, a) },
				})
			}
		}
	}
}
