package flow

import (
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
