package analyzers

import "github.com/retryvet/retryvet/internal/rule"

// incomplete reports what the other rules could not look at, so that a gate never passes it in silence.
var incomplete = rule.New("retryvet", func(p *rule.Pass) {
	for _, cut := range p.Model.Incomplete() {
		p.Report(rule.Finding{
			Category: "incomplete", At: rule.Head(cut.Node),
			Message: p.Function(cut.Node) + " was not fully analysed, because " + cut.Reason.Text + ", so a fault in it may go unreported",
			Advice:  "split it, or read it and say so in a //retryvet:ignore comment",
		})
	}
	for _, cut := range p.Model.IncompleteWiring() {
		p.Report(rule.Finding{
			Category: "incomplete", At: rule.Head(cut.Node),
			Message: "the wiring of " + p.Function(cut.Node) + " was not fully analysed, because " + cut.Reason.Text,
			Note:    "each part has been analysed by itself",
		})
	}
})
