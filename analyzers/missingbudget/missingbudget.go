package missingbudget

import (
	"fmt"
	"go/ast"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the missingbudget rule.
var Analyzer = rule.New("missingbudget", run)

func run(p *rule.Pass) {
	most := p.Settings.Policy.MaxAttempts
	for _, s := range p.Model.Sites() {
		switch {
		case !p.Enabled("total"):
		case s.Obedient():
			report(p, s, "total", nil, " obeys Retry-After with no ceiling, so the server can hold it for any length of time",
				"give up if the server asks for more time than is left")
		case s.Untimed():
			report(p, s, "total", nil, " caps its attempts but not its total time, so slow failures add up",
				"give all attempts one deadline")
		}
		if p.Enabled("deaf-wait") && s.DeafWait() {
			report(p, s, "deaf-wait", wait(s), " waits without regard to its context, so it goes on after the caller has left",
				"end the wait when the context is done")
		}
		if s.Exceeds(most) {
			report(p, s, "attempts", count(s), fmt.Sprintf(" makes %s attempts, so an outage multiplies its load by more than %d", attempts(s.Bound), most),
				"lower the cap, or raise max-attempts")
		}
		for _, a := range s.Attempts {
			if p.Enabled("starved") && s.Starved(a) {
				reportStarved(p, s, a)
			}
		}
	}
}

func report(p *rule.Pass, s *model.Site, category string, evidence ast.Node, fault, advice string) {
	if !p.Enabled(category) {
		return
	}
	at, operation := p.Evidence(s, evidence), rule.Operation(s)
	p.Report(rule.Finding{
		Category: category, At: at, Operation: operation, Related: rule.Retry(s, at),
		Message: rule.Subject(s, operation) + fault, Advice: advice, Fix: p.Fixer.Tighten(s, category),
	})
}

func reportStarved(p *rule.Pass, s *model.Site, a *model.Attempt) {
	one := "no less"
	if a.Limit > 0 {
		one = a.Limit.String()
	}
	p.Report(rule.Finding{
		Category: "starved", At: rule.Head(a.At), Operation: a.Name, Related: rule.Retry(s, rule.Head(a.At)),
		Message: fmt.Sprintf("%s has %v in all and %s for one attempt, so an attempt that hangs is never retried", rule.Subject(s, a.Name), s.Total(), one),
		Advice:  "give each attempt a fraction of the total", Fix: p.Fixer.Share(s, a),
	})
}

func wait(s *model.Site) ast.Node {
	if len(s.Delay.Waits) != 1 {
		return nil
	}
	return s.Delay.Waits[0]
}

// count returns the setting of a library that caps the attempts, or nil.
func count(s *model.Site) ast.Node {
	if s.Library == nil {
		return nil
	} else if x := s.Library.Options[catalog.Attempts]; x != nil {
		return x
	}
	return s.Library.Options[catalog.Retries]
}

func attempts(b model.Bound) string {
	if b.Attempts == 0 {
		return "a great many"
	}
	return fmt.Sprint("up to ", b.Attempts)
}
