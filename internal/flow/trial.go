package flow

import (
	"cmp"
	"slices"

	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// Marks tell what some path did between two attempts.
type Marks uint16

// The marks.
const (
	Noticed     Marks = 1 << iota // it tested the outcome
	Repaired                      // it singled out the failure, then made a call or changed some state
	Closed                        // it closed the response, or gave it away
	Shown                         // it gave the response to code that cannot be seen
	AskedServer                   // it read Retry-After
	Held                          // it went on using what a success returned
	Clamped                       // it compared a growing delay with a limit
	Layered                       // an inner cycle repeated the attempt
	Strayed                       // it went round without the operation
	Received                      // it took an item from a channel or a reader, as every path did
	shifted                       // it called itself with other text, or for each of some items
	Logged                        // it called a logger, a metric or a hook
	Restrained                    // it held the server's wait against a limit
)

// or returns the marks of two paths that meet.
func (a Marks) or(b Marks) Marks { return (a|b)&^Received | a&b }

// A Lap is the way from one attempt to the next, after some of its outcomes.
type Lap struct {
	Outcomes outcome.Set
	Named    bool // the code singles them out
	Marks    Marks
	Wait     Wait

	Moved  bool // the next attempt is about something else
	Resent bool // it sends the body that was consumed
	// Writes reports that the method may still be POST or PATCH, which AnyMethod
	// reports is up to a caller, and was not checked.
	Writes, AnyMethod bool
	Keys              []Key

	sends int
	cond  cond
}

// Has reports whether some path has any of the marks.
func (l Lap) Has(marks Marks) bool { return l.Marks&marks != 0 }

// A Key is a header, or a field that is named like an idempotency key.
type Key struct {
	Name  string
	Fresh bool   // the next attempt has another value
	Made  Place  // of a fresh one
	Field string // that it was first stored in, if any
}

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

// sent is what an attempt sent.
type sent struct {
	subject []summary // its address and body, or else its arguments
	keys    *record
}

// arrive ends the lap of a state that has reached the operation. It reports whether to go on.
func (m *machine) arrive(st *state, s *sending) bool {
	t := m.trial
	now := &sent{m.subject(st, s), st.record(keys)}
	if st.sends > 0 {
		m.record(m.lap(st, s, now))
	} else {
		t.opening = t.opening.or(st.wait)
	}
	if st.sends == t.last {
		return false
	}
	st.phase, st.marks, st.wait, st.sent = phase{sends: st.sends + 1, round: t.round}, 0, Wait{}, now
	t.sends = max(t.sends, st.sends)
	return true
}

func (m *machine) subject(st *state, s *sending) []summary {
	operands := s.head().args
	if s.request != nil {
		operands = []*value{m.urlOf(st, s)}
	}
	subject := make([]summary, len(operands))
	for i, v := range operands {
		switch v = m.single(st, v); {
		case v.class == ir.Context, v.class == ir.Error, v.class == ir.Duration, v.kind == function, v.lib != nil:
		case v.class.Numeric() && s.callee.Name == "": // a func value is often told the attempt
		case s.request != nil && s.request.kind == unknown && s.request.deps&(volatile|answer) == volatile: // made anew, out of sight
		case i == 0 && s.request == nil && s.callee.Is(ir.Method):
			subject[i] = summary{id: v.id, deps: v.deps}
		default:
			subject[i] = m.summarize(st, []*value{v})
		}
	}
	var content summary
	if bodies := m.bodies(st, s.request); len(bodies) == 1 && bodies[0].kind == object {
		content = st.record(bodies[0]).touched
	} else {
		content.deps = mixed
	}
	subject = append(subject, content)
	return subject
}

// moved reports whether an attempt is seen to be about something else than the last.
func moved(st *state, s *sending, now *sent) bool {
	unclear := clock | random | mixed | blurred
	if st.named && s.request == nil { // a new random name after a named failure is a search for a free one
		unclear &^= random
	}
	return st.marks&shifted != 0 || !slices.EqualFunc(st.sent.subject, now.subject, func(a, b summary) bool {
		if st.marks&Received != 0 && b.deps&volatile != 0 {
			return false
		}
		return a.id == b.id || (a.deps|b.deps)&unclear != 0 && b.deps&answer == 0
	})
}

func (m *machine) lap(st *state, s *sending, now *sent) Lap {
	before := st.sent
	lap := Lap{Outcomes: st.outcomes, Named: st.named, Marks: st.marks, Wait: st.wait, Moved: moved(st, s, now), sends: st.sends, cond: st.cond}
	if st.sends > 1 || s.request == nil {
		return lap
	}
	lap.Resent = m.spentBody(st, s.request) != nil
	if known := m.methodOfRequest(st, s.request); known != nil {
		lap.Writes = writes(known.text)
	} else if given := m.single(st, m.load(st, s.request, &ir.Instr{Sym: methodKnob, Exported: true})); given.deps&method != 0 {
		lap.AnyMethod = !slices.ContainsFunc(m.support(st.cond), func(q question) bool { return q.deps&method != 0 })
		lap.Resent = lap.Resent && m.mayCarry(st, given)
	}
	for _, c := range before.keys.cells {
		key, first := Key{Name: c.name, Fresh: true}, m.possible(st, c.v)
		for _, v := range m.possible(st, now.keys.get(c.name)) {
			sum := m.summarize(st, []*value{v})
			key.Fresh, key.Made = key.Fresh && !slices.ContainsFunc(first, v.same), sum.at
			key.Field = m.filled[v.id]
		}
		if slices.ContainsFunc(first, func(v *value) bool { return !v.isAbsent() }) {
			lap.Keys = append(lap.Keys, key)
		}
	}
	return lap
}

// record adds a lap to those of the trial, as one with any that has the same outcomes.
func (m *machine) record(lap Lap) {
	laps := m.trial.laps
	i := slices.IndexFunc(laps, func(l Lap) bool {
		return l.sends == lap.sends && l.Outcomes == lap.Outcomes && l.Named == lap.Named && l.Has(Strayed) == lap.Has(Strayed)
	})
	if i < 0 {
		m.trial.laps = append(laps, lap)
		return
	}
	l := &laps[i]
	l.Marks, l.Wait, l.cond = l.Marks.or(lap.Marks), l.Wait.or(lap.Wait), m.or(l.cond, lap.cond)
	l.Moved, l.Resent, l.Writes, l.AnyMethod = l.Moved && lap.Moved, l.Resent && lap.Resent, l.Writes || lap.Writes, l.AnyMethod || lap.AnyMethod
}
