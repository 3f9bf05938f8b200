package rewrite

import (
	"slices"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/library"
)

// configure returns the fix to the settings of a library's retry, if that has the part.
func (f *Fixer) configure(s *model.Site, part change.Parts) *Fix {
	var parts change.Parts
	add := func(p change.Parts, check string, faulty bool) {
		if faulty && f.loops().Wants(s, check) {
			parts |= p
		}
	}
	add(change.Cap, "unboundedretry/endless", s.Unbounded() && s.Bound.Limit == model.Endless)
	add(change.Cap, "unboundedretry/cancel-only", s.Unbounded() && s.Bound.Limit == model.CancelOnly)
	add(change.Backoff, "missingbackoff/no-delay", s.NoDelay())
	add(change.Backoff, "missingbackoff/no-jitter", s.NoJitter())
	add(change.Ceiling, "missingbackoff/no-ceiling", s.NoCeiling())
	add(change.Grow, "missingbackoff/no-growth", s.NoGrowth())
	add(change.Fewer, "missingbudget/attempts", s.Exceeds(f.settings.Policy.MaxAttempts))
	if library.Decides(s) {
		add(change.RetryAfter, "retryafter/ignored", slices.ContainsFunc(s.Attempts, s.IgnoresRetryAfter))
		add(change.Stop, "nontransient/status", slices.ContainsFunc(s.Attempts, func(a *model.Attempt) bool {
			return !s.RetriedPermanent(a, f.settings.RetryableStatuses).Empty()
		}))
	}
	if part.Has(change.Budget | change.Listen | change.Log) {
		parts |= part
	}
	if !parts.Has(part) {
		return nil
	}
	return fromLibrary(f.libraries().Fix(s, parts))
}

func fromLibrary(fix *change.Fix, _ *reason.Reason) *Fix {
	if fix == nil {
		return nil
	}
	return &Fix{fix.Title, fix.Review, fix.Edits}
}

func (f *Fixer) libraries() library.Fixer {
	return library.Fixer{Pass: f.pass, Model: f.model, Settings: f.settings}
}
