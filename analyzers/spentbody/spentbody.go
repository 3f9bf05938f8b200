package spentbody

import "github.com/retryvet/retryvet/internal/rule"

// Analyzer is the spentbody rule.
var Analyzer = rule.New("spentbody", run)

func run(p *rule.Pass) {
	for _, s := range p.Model.Sites() {
		if s.Supervisor {
			continue
		}
		for _, a := range s.Attempts {
			at, subject := p.Evidence(s, a.Entry), rule.Subject(s, a.Name)
			if a.Resent && a.OwnsBody {
				p.Report(rule.Finding{
					Category: "resent", At: at, Operation: a.Name, Related: rule.Retry(s, at),
					Message: subject + " sends a body that the last attempt consumed, so the server gets an empty or cut-off request",
					Advice:  "make the body anew for each attempt",
					Fix:     p.Fixer.RebuildBody(s, a),
				})
			}
			if !a.Unclosed.Empty() && s.OwnsAttempts {
				p.Report(rule.Finding{
					Category: "unclosed", At: at, Operation: a.Name, Related: rule.Retry(s, at),
					Message: subject + " does not close the response after " + rule.Failures(a.Unclosed) + ", so each attempt leaks a connection",
					Advice:  "close the body before the next attempt",
					Fix:     p.Fixer.CloseResponse(s, a),
				})
			}
		}
	}
}
