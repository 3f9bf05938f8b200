package flow

import (
	"cmp"
	"slices"

	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A Trial tells which outcomes of an operation lead to it again.
type Trial struct {
	Laps []Lap
	// Repeats holds the failures that come round whenever any does.
	Repeats outcome.Set
	// SuccessEnds reports that a success may leave the cycle where a failure would go round.
	SuccessEnds bool
	Cost        int // in steps
}

// A trial is the run of a cycle that is in progress.
type trial struct {
	cycle       *Cycle
	op          *Op
	path        map[id]bool // the frames that lead to the operation, or back to the cycle
	outcomes    outcome.Set
	round       int
	undisturbed bool    // no context ends
	last        int     // no attempt is made after this many
	outage      *outage // nil unless several operations fail

	laps    []Lap
	exits   []Lap    // of successes
	rejects cond     // holds wherever a success was turned into an error
	strayed bool     // some path went round without the operation
	sends   int      // the most that any path has made
	again   []*state // of a recursion

	opening, closing Wait // before the first attempt, and after the last
	closed           int  // the attempt that closing follows
}

func (m *machine) roundNumber() int {
	if m.trial == nil {
		return 0
	}
	return m.trial.round
}

func (c *Cycle) begin(op *Op, outcomes outcome.Set) *trial {
	t := &trial{cycle: c, op: op, path: make(map[id]bool), outcomes: outcomes}
	places := []Place{op.Last}
	for cycle := range op.enclosing() {
		places = append(places, cycle.Reentries...)
	}
	for _, p := range places {
		for f := p.frame; f != nil; f = f.parent {
			t.path[f.id] = true
		}
	}
	if c.courses == nil {
		c.courses = make(map[id]Course)
	}
	c.m.total += c.m.steps + c.m.work
	c.m.trial, c.m.steps, c.m.work = t, 0, 0
	return t
}

// advance runs one round. Paths that have missed the operation twice are dropped.
func (c *Cycle) advance(states []*state) []*state {
	m := c.m
	m.trial.round++
	var again []*state
	for _, st := range states {
		for _, st := range c.round(st) {
			if m.trial.round-st.round < 2 {
				again = m.add(again, st, nil)
				continue
			}
			if m.trial.strayed = true; m.trial.undisturbed && st.outcomes.Meets(outcome.Success) {
				m.record(Lap{Outcomes: st.outcomes, Marks: st.marks | Strayed, Wait: st.wait, sends: st.sends, cond: st.cond})
			}
		}
	}
	return again
}

// mostFailures is how many trials of one cycle may prove too large before the rest are taken to be.
const mostFailures = 2

// Try lets an operation end in every way, once, and follows each to the next attempt.
func (c *Cycle) Try(op *Op) Trial {
	if c.failures == mostFailures {
		return Trial{}
	}
	m, t := c.m, c.begin(op, outcome.Failure.Union(outcome.Success))
	t.undisturbed = true
	t.last = 1
	for states := copies(c.entry); len(states) > 0; {
		states = c.advance(states)
	}
	if m.exhausted() && !c.frugal {
		c.frugal = true
		return c.Try(op)
	} else if m.exhausted() {
		c.failures++
		return Trial{}
	}
	doubt := func(q question) bool { return q.deps&(answer|variety) == answer }
	flag := func(q question) bool { return !q.order && q.deps&(answer|clock|cancel|server|random) == 0 }
	failed := never
	for _, lap := range t.laps {
		if lap.Outcomes.Meets(outcome.Failure) && lap.Has(Noticed) {
			failed = m.or(failed, lap.cond)
		}
	}
	result, whenAny := Trial{Laps: t.laps, Cost: m.steps + m.work}, m.project(failed, flag)
	for _, part := range m.partition(t.laps) {
		when := m.project(part.when, flag)
		if part.outcomes.Meets(outcome.Failure) && !slices.ContainsFunc(m.support(part.when), doubt) && m.or(when, whenAny) == when {
			result.Repeats = result.Repeats.Union(part.outcomes)
		}
	}
	failed = m.project(cmp.Or(failed, always), func(q question) bool { return q.deps&answer == 0 })
	result.SuccessEnds = m.successEnds(failed) || t.rejects != never && m.successEnds(m.and(failed, m.not(t.rejects)))
	return result
}

// successEnds reports whether a success may leave the cycle under conditions in which a failure goes round.
func (m *machine) successEnds(failed cond) bool {
	// It must leave by its result, or by a state that it can change: not by a
	// setting, a count, or whatever arrives on a channel.
	state := func(q question) bool { return q.deps&(volatile|answer) == volatile && !q.order && !q.event }
	earned := func(q question) bool { return q.deps&answer != 0 || state(q) }
	for _, lap := range m.trial.laps {
		stays, failing := m.project(lap.cond, state), m.project(failed, state)
		if lap.Outcomes.Meets(plainSuccess) && m.or(stays, failing) != failing {
			// Some state ends a failure and not a success, so states tell nothing.
			earned = func(q question) bool { return q.deps&answer != 0 }
		}
	}
	stays := m.partition(m.trial.laps)
	return slices.ContainsFunc(m.partition(m.trial.exits), func(exit part) bool {
		for _, stay := range stays {
			// If its result has a say, so may a setting that tells which results count.
			judged := slices.ContainsFunc(m.support(stay.when), func(q question) bool { return q.deps&answer != 0 })
			given := func(q question) bool { return !earned(q) && (!judged || q.order || q.event) }
			only := stay.when
			if !m.trial.cycle.Forever { // an inner loop's tests leave no question, so both may be possible
				only = m.and(only, m.not(exit.when))
			}
			if surely := m.not(m.project(m.not(only), given)); m.meet(failed, surely) {
				exit.outcomes = exit.outcomes.Without(stay.outcomes)
			}
		}
		return !exit.outcomes.Empty() && m.meet(failed, exit.when)
	})
}

// noteRejection sets apart the paths on which a function returns an error after a
// success. Its tests, such as that of a checksum, may not show that they are about the answer.
func (m *machine) noteRejection(f *frame, r result) {
	last := len(f.fn.Results) - 1
	if m.trial == nil || m.trial.cycle.Forever || !m.trial.path[f.id] || r.st.round != m.trial.round || !r.st.outcomes.Meets(plainSuccess) || last < 0 || f.fn.Results[last].Class != ir.Error {
		return
	}
	rejected, accepted := never, never
	for _, c := range m.choices(r.st.cond, m.nth(r.st, r.v, last, last+1)) {
		if c.isPresent() {
			rejected = m.or(rejected, c.when)
		} else {
			accepted = m.or(accepted, c.when)
		}
	}
	if rejected != never && accepted != never {
		m.trial.rejects = m.answer(nameID("rejects"), question{event: true}, 0)
		r.st.cond = m.or(accepted, m.and(rejected, m.trial.rejects))
	}
}

// leave notes that a state has left the cycle on trial.
func (m *machine) leave(st *state) {
	if t := m.trial; st.sends > t.closed {
		t.closed, t.closing = st.sends, st.wait
	} else if st.sends == t.closed {
		t.closing = t.closing.or(st.wait)
	}
	// An endless loop that waits after a success, and only then leaves, was told to stop.
	stopped := m.trial.cycle.Forever && st.round < m.trial.round && st.wait.Seen()
	if m.undisturbed() && st.outcomes.Meets(outcome.Success) && !stopped {
		// What a later round asks is no longer about this success.
		when := m.not(m.project(m.not(st.cond), func(q question) bool {
			return q.round <= st.round || q.deps&(volatile|cancel|clock) == 0 || q.deps&answer != 0
		}))
		m.trial.exits = append(m.trial.exits, Lap{Outcomes: st.outcomes, cond: when})
	}
}

// A part is outcomes that come round under the same condition.
type part struct {
	outcomes outcome.Set
	when     cond
}

func (m *machine) partition(laps []Lap) []part {
	var parts []part
	for _, lap := range laps {
		rest := lap.Outcomes
		for i, p := range slices.Clone(parts) {
			if shared := p.outcomes.Intersect(rest); !shared.Empty() {
				if others := p.outcomes.Without(shared); !others.Empty() {
					parts = append(parts, part{others, p.when})
				}
				parts[i], rest = part{shared, m.or(p.when, lap.cond)}, rest.Without(shared)
			}
		}
		if !rest.Empty() {
			parts = append(parts, part{rest, lap.cond})
		}
	}
	return parts
}
