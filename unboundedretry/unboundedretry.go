package unboundedretry

import (
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the unboundedretry rule.
var Analyzer = rule.New("unboundedretry", run)

func run(p *rule.Pass) {
	for _, r := range p.Retries(model.Unbounded) {
		if !r.Unbounded() {
			continue
		}
		f := rule.Fault{
			Category: "endless", How: "with no attempt cap or time budget", Harm: "it runs as long as the outage", Note: r.StartNote(),
			Advice: "give up after a few attempts and return the last error",
			Plan:   func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Cap(r.Site) },
		}
		if r.LosesWork() {
			f.Advice = "if it must not give up, let its wait grow, with jitter, to a ceiling"
		}
		if !r.Bound.Skips.Empty() {
			f.How, f.Advice = "and does not count an attempt that ends in "+rule.Failures(r.Bound.Skips), "count every attempt"
			f.Harm = "that failure can be retried without end"
		}
		if r.Bound.Limit == model.CancelOnly {
			f.Category, f.Harm = "cancel-only", "only a success or a cancellation ends it"
		}
		switch serverPaced, keepsWork := r.Patient(); {
		case f.Note != "":
		case serverPaced:
			f.Note = "the server sets the pace with Retry-After"
		case keepsWork:
			f.Note = "giving up would lose work, and it backs off with jitter"
		case r.Wired != nil && r.Bound.Limit == model.CancelOnly && r.BacksOff():
			f.Note = "its caller asks for no limit, and it backs off with jitter"
		case r.Persists():
			f.Note = "it has no caller to tell of a failure, and pauses between attempts"
		}
		r.Report(f)
	}
}
