package unboundedretry

import (
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the unboundedretry rule.
var Analyzer = rule.New("unboundedretry", run)

func run(p *rule.Pass) {
	for _, s := range p.Model.Sites() {
		if !s.Unbounded() {
			continue
		}
		category, fault := "endless", " has no attempt cap or time budget"
		if !s.Bound.Skips.Empty() {
			fault = " does not count an attempt that ends in " + rule.Failures(s.Bound.Skips)
		}
		harm := ", so it runs as long as the outage"
		if s.Bound.Limit == model.CancelOnly {
			category, harm = "cancel-only", ", so it runs until its caller gives up"
		}
		operation := rule.Operation(s)
		p.Report(rule.Finding{
			Category: category, At: rule.Head(s.Node), Operation: operation,
			Message: rule.Subject(s, operation) + fault + harm,
			Advice:  "give up after a few attempts and return the last error",
			Fix:     p.Fixer.Cap(s),
		})
	}
}
