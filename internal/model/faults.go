package model

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/outcome"
)

// The questions below are asked both by a rule and by the fix that several
// rules share, so that the two cannot disagree.

// Unbounded reports whether the retry has neither a cap nor a time budget.
func (s *Site) Unbounded() bool {
	return s.OwnsSchedule && !s.Supervisor && s.Bound.Limit <= CancelOnly
}

// NoDelay reports whether some failure is repeated at once.
func (s *Site) NoDelay() bool {
	return s.OwnsSchedule && !s.triesTwice() && !s.Delay.Immediate.Empty()
}

// NoJitter reports whether all clients that failed together retry together.
func (s *Site) NoJitter() bool {
	remote := len(s.Attempts) == 0 || slices.ContainsFunc(s.Attempts, func(a *Attempt) bool { return !a.Loopback })
	return s.OwnsSchedule && !s.triesTwice() && !s.NoDelay() && s.Delay.Jitter == No && remote
}

// fewAttempts is the highest cap under which a delay needs no ceiling.
const fewAttempts = 10

// NoCeiling reports whether the delay grows out of all proportion.
func (s *Site) NoCeiling() bool {
	few := s.Bound.Limit == UnknownLimit || s.Bound.Limit == Capped && s.Bound.Attempts <= fewAttempts && !s.Bound.Many
	// Whatever else may end them, a reconnect and a retry whose cap can be off will see a long outage.
	few = few && !(s.Delay.Overflows && (s.Bound.Optional || s.Bound.Limit == UnknownLimit && (s.Supervisor || s.connects)))
	few = few || !s.Bound.Skips.Empty() // what is not counted does not lengthen the delay either
	return s.OwnsSchedule && !few && (s.Delay.Ceiling == No || s.Delay.Overflows)
}

func (s *Site) triesTwice() bool { return s.Bound.Limit == Capped && s.Bound.Attempts == 2 }

// RetriedPermanent returns the permanent failures that the attempt repeats without
// naming them, other than the statuses that the user calls retryable.
func (s *Site) RetriedPermanent(a *Attempt, retryable []int) outcome.Set {
	if !s.OwnsAttempts || s.Supervisor {
		return outcome.Set{}
	}
	return a.Repeats.Intersect(outcome.Permanent).Without(a.Named).Without(outcome.Of(retryable...))
}

// IgnoresRetryAfter reports whether the attempt repeats a 429 on its own schedule.
func (s *Site) IgnoresRetryAfter(a *Attempt) bool {
	return s.OwnsAttempts && !s.Supervisor && a.Repeats.Meets(outcome.Of(429)) && a.RetryAfter == No
}

// Hangs reports whether nothing at all limits the call.
func (c *Call) Hangs() bool {
	return c.Unlimited() && (c.Context == Background || c.Context == NoContext && c.Protocol != catalog.SQL)
}

// StallsHandler reports whether only the client of a handler can end its call.
func (c *Call) StallsHandler() bool {
	return c.Unlimited() && c.Context == Handler && c.Protocol == catalog.HTTP
}

// AttemptHangs reports whether one attempt can take all the time that the caller allows.
func (s *Site) AttemptHangs(a *Attempt) bool {
	inherited := a.Context == Inherited || a.Context == Handler && a.Protocol != catalog.HTTP
	return a.OwnsTimeout && !s.Supervisor && a.Unlimited() && inherited && a.At != nil
}

// OnlyReads reports whether the path, or the name of a function that sends it, shows a POST to be a question.
func (c *Call) OnlyReads() bool {
	return c.Method == "POST" && (catalog.OnlyReads(c.Endpoint, c.Funcs[:min(1, len(c.Funcs))]) || catalog.OnlyReads("", c.Funcs))
}

// Unlimited reports whether only its context can limit the call.
func (c *Call) Unlimited() bool { return c.Timeout == No && !c.Loopback && !c.Streaming }
