package nontransient

import "github.com/retryvet/retryvet/internal/rule"

// Analyzer is the nontransient rule.
var Analyzer = rule.New("nontransient", run)

func run(p *rule.Pass) {
	for _, s := range p.Model.Sites() {
		for _, a := range s.Attempts {
			futile := s.RetriedPermanent(a, p.Settings.RetryableStatuses)
			if futile.Empty() {
				continue
			}
			at := p.Evidence(s, a.Entry)
			p.Report(rule.Finding{
				Category: "status", At: at, Operation: a.Name, Related: rule.Retry(s, at),
				Message: rule.Subject(s, a.Name) + " runs again after " + rule.Failures(futile) + ", which the same request will only meet again",
				Advice:  "keep the status in the error, and stop on it",
				Fix:     p.Fixer.StopOnPermanent(s, a),
			})
		}
	}
}
