package retryafter

import "github.com/retryvet/retryvet/internal/rule"

// Analyzer is the retryafter rule.
var Analyzer = rule.New("retryafter", run)

func run(p *rule.Pass) {
	for _, s := range p.Model.Sites() {
		for _, a := range s.Attempts {
			// The fix for a futile retry obeys the header as well.
			if !s.IgnoresRetryAfter(a) || !s.RetriedPermanent(a, p.Settings.RetryableStatuses).Empty() {
				continue
			}
			at := p.Evidence(s, a.Entry)
			p.Report(rule.Finding{
				Category: "ignored", At: at, Operation: a.Name, Related: rule.Retry(s, at),
				Message: rule.Subject(s, a.Name) + " runs again after 429 without reading Retry-After, so it returns before the server is ready",
				Advice:  "bring the header to the retry, and wait at least that long",
				Fix:     p.Fixer.ObeyRetryAfter(s, a),
			})
		}
	}
}
