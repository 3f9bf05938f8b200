package flow

import (
	"cmp"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// An Injection tells which outcomes of an operation lead to it again.
type Injection struct {
	Paths []RetryPath
	// Repeats holds the failures that come round whenever any does.
	Repeats outcome.Set
	// Invited holds the statuses that come round only if they carry Retry-After.
	Invited outcome.Set
	// Throttled reports that an error comes round because the code finds the status 429 in it.
	Throttled bool
	// Overloaded reports that one does because the code finds a 5xx status in it.
	Overloaded bool
	// SuccessEnds reports that a success may leave the cycle where a failure would go round.
	SuccessEnds bool
	Cost        int // in steps
}

// An injection is the run of a cycle that is in progress.
type injection struct {
	cycle       *Cycle
	op          *Op
	frames      map[id]bool // the frames that lead to the operation, or back to the cycle
	outcomes    outcome.Set
	round       int
	undisturbed bool    // no context ends
	last        int     // no attempt is made after this many
	outage      *outage // nil unless several operations fail

	paths     []RetryPath
	exits     []RetryPath // of successes
	rejects   cond        // holds wherever a success was turned into an error
	skippedOp bool        // some path went round without the operation
	sends     int         // the most that any path has made
	progress  int         // counts the attempts and the ways back, to tell whether a goroutine has had any
	again     []*state    // of a recursion

	summaries map[id][]callSummary // by frame

	watch func(*state, *ir.Instr) // nil unless it is told of each Nop; see [Cycle.Watch]

	opening, closing Wait // before the first attempt, and after the last
	closed           int  // the attempt that closing follows
}

func (m *machine) roundNumber() int {
	if m.injection == nil {
		return 0
	}
	return m.injection.round
}

func (c *Cycle) begin(op *Op, outcomes outcome.Set) *injection {
	t := &injection{cycle: c, op: op, frames: make(map[id]bool), summaries: make(map[id][]callSummary), outcomes: outcomes}
	places := []StackPos{op.Last}
	for cycle := range op.enclosing() {
		places = append(places, cycle.Reentries...)
	}
	for _, p := range places {
		for f := p.frame; f != nil; f = f.parent {
			t.frames[f.id] = true
		}
	}
	if c.schedules == nil {
		c.schedules = make(map[id]Schedule)
	}
	c.m.injection = t
	c.m.newRun()
	return t
}

// advance runs one round. Paths that have missed the operation twice are dropped.
func (c *Cycle) advance(states []*state) []*state {
	m := c.m
	m.injection.round++
	var again []*state
	for _, st := range states {
		for _, st := range c.round(st) {
			if m.injection.round-st.round < 2 {
				again = m.add(again, st, nil)
				continue
			}
			if m.injection.skippedOp = true; m.injection.undisturbed && st.outcomes.Meets(outcome.Success) {
				m.record(RetryPath{Outcomes: st.outcomes, Events: st.events | SkippedOp, Wait: st.wait, sends: st.sends, cond: st.cond})
			}
		}
	}
	return again
}

// mostFailures is how many injections of one cycle may prove too large before the rest are taken to be.
const mostFailures = 2

// InjectFaults lets an operation end in every way, once, and follows each to the next attempt.
func (c *Cycle) InjectFaults(op *Op) Injection {
	if c.failures == mostFailures {
		return Injection{}
	}
	m, t := c.m, c.begin(op, outcome.Failure.Union(outcome.Success))
	mark := m.Size()
	t.undisturbed = true
	t.last = 1
	for states := copies(c.entry); len(states) > 0; {
		states = c.advance(states)
	}
	if m.exhausted() {
		m.visits = nil
		m.Sweep(mark)
		if !c.skipSetup {
			c.skipSetup = true
			return c.InjectFaults(op)
		}
		c.failures, m.gaveUp = c.failures+1, true
		return Injection{}
	}
	defer m.sweep(t, mark)
	doubt := func(q predicate) bool { return q.taint&(answer|variety) == answer }
	flag := func(q predicate) bool { return !q.order && q.taint&(answer|clock|cancel|server|random) == 0 }
	failed := never
	for i, path := range t.paths {
		if path.Outcomes.Meets(outcome.Failure) && path.Has(Noticed) {
			failed = m.Or(failed, path.cond)
			t.paths[i].Slow = m.slow(path)
			t.paths[i].Sorted = m.Denying(path.cond, func(q predicate) bool { return q.taint&variety != 0 }) == never
		}
	}
	result, whenAny := Injection{Paths: t.paths, Cost: m.steps + m.Work}, m.Project(failed, flag)
	is429 := func(q predicate) bool { return q.taint&answer != 0 && q.fixed && q.span == 429 }
	result.Throttled = m.Meet(failed, m.Not(m.Denying(failed, is429)))
	isOverload := func(q predicate) bool {
		return q.taint&answer != 0 && q.fixed && 499 <= q.span && q.span < 600
	}
	result.Overloaded = slices.ContainsFunc(m.Support(failed), isOverload)
	for _, part := range m.partition(t.paths) {
		when := m.Project(part.when, flag)
		if part.outcomes.Meets(outcome.Failure) && !slices.ContainsFunc(m.Support(part.when), doubt) && m.Or(when, whenAny) == when {
			result.Repeats = result.Repeats.Union(part.outcomes)
		}
		if m.needsRetryAfter(part) {
			result.Invited = result.Invited.Union(part.outcomes.Intersect(outcome.Statuses))
		}
	}
	failed = m.Project(cmp.Or(failed, always), func(q predicate) bool { return q.taint&answer == 0 })
	result.SuccessEnds = m.successEnds(failed) || t.rejects != never && m.successEnds(m.And(failed, m.Not(t.rejects)))
	return result
}

// sweep drops the conditions of an injection that nothing holds any more, so that many do not add up to a limit.
func (m *machine) sweep(t *injection, mark int) {
	var held []*cond
	for i := range t.paths {
		held = append(held, &t.paths[i].cond)
	}
	for i := range m.visits {
		held = append(held, &m.visits[i].cond)
	}
	m.Sweep(mark, held...)
}

// needsRetryAfter reports whether outcomes come round only after a test that the header is there.
func (m *machine) needsRetryAfter(p part) bool {
	// Giving up on a wait that is too long also depends on the header, but does not need it.
	limited := slices.ContainsFunc(m.injection.paths, func(path RetryPath) bool { return path.Outcomes.Meets(p.outcomes) && path.Has(Restrained) })
	return slices.ContainsFunc(m.Support(p.when), func(q predicate) bool { return q.taint&(server|clock) == server && !(q.order && limited) })
}

// successEnds reports whether a success may leave the cycle under conditions in which a failure goes round.
func (m *machine) successEnds(failed cond) bool {
	// It must leave by its result, or by a state that it can change: not by a
	// setting, a count, or whatever arrives on a channel.
	state := func(q predicate) bool { return q.taint&(volatile|answer) == volatile && !q.order && !q.event }
	earned := func(q predicate) bool { return q.taint&answer != 0 || state(q) }
	for _, path := range m.injection.paths {
		stays, failing := m.Project(path.cond, state), m.Project(failed, state)
		if path.Outcomes.Meets(plainSuccess) && m.Or(stays, failing) != failing {
			// Some state ends a failure and not a success, so states tell nothing.
			earned = func(q predicate) bool { return q.taint&answer != 0 }
		}
	}
	stays := m.partition(m.injection.paths)
	return slices.ContainsFunc(m.partition(m.injection.exits), func(exit part) bool {
		for _, stay := range stays {
			// If its result has a say, so may a setting that tells which results count.
			judged := slices.ContainsFunc(m.Support(stay.when), func(q predicate) bool { return q.taint&answer != 0 })
			given := func(q predicate) bool { return !earned(q) && (!judged || q.order || q.event) }
			only := stay.when
			if !m.injection.cycle.Forever { // an inner loop's tests leave no predicate, so both may be possible
				only = m.And(only, m.Not(exit.when))
			}
			if surely := m.Not(m.Project(m.Not(only), given)); m.Meet(failed, surely) {
				exit.outcomes = exit.outcomes.Without(stay.outcomes)
			}
		}
		return !exit.outcomes.Empty() && m.Meet(failed, exit.when)
	})
}

// noteRejection sets apart the paths on which a function returns an error after a
// success. Its tests, such as that of a checksum, may not show that they are about the answer.
func (m *machine) noteRejection(f *frame, r result) {
	last := len(f.fn.Results) - 1
	if m.injection == nil || m.injection.cycle.Forever || !m.injection.frames[f.id] || r.st.round != m.injection.round || !r.st.outcomes.Meets(plainSuccess) || last < 0 || f.fn.Results[last].Class != ir.Error {
		return
	}
	rejected, accepted := never, never
	for _, c := range m.choices(r.st.cond, m.nth(r.st, r.v, last, last+1)) {
		if c.isPresent() {
			rejected = m.Or(rejected, c.when)
		} else {
			accepted = m.Or(accepted, c.when)
		}
	}
	if rejected != never && accepted != never {
		m.injection.rejects = m.Holds(nameID("rejects"), predicate{event: true}, 0)
		r.st.cond = m.Or(accepted, m.And(rejected, m.injection.rejects))
	}
}

// leave notes that a state has left the cycle under injection.
func (m *machine) leave(st *state) {
	if t := m.injection; st.sends > t.closed {
		t.closed, t.closing = st.sends, st.wait
	} else if st.sends == t.closed {
		t.closing = t.closing.or(st.wait)
	}
	// An endless loop that waits after a success, and only then leaves, was told to stop.
	stopped := m.injection.cycle.Forever && st.round < m.injection.round && st.wait.Seen()
	if m.undisturbed() && st.outcomes.Meets(outcome.Success) && !stopped {
		// What a later round asks is no longer about this success.
		when := m.Not(m.Project(m.Not(st.cond), func(q predicate) bool {
			return q.round <= st.round || q.taint&(volatile|cancel|clock) == 0 || q.taint&answer != 0
		}))
		m.injection.exits = append(m.injection.exits, RetryPath{Outcomes: st.outcomes, cond: when})
	}
}

// A part is outcomes that come round under the same condition.
type part struct {
	outcomes outcome.Set
	when     cond
}

func (m *machine) partition(paths []RetryPath) []part {
	var parts []part
	for _, path := range paths {
		rest := path.Outcomes
		for i, p := range slices.Clone(parts) {
			if shared := p.outcomes.Intersect(rest); !shared.Empty() {
				if others := p.outcomes.Without(shared); !others.Empty() {
					parts = append(parts, part{others, p.when})
				}
				parts[i], rest = part{shared, m.Or(p.when, path.cond)}, rest.Without(shared)
			}
		}
		if !rest.Empty() {
			parts = append(parts, part{rest, path.cond})
		}
	}
	return parts
}

// noteLabel notes a function that has singled out a status only to give it an error of its own.
// One that also returns a flag may be deciding what to repeat.
func (m *machine) noteLabel(f *frame, r result) {
	last := len(f.fn.Results) - 1
	if !r.st.named || last < 0 || f.fn.Results[last].Class != ir.Error || slices.ContainsFunc(f.fn.Results, func(r ir.Result) bool { return r.Class == ir.Bool }) {
		return
	}
	if err := m.single(r.st, m.nth(r.st, r.v, last, last+1)); err.isPresent() && err.role != catalog.Retryable {
		r.st.events |= Labelled
	}
}
