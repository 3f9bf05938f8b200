package retryafter

import (
	"cmp"
	"go/ast"

	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the retryafter rule.
var Analyzer = rule.New("retryafter", run)

func run(p *rule.Pass) {
	for _, r := range p.Retries() {
		for _, a := range r.Attempts {
			// The fix that stops on a permanent failure obeys the header as well.
			if !r.IgnoresRetryAfter(a) || !r.RetriedPermanent(a, p.Settings.RetryableStatuses).Empty() {
				continue
			}
			how := "after 429 without reading Retry-After"
			if a.Unheeded {
				how = "after 429 without waiting for the Retry-After that it reads"
			}
			r.Report(rule.Fault{
				Category: "ignored", Attempt: a, Evidence: []ast.Node{a.Entry},
				How: how, Harm: "it comes back while it is still rate-limited",
				Advice: "bring the header to the retry, and wait at least that long", Note: cmp.Or(r.StartNote(), r.FailoverNote()),
				Plan: func() (*rule.Fix, *rule.Refusal) { return p.Fixer.ObeyRetryAfter(r.Site) },
			})
		}
	}
}
