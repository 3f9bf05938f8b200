package missingtimeout

import (
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the missingtimeout rule.
var Analyzer = rule.New("missingtimeout", run)

func run(p *rule.Pass) {
	for _, c := range p.Model.Calls() {
		switch {
		case c.Hangs() && c.Context == model.Background:
			report(p, c, "none", " has no timeout and gets a background context, so it can hang for ever")
		case c.Hangs():
			report(p, c, "none", " has no timeout and no context, so it can hang for ever", rule.Related{Node: c.Innermost(), Message: "the call"})
		case c.StallsHandler():
			report(p, c, "handler", " has no timeout and the request's context has no deadline, so a slow dependency piles up handlers")
		}
	}
	for _, s := range p.Model.Sites() {
		for _, a := range s.Attempts {
			if s.AttemptHangs(a) {
				report(p, a.Call, "attempt", " is retried but has no timeout for an attempt, so one that hangs is never retried",
					append(rule.Retry(s, rule.Head(a.At)), rule.Related{Node: s.Written, Message: "repeated here"})...)
			}
		}
	}
	checkUnits(p)
	if p.Enabled("no-context") {
		checkContexts(p)
	}
}

func report(p *rule.Pass, c *model.Call, category, fault string, related ...rule.Related) {
	if len(related) > 0 && related[0].Node == c.At {
		related = nil
	}
	p.Report(rule.Finding{
		Category: category, At: rule.Head(c.At), Operation: c.Name, Message: c.Name + fault,
		Advice:  "give the client a timeout, or the context a deadline",
		Related: related, Fix: p.Fixer.Timeout(c),
	})
}
