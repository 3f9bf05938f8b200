package model

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
)

// A long-lived read or work loop is no retry, but a lasting failure must not send it round with no wait.

// lastingFailures are those of a dependency that is down: it does not answer, or a proxy answers for it.
var lastingFailures = []outcome.Set{outcome.Transport.Union(outcome.Of(14)), outcome.Range(500, 599)}

// spin returns the way by which an operation of a cycle is repeated at full speed, if any.
func spin(c *flow.Cycle, op *flow.Op) flow.Spin {
	failures := lastingFailures
	if op.Protocol != catalog.HTTP {
		failures = failures[:1]
	}
	for _, set := range failures {
		if spin := c.Spin(op, set); !spin.Outcomes.Empty() {
			return spin
		}
	}
	return flow.Spin{}
}

// maySpin reports whether a loop runs for the life of the process, and its retry paths leave room for a spin.
func (s *classification) maySpin() bool {
	lifelong := s.kind == supervisor || s.cause == reason.Periodic || s.cause == reason.IgnoresFailure && s.cycle.Forever && !s.SuccessEnds
	// A function that yields nothing but an error may be the whole job, and pace itself.
	fetches := s.op.Protocol != catalog.Opaque || s.op.Fetches
	paced := slices.ContainsFunc(s.op.Within(s.cycle), func(c *flow.Cycle) bool { return c.Form == flow.Library })
	return s.cycle.Form == flow.Loop && lifelong && fetches && !paced && slices.ContainsFunc(s.Paths, func(p flow.RetryPath) bool {
		return p.Outcomes.Meets(outcome.Failure) && !p.Has(flow.Received) && (!p.Wait.Seen() || p.Wait.Sometimes || !p.Has(flow.Noticed))
	})
}

// withSpin adds to the site of a loop, which may be nil, the failures on which it spins.
func (m *Model) withSpin(site *Site, c *flow.Cycle) *Site {
	if c.Form != flow.Loop || !c.At.Own() || site != nil && (!site.Supervisor || site.NoDelay()) {
		return site
	}
	ops := slices.DeleteFunc(candidates(c), func(op *flow.Op) bool { return !m.classify(c, op).maySpin() })
	for _, op := range slices.Concat(c.Reads, ops) {
		spin := spin(c, op)
		if spin.Outcomes.Empty() || m.endsInOutage(c) {
			continue
		}
		if site == nil {
			a := &Attempt{Call: newCall(op), Entry: op.Last.LeadingFrom(c.At).Call(), Repeats: spin.Outcomes, MayRepeat: spin.Outcomes}
			a.rename(a.Entry)
			site = &Site{Name: c.Name, Supervisor: true, Worker: true, OwnsSchedule: true, Attempts: []*Attempt{a}}
			site.restOn(m, []*classification{m.classify(c, op)})
			site.place(c)
		}
		site.Delay.Immediate, site.Delay.Undecoded = spin.Outcomes, spin.Undecoded.Call()
		break
	}
	return site
}

// endsInOutage reports whether each round of a loop begins by connecting, and ends the loop if
// that fails. However it treats its other failures, it cannot hammer a dependency that is down.
func (m *Model) endsInOutage(c *flow.Cycle) bool {
	ops := candidates(c)
	if c.Form != flow.Loop || len(ops) == 0 || ops[0].Protocol != catalog.Connect {
		return false
	}
	s := m.classify(c, ops[0])
	return s.cause == reason.StopsOnFailure && len(s.successes) > 0 && !slices.ContainsFunc(s.successes, skipsOp)
}
