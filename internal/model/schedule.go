package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/outcome"
)

// bound returns the weakest bound on any failure of the classifications. iterator may be nil.
func bound(classifications []*classification, iterator *classification) Bound {
	b := Bound{Limit: Capped, Budget: true, Cancellable: true}
	var counted, uncounted outcome.Set
	constant := true
	for _, s := range classifications {
		for i, schedule := range s.followed() {
			one := scheduleBound(schedule)
			if s.cycle.Use != nil {
				one = one.and(policyBound(s.cycle.Use))
			}
			if queueMayGiveUp(s.cycle) {
				one.Limit = max(one.Limit, UnknownLimit)
			}
			if iterator != nil && len(iterator.failures) > 0 {
				one = one.and(bound([]*classification{iterator}, nil))
			}
			b.Limit, b.Attempts, b.Many = min(b.Limit, one.Limit), max(b.Attempts, one.Attempts), b.Many || one.Many
			b.Budget, b.Total, b.Cancellable = b.Budget && one.Budget, max(b.Total, one.Total), b.Cancellable && one.Cancellable
			b.Optional = b.Optional || one.Optional && s.cycle.Use == nil
			constant = constant && one.Attempts > 0
			if one.Limit == Capped {
				counted = counted.Union(s.failures[i].Outcomes)
			} else if one.Limit <= CancelOnly {
				uncounted = uncounted.Union(s.failures[i].Outcomes)
			}
		}
	}
	if !counted.Empty() {
		b.Skips = uncounted
	}
	if !constant {
		b.Attempts = 0
	}
	if !slices.ContainsFunc(classifications, func(s *classification) bool { return len(s.failures) > 0 }) {
		return Bound{Limit: UnknownLimit}
	}
	return b
}

func scheduleBound(c flow.Schedule) Bound {
	// A count whose start is a parameter never ends a schedule, however small its limit.
	many := c.Attempts == 0 && c.Fixed && c.Limit > fewAttempts
	b := Bound{Attempts: c.Attempts, Many: many, Optional: c.Optional && c.Counted && !c.Fixed, Budget: c.Timed, Total: time.Duration(c.Total), Cancellable: c.Cancelled}
	switch {
	case finite(c):
		b.Limit = Capped
	case c.Timed:
		b.Limit = Budgeted
	case c.Obscure:
		b.Limit = UnknownLimit
	case c.Cancelled:
		b.Limit = CancelOnly
	}
	return b
}

func policyBound(u *flow.Use) Bound {
	p := u.Policy
	b := Bound{Budget: p.Budget.On() || u.Context == Deadline, Total: time.Duration(u.Deadline)}
	if p.Budget.On() && p.Budget.State == catalog.Constant && (b.Total == 0 || p.Budget.Number < u.Deadline) {
		b.Total = time.Duration(p.Budget.Number)
	}
	b.Cancellable = u.Context != NoContext && u.Context != Background || u.Protocol != catalog.Opaque
	switch {
	case p.Attempts.On():
		b.Limit, b.Attempts = Capped, int(p.Attempts.Number)
	case b.Budget:
		b.Limit = Budgeted
	case p.Attempts.State == catalog.Hidden, p.Budget.State == catalog.Hidden, u.Context == UnknownContext:
		b.Limit = UnknownLimit
	case b.Cancellable:
		b.Limit = CancelOnly
	}
	return b
}

// and returns the bound of a retry that either of two can end.
func (b Bound) and(c Bound) Bound {
	b.Limit, b.Attempts, b.Total = max(b.Limit, c.Limit), leastSet(b.Attempts, c.Attempts), leastSet(b.Total, c.Total)
	b.Many, b.Budget, b.Cancellable = (b.Many || c.Many) && b.Attempts == 0, b.Budget || c.Budget, b.Cancellable || c.Cancellable
	return b
}

// leastSet returns the lesser of two figures, of which zero means none.
func leastSet[N int | time.Duration](a, b N) N {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// delay describes the waits after all the failures of the classifications. iterator may be nil.
func delay(classifications []*classification, iterator *classification) Delay {
	var d Delay
	if iterator != nil && len(iterator.failures) > 0 {
		d = delay([]*classification{iterator}, nil)
		d.Waits = nil
	}
	immediate := iterator == nil || !d.Immediate.Empty()
	d.Immediate = outcome.Set{}
	for _, s := range classifications {
		if len(s.failures) == 0 { // a supervisor whose connect loop takes all the failures
			d.add(s, flow.Schedule{Waits: []flow.Wait{s.successes[0].Wait}})
		}
		for i, schedule := range s.followed() {
			if schedule.Attempts == 2 && !all(s.followed(), func(c flow.Schedule) bool { return c.Attempts == 2 }) {
				continue
			}
			waits := d.add(s, schedule)
			if use := s.cycle.Use; use != nil {
				waits = d.addPolicy(use, schedule) || waits
			}
			if bare, ok := unitless(s, schedule); waits && ok && immediate && !repaired(s.failures[i]) {
				waits, d.Unitless, d.Bare = false, true, cmp.Or(d.Bare, bare)
			}
			if path := s.failures[i]; !waits && immediate && !repaired(path) && !s.stray(path) && !path.Slow && len(schedule.Waits) > 0 {
				d.Immediate = d.Immediate.Union(path.Outcomes)
			}
		}
	}
	return d
}

// stray reports whether a retry path may exist only because a test was not understood: the
// retry is for other failures, and this one has an error of its own that the test may well refuse.
func (s *classification) stray(path flow.RetryPath) bool {
	return path.Named && !s.Repeats.Empty() && !path.Outcomes.Meets(s.Repeats)
}

// add accounts for the waits that the code itself makes. It reports whether there may be any.
func (d *Delay) add(s *classification, schedule flow.Schedule) bool {
	waits := slices.DeleteFunc(slices.Clone(schedule.Waits), func(w flow.Wait) bool { return !w.Seen() })
	if len(waits) == 0 {
		return slices.ContainsFunc(schedule.Waits, func(w flow.Wait) bool { return w.Perhaps })
	}
	for _, w := range waits[:min(len(waits), 4)] {
		for _, p := range w.Places {
			if call := waitCall(s, p); call.Call() != nil && !slices.Contains(d.Waits, call.Call()) {
				d.Waits = append(d.Waits, call.Call())
			}
		}
	}
	first, last := waits[0], waits[len(waits)-1]
	random, foreign := slices.ContainsFunc(waits, flow.Wait.Random), slices.ContainsFunc(waits, flow.Wait.Foreign)
	grows := slices.ContainsFunc(waits, func(w flow.Wait) bool { return w.High > first.High })
	d.First = leastSet(d.First, first.Duration())
	// A ticker that has run since the start has a phase of its own, which no outage brings into step.
	ownPhase := s.kind == supervisor && first.Ticks
	d.Jitter = max(d.Jitter, answer(random, !foreign && !ownPhase))
	d.Grows = max(d.Grows, answer(grows, !foreign && !schedule.Grows && len(waits) > 1))

	const year = float64(365 * 24 * time.Hour)
	overflows := slices.ContainsFunc(waits, flow.Wait.Overflowed)
	runsAway := overflows || slices.ContainsFunc(waits, func(w flow.Wait) bool { return w.Low > year }) ||
		len(waits) > 2 && last.Low > waits[len(waits)-2].Low
	if use := s.cycle.Use; use != nil && !use.Policy.Ceiling.Off() {
		runsAway, overflows = false, false
	}
	d.Overflows = d.Overflows || overflows && schedule.Clamped
	if runsAway && !schedule.Clamped && schedule.Grows {
		d.Ceiling = No
	} else if d.Ceiling != No {
		d.Ceiling = answer(!foreign || schedule.Clamped, false)
	}
	return true
}

// waitCall returns the call in the retry itself that leads to a wait, or else the wait.
func waitCall(s *classification, wait flow.StackPos) flow.StackPos {
	function, _ := s.cycle.Supplier(s.op)
	for _, holder := range []flow.StackPos{function, s.cycle.At} {
		if lead := wait.LeadingFrom(holder); lead.Known() && lead.Node != s.cycle.At.Node {
			return lead
		}
	}
	return wait
}

// addPolicy accounts for the waits that a library makes. It reports whether there may be any.
func (d *Delay) addPolicy(u *flow.Use, schedule flow.Schedule) bool {
	p := u.Policy
	if u.OwnDelay || p.Base.Off() && p.Jitter.Off() && p.Stock.Off() {
		return false
	}
	foreign := slices.ContainsFunc(schedule.Waits, flow.Wait.Foreign)
	grows := p.Factor.State == catalog.Constant && p.Factor.Number > 1
	d.First = leastSet(d.First, time.Duration(p.Base.Number))
	d.Jitter = max(d.Jitter, answer(p.Jitter.On(), p.Jitter.Off() && p.Stock.Off() && p.Base.On() && !foreign))
	d.Grows = max(d.Grows, answer(grows, p.Factor.Off() || p.Factor.Is(1)))
	if d.Ceiling != No {
		d.Ceiling = answer(p.Ceiling.On() || d.Grows == No, grows && p.Ceiling.Off())
	}
	return true
}
