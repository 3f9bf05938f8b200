package missingbackoff

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the missingbackoff rule.
var Analyzer = rule.New("missingbackoff", run)

func run(p *rule.Pass) {
	for _, s := range p.Model.Sites() {
		if s.NoDelay() {
			report(p, s, "no-delay", nil, " runs again at once after "+rule.Failures(s.Delay.Immediate)+", so it hammers a dependency that is down")
		}
		if s.NoJitter() {
			report(p, s, "no-jitter", wait(s), " waits "+schedule(s.Delay)+" with no jitter, so clients that failed together return together")
		}
		if s.NoCeiling() && s.Delay.Overflows {
			report(p, s, "no-ceiling", wait(s), " has a delay that overflows before its ceiling applies, so a long outage ends all waiting")
		} else if s.NoCeiling() {
			report(p, s, "no-ceiling", wait(s), " has a delay that grows without a ceiling, so it sleeps on long after an outage has ended")
		}
		if p.Enabled("no-growth") && s.NoGrowth() {
			report(p, s, "no-growth", wait(s), " waits no longer as failures go on, so it keeps up its load through an outage")
		}
	}
}

func report(p *rule.Pass, s *model.Site, category string, evidence ast.Node, fault string) {
	at, operation := p.Evidence(s, evidence), rule.Operation(s)
	mend := p.Fixer.Schedule
	if category == "no-growth" {
		mend = p.Fixer.Grow
	}
	p.Report(rule.Finding{
		Category: category, At: at, Operation: operation, Related: rule.Retry(s, at),
		Message: rule.Subject(s, operation) + fault,
		Advice:  "wait a random time below a limit that doubles up to a ceiling",
		Fix:     mend(s),
	})
}

// wait returns the code that sets the delay, or nil.
func wait(s *model.Site) ast.Node {
	if s.Library != nil {
		return s.Library.Options[catalog.DelayFunc]
	}
	if len(s.Delay.Waits) > 0 {
		return s.Delay.Waits[0]
	}
	return nil
}

func schedule(d model.Delay) string {
	switch {
	case d.Grows == model.Yes:
		return "a growing time"
	case d.First > 0 && len(d.Waits) <= 1:
		return "a fixed " + d.First.String()
	}
	return "a fixed time"
}
