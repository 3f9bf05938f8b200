package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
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
	Logged                        // it called a logger
)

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
	// SuccessEnds reports that some success does not come round, or may not.
	SuccessEnds bool
}

// A trial is the run of a cycle that is in progress.
type trial struct {
	cycle    *Cycle
	op       *Op
	path     map[id]bool // the frames that lead to the operation, or back to the cycle
	outcomes outcome.Set
	round    int
	last     int // no attempt is made after this many

	laps  []Lap
	sends int      // the most that any path has made
	again []*state // of a recursion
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
			}
		}
	}
	return again
}

// Try lets an operation end in every way, once, and follows each to the next attempt.
func (c *Cycle) Try(op *Op) Trial {
	m, t := c.m, c.begin(op, outcome.Failure.Union(outcome.Success))
	t.last = 1
	for states := copies(c.entry); len(states) > 0; {
		states = c.advance(states)
	}
	if m.exhausted() {
		return Trial{}
	}
	doubt := func(q question) bool { return q.deps&(answer|variety) == answer }
	flag := func(q question) bool { return !q.order && q.deps&(answer|clock|cancel|server|random) == 0 }
	var whenAny cond
	for _, lap := range t.laps {
		if lap.Outcomes.Meets(outcome.Failure) && lap.Has(Noticed) {
			whenAny = m.or(whenAny, m.project(lap.cond, flag))
		}
	}
	result := Trial{Laps: t.laps}
	successes := plainSuccess
	if op.Protocol == catalog.HTTP {
		successes = outcome.Success
	}
	for _, part := range m.partition(t.laps) {
		if part.outcomes.Meets(outcome.Success) {
			if m.project(part.when, func(q question) bool { return q.deps&answer != 0 }) == always {
				successes = successes.Without(part.outcomes)
			}
		} else if when := m.project(part.when, func(q question) bool { return doubt(q) || flag(q) }); m.or(when, whenAny) == when {
			result.Repeats = result.Repeats.Union(part.outcomes)
		}
	}
	result.SuccessEnds = !successes.Empty()
	return result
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
	item, lucky id // what it is about, without and with what is random
	keys        *record
}

// arrive ends the lap of a state that has reached the operation. It reports whether to go on.
func (m *machine) arrive(st *state, s *sending) bool {
	t := m.trial
	now := &sent{keys: st.record(keys)}
	now.item, now.lucky = m.subject(st, s)
	if st.sends > 0 {
		m.record(m.lap(st, s, now))
	}
	if st.sends == t.last {
		return false
	}
	st.phase, st.marks, st.wait, st.sent = phase{sends: st.sends + 1, round: t.round}, 0, Wait{}, now
	t.sends = max(t.sends, st.sends)
	return true
}

// subject identifies what an operation is about: its address, or else its arguments.
func (m *machine) subject(st *state, s *sending) (item, lucky id) {
	operands := s.head().args
	if s.request != nil {
		operands = []*value{m.urlOf(st, s)}
	}
	for i, v := range operands {
		v = m.single(st, v)
		counts := v.class.Numeric() && s.callee.Name == "" // a func value is often told the attempt
		if v.class == ir.Context || v.class == ir.Error || v.class == ir.Duration || v.kind == function || v.lib != nil || counts {
			continue
		}
		sum := summary{id: v.id, deps: v.deps}
		if i > 0 || s.request == nil && !s.callee.Is(ir.Method) {
			sum = m.summarize(st, []*value{v})
		}
		if sum.deps&clock == 0 {
			lucky = lucky.with(sum.id)
		}
		if sum.deps&(clock|random) == 0 {
			item = item.with(sum.id)
		}
	}
	return item, lucky
}

func (m *machine) lap(st *state, s *sending, now *sent) Lap {
	before := st.sent
	lap := Lap{
		Outcomes: st.outcomes, Named: st.named, Marks: st.marks, Wait: st.wait, sends: st.sends, cond: st.cond,
		// A new random name after a named failure is a search for one that is free.
		Moved: now.item != before.item || st.named && now.lucky != before.lucky && s.request == nil,
	}
	if st.sends > 1 || s.request == nil {
		return lap
	}
	lap.Resent = m.spentBody(st, s.request) != nil
	if known := m.methodOfRequest(st, s.request); known != nil {
		lap.Writes = writes(known.text)
	} else if given := m.single(st, m.load(st, s.request, &ir.Instr{Sym: methodKnob, Exported: true})); given.deps&method != 0 {
		lap.AnyMethod = !slices.ContainsFunc(m.support(st.cond), func(q question) bool { return q.deps&method != 0 })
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
	i := slices.IndexFunc(laps, func(l Lap) bool { return l.sends == lap.sends && l.Outcomes == lap.Outcomes && l.Named == lap.Named })
	if i < 0 {
		m.trial.laps = append(laps, lap)
		return
	}
	l := &laps[i]
	l.Marks, l.Wait, l.cond = l.Marks|lap.Marks, l.Wait.or(lap.Wait), m.or(l.cond, lap.cond)
	l.Moved, l.Resent, l.Writes, l.AnyMethod = l.Moved && lap.Moved, l.Resent && lap.Resent, l.Writes || lap.Writes, l.AnyMethod || lap.AnyMethod
}
