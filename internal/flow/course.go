package flow

import "slices"

// A Course is what a cycle does while its operation keeps ending in the same way.
type Course struct {
	// Attempts is how many it makes at most, if it was followed to its end.
	Attempts int
	// These tell what else can end it.
	Counted   bool // a number that changes with each attempt
	Fixed     bool // and that is compared with a constant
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

// How many rounds a course takes.
const (
	firstRounds  = 4    // before all that counts is made unknown
	growthRounds = 70   // enough for a delay to overflow
	countRounds  = 1100 // if it is counting up to a constant
	courseSteps  = 60_000
)

// repeatLap begins a trial in which every attempt ends as in a lap. It returns
// the first states, and the function that takes states through one round.
func (c *Cycle) repeatLap(op *Op, lap Lap, most int) (states []*state, next func([]*state) []*state) {
	m, t := c.m, c.begin(op, lap.Outcomes)
	t.last = most
	if most == 0 {
		t.last = -1
	}
	sameOutcome := func(q question) bool { return q.deps&answer != 0 && q.deps&changing == 0 }
	same := m.project(lap.cond, sameOutcome)
	for _, st := range c.entry {
		states = append(states, st.under(m.and(st.cond, same)))
	}
	return states, func(states []*state) []*state {
		states = leading(c.advance(states))
		for _, st := range states {
			st.cond = m.project(st.cond, sameOutcome)
		}
		return states
	}
}

// Follow repeats a lap of a trial. If most is not zero, the cycle stops after so many attempts.
func (c *Cycle) Follow(op *Op, lap Lap, most int) Course {
	states, next := c.repeatLap(op, lap, most)
	m, t := c.m, c.m.trial
	var before []*state
	for range firstRounds {
		before, states = copies(states), next(states)
	}

	var course Course
	rounds := 0
	if len(states) > 0 {
		course = c.limits(before, copies(states))
		switch {
		case course.Fixed:
			rounds = countRounds
		case course.Grows && !course.Counted:
			rounds = growthRounds
		}
	}
	// Most failures of one operation take the same course.
	key := op.id.with(lap.Wait.id).with(id(rounds)).with(id(course.Limit))
	if known, ok := c.courses[key]; ok && rounds > 0 {
		course.Attempts, course.Waits, course.Besides = known.Attempts, known.Waits, known.Besides
		course.Counted, course.Fixed = known.Counted, known.Fixed
		return course
	}
	for len(states) > 0 && t.round < rounds && m.steps+m.work < courseSteps {
		if t.round&(t.round-1) == 0 {
			before = copies(states)
		}
		// A count that comes back to where it was will never reach its cap.
		if states = next(states); course.Fixed && len(states) == 1 && len(before) == 1 && !m.widen(before[0], states[0].copy(), counter) {
			course.Counted, course.Fixed = false, false
			break
		}
	}
	if m.exhausted() {
		return Course{Obscure: true, Lost: true, Waits: []Wait{lap.Wait}}
	}
	if len(states) == 0 && t.strayed {
		course.Obscure = true
	} else if len(states) == 0 {
		course.Attempts = t.sends
	}
	for _, l := range t.laps {
		if l.sends > len(course.Waits) {
			course.Waits = append(course.Waits, l.Wait)
		} else {
			course.Waits[l.sends-1] = course.Waits[l.sends-1].or(l.Wait)
		}
	}
	course.Besides = [2]Wait{t.opening, t.closing}
	c.courses[key] = course
	return course
}

// leading keeps the states that have made the most attempts.
func leading(states []*state) []*state {
	most := 0
	for _, st := range states {
		most = max(most, st.sends)
	}
	return slices.DeleteFunc(states, func(st *state) bool { return st.sends < most })
}

// limits finds what ends the cycle, from a lap in which all that counts is unknown.
func (c *Cycle) limits(before, states []*state) (course Course) {
	m, saved := c.m, *c.m.trial
	defer func() { *m.trial = saved }()
	m.trial.laps, m.trial.last, m.trial.round = nil, -1, m.trial.round+countRounds
	sends := states[0].sends + 1
	for _, st := range states {
		m.widen(before[0], st, counter)
		st.round += countRounds
	}
	c.advance(c.advance(states))

	when := never
	for _, lap := range m.trial.laps {
		if lap.sends == sends {
			when = m.or(when, lap.cond)
			course.Grows, course.Clamped = course.Grows || lap.Wait.Counts(), course.Clamped || lap.Has(Clamped) || lap.Wait.deps&mixed != 0
		}
	}
	course.Obscure = when == never
	for _, q := range m.support(when) {
		switch {
		case q.sends != sends:
		case q.deps&cancel != 0:
			course.Cancelled, course.Obscure = true, course.Obscure || q.deps&volatile != 0 && q.order
		case q.deps&clock != 0:
			course.Timed = true
			if q.deps&^(clock|random|server|counter|mixed) == 0 {
				course.Total = max(course.Total, q.span)
			}
		case q.deps&counter != 0:
			course.Fixed = q.fixed && q.deps&^mixed == counter && (course.Fixed || !course.Counted)
			course.Counted, course.Limit = true, max(course.Limit, q.span)
		case q.deps&(volatile|mixed|passes|random) != 0:
			course.Obscure = true
		}
	}
	return course
}
