package flow

import "slices"

// A Schedule is what a cycle does while its operation keeps ending in the same way.
type Schedule struct {
	// Attempts is how many it makes at most, if it was followed to its end.
	Attempts int
	// These tell what else can end it.
	Counted   bool // a number that changes with each attempt
	Fixed     bool // and that is compared with a constant
	Optional  bool // but some setting turns it off
	Timed     bool // a deadline or a timer
	Cancelled bool // a context or a stop channel
	Obscure   bool // something that was not understood
	Lost      bool // it was too much work to follow
	// Limit is the constant of Fixed.
	Limit float64
	// Total is the length of the deadline in nanoseconds, if it is a constant.
	Total float64

	Waits   []Wait  // after the first attempt, the second, and so on
	Besides [2]Wait // before the first attempt, and after the last
	Grows   bool    // the wait depends on the count
	Clamped bool    // and is compared with a limit

}

// How many rounds a schedule takes.
const (
	firstRounds  = 4    // before all that counts is made unknown
	growthRounds = 70   // enough for a delay to overflow
	countRounds  = 1100 // if it is counting up to a constant
	unrollSteps  = 60_000
)

// repeatPath begins an injection in which every attempt ends as in a retry path. It returns
// the first states, and the function that takes states through one round.
func (c *Cycle) repeatPath(op *Op, path RetryPath, most int) (states []*state, next func([]*state) []*state) {
	m, t := c.m, c.begin(op, path.Outcomes)
	t.last = most
	if most == 0 {
		t.last = -1
	}
	sameOutcome := func(q predicate) bool { return q.taint&answer != 0 && q.taint&changing == 0 }
	same := m.Project(path.cond, sameOutcome)
	for _, st := range c.entry {
		states = append(states, st.under(m.And(st.cond, same)))
	}
	return states, func(states []*state) []*state {
		states = leading(c.advance(states))
		for _, st := range states {
			st.cond = m.Project(st.cond, sameOutcome)
		}
		return states
	}
}

// Unroll repeats a retry path of an injection. If most is not zero, the cycle stops after so many attempts.
func (c *Cycle) Unroll(op *Op, path RetryPath, most int) Schedule {
	if path.route == 0 {
		return c.unroll(op, path, most)
	}
	// The operations and outcomes beneath a summarized call differ only in the route that they take from there.
	key := path.route.with(path.Wait.id).with(id(most))
	if _, known := c.schedules[key]; !known {
		c.schedules[key] = c.unroll(op, path, most)
	}
	return c.schedules[key]
}

func (c *Cycle) unroll(op *Op, path RetryPath, most int) Schedule {
	defer c.m.Sweep(c.m.Size()) // a schedule holds no condition
	states, next := c.repeatPath(op, path, most)
	m, t := c.m, c.m.injection
	var before []*state
	for range firstRounds {
		before, states = copies(states), next(states)
	}

	var schedule Schedule
	rounds := 0
	if len(states) > 0 {
		schedule = c.limits(before, copies(states))
		switch {
		case schedule.Fixed:
			rounds = countRounds
		case schedule.Grows && (!schedule.Counted || schedule.Optional && schedule.Clamped):
			rounds = growthRounds
		}
	}
	// Most failures of one operation take the same schedule.
	key := op.id.with(path.Wait.id).with(id(rounds)).with(id(schedule.Limit))
	if known, ok := c.schedules[key]; ok && rounds > 0 {
		schedule.Attempts, schedule.Waits, schedule.Besides = known.Attempts, known.Waits, known.Besides
		schedule.Counted, schedule.Fixed = known.Counted, known.Fixed
		return schedule
	}
	for len(states) > 0 && t.round < rounds && m.steps+m.Work < unrollSteps {
		if t.round&(t.round-1) == 0 {
			before = copies(states)
		}
		// A count that comes back to where it was will never reach its cap.
		if states = next(states); schedule.Fixed && len(states) == 1 && len(before) == 1 && !m.widen(before[0], states[0].copy(), counter) {
			schedule.Counted, schedule.Fixed = false, false
			break
		}
	}
	if m.exhausted() {
		m.gaveUp = true
		return Schedule{Obscure: true, Lost: true, Waits: []Wait{path.Wait}}
	}
	if len(states) == 0 && t.skippedOp {
		schedule.Obscure = true
	} else if len(states) == 0 {
		schedule.Attempts = t.sends
	}
	for _, l := range t.paths {
		if l.sends > len(schedule.Waits) {
			schedule.Waits = append(schedule.Waits, l.Wait)
		} else {
			schedule.Waits[l.sends-1] = schedule.Waits[l.sends-1].or(l.Wait)
		}
	}
	schedule.Besides = [2]Wait{t.opening, t.closing}
	c.schedules[key] = schedule
	return schedule
}

// leading keeps the states that have made the most attempts.
func leading(states []*state) []*state {
	most := 0
	for _, st := range states {
		most = max(most, st.sends)
	}
	return slices.DeleteFunc(states, func(st *state) bool { return st.sends < most })
}

// limits finds what ends the cycle, from a retry path in which all that counts is unknown.
func (c *Cycle) limits(before, states []*state) (schedule Schedule) {
	m, saved := c.m, *c.m.injection
	defer func() { *m.injection = saved }()
	sends := states[0].sends + 1
	m.injection.paths, m.injection.last, m.injection.round = nil, sends, m.injection.round+countRounds
	for _, st := range states {
		m.widen(before[0], st, counter)
		st.round += countRounds
	}
	c.advance(c.advance(states))

	when := never
	for _, path := range m.injection.paths {
		if path.sends == sends {
			when = m.Or(when, path.cond)
			schedule.Grows, schedule.Clamped = schedule.Grows || path.Wait.Counts(), schedule.Clamped || path.Has(Clamped) || path.Wait.taint&mixed != 0
		}
	}
	schedule.Obscure = when == never
	// A count that only decides whether to look at a context or a clock, as in "if attempt > 0", is no cap.
	caps := m.Support(m.Project(when, func(q predicate) bool { return q.taint&(cancel|clock) == 0 }))
	regardless := m.Not(m.Project(m.Not(when), func(q predicate) bool { return q.taint&counter == 0 }))
	schedule.Optional = regardless != never && slices.ContainsFunc(m.Support(regardless), func(q predicate) bool { return q.order && q.fixed && q.span <= 0 && q.taint == setting })
	for _, q := range m.Support(when) {
		switch {
		case q.sends != sends, q.taint&(counter|cancel|clock) == counter && !slices.Contains(caps, q):
		case q.taint&cancel != 0:
			schedule.Cancelled, schedule.Obscure = true, schedule.Obscure || q.taint&volatile != 0 && q.order
		case q.taint&clock != 0:
			schedule.Timed = true
			if q.taint&^(clock|random|server|counter|mixed) == 0 {
				schedule.Total = max(schedule.Total, q.span)
			}
		case q.taint&counter != 0:
			schedule.Fixed = q.fixed && q.taint&^mixed == counter && (schedule.Fixed || !schedule.Counted)
			schedule.Counted, schedule.Limit = true, max(schedule.Limit, q.span)
		case q.taint&(volatile|mixed|passes|random) != 0:
			schedule.Obscure = true
		}
	}
	return schedule
}
