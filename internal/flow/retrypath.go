package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// Events tell what some path did between two attempts.
type Events uint32

// The events.
const (
	Noticed     Events = 1 << iota // it tested the outcome
	Repaired                       // it singled out the failure, then made a call or changed some state
	Closed                         // it closed the response, or gave it away
	Shown                          // it gave the response to code that cannot be seen
	AskedServer                    // it read Retry-After
	Held                           // it went on using what a success returned
	Clamped                        // it compared a growing delay with a limit
	Layered                        // an inner cycle repeated the attempt
	SkippedOp                      // it went round without the operation
	Received                       // it took an item from a channel or a reader, as every path did
	shifted                        // it called itself with other text, or for each of some items
	Logged                         // it called a logger, a metric or a hook
	Restrained                     // it held the server's wait against a limit
	Changed                        // it may have changed the program's state; known only in the search for a spin
	Labelled                       // it singled out the status, and then returned an error for it
	Renewed                        // it tested the outcome, and then called something that renews credentials
	Drained                        // it read the response to its end, which frees the connection
)

// or returns the events of two paths that meet.
func (a Events) or(b Events) Events { return (a|b)&^Received | a&b }

// A RetryPath is the way from one attempt to the next, after some of its outcomes.
type RetryPath struct {
	Outcomes outcome.Set
	Named    bool // the code singles them out
	Events   Events
	Wait     Wait

	Slow   bool // only a timeout takes it
	Sorted bool // only errors of some sort take it
	Moved  bool // the next attempt is about something else
	Resent bool // it sends the body that was consumed
	// Writes reports that the method may still be POST or PATCH, which AnyMethod
	// reports is up to a caller, and was not checked.
	Writes, AnyMethod bool
	Keys              []Key

	sends int
	cond  cond
	route id
}

// Has reports whether some path has any of the events.
func (l RetryPath) Has(events Events) bool { return l.Events&events != 0 }

// A Key is a header, or a field that is named like an idempotency key.
type Key struct {
	Name  string
	Fresh bool     // the next attempt has another value
	Made  StackPos // of a fresh one
	Field string   // that it was first stored in, if any
}

// sent is what an attempt sent.
type sent struct {
	subject []summary // its address and body, or else its arguments
	keys    *record
}

// arrive ends the retry path of a state that has reached the operation. It reports whether to go on.
func (m *machine) arrive(st *state, s *sending) bool {
	t := m.injection
	t.progress++
	now := &sent{m.subject(st, s), st.record(keys)}
	if st.sends > 0 {
		m.record(m.retryPath(st, s, now))
	} else {
		t.opening = t.opening.or(st.wait)
	}
	if st.sends == t.last {
		return false
	}
	st.phase, st.events, st.wait, st.sent = phase{sends: st.sends + 1, round: t.round}, 0, Wait{}, now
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
		case s.request != nil && s.request.kind == unknown && s.request.taint&(volatile|answer) == volatile: // made anew, out of sight
		case i == 0 && s.request == nil && s.callee.Is(ir.Method):
			subject[i] = summary{id: v.id, taint: v.taint}
		default:
			subject[i] = m.summarize(st, []*value{v})
		}
	}
	var content summary
	if bodies := m.bodies(st, s.request); len(bodies) == 1 && bodies[0].kind == object {
		content = st.record(bodies[0]).touched
	} else {
		content.taint = mixed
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
	return st.events&shifted != 0 || !slices.EqualFunc(st.sent.subject, now.subject, func(a, b summary) bool {
		if st.events&Received != 0 && b.taint&volatile != 0 {
			return false
		}
		return a.id == b.id || (a.taint|b.taint)&unclear != 0 && b.taint&answer == 0
	})
}

func (m *machine) retryPath(st *state, s *sending, now *sent) RetryPath {
	before := st.sent
	path := RetryPath{Outcomes: st.outcomes, Named: st.named, Events: st.events, Wait: st.wait, Moved: moved(st, s, now), sends: st.sends, cond: st.cond, route: st.route}
	path.Moved = path.Moved && !m.requeuing() // which sees to it that the item is the same
	path.Moved = path.Moved || m.spinning() != nil && m.fetched(st, s, now)
	if st.sends > 1 {
		return path
	} else if s.request == nil {
		path.Resent = m.resendsUpload(st, s)
		return path
	}
	path.Resent = m.isSpent(st, s.request)
	if known := m.methodOfRequest(st, s.request); known != nil {
		path.Writes = writes(known.text)
	} else if given := m.single(st, m.load(st, s.request, &ir.Instr{Sym: methodKey, Exported: true})); given.taint&method != 0 {
		path.AnyMethod = !slices.ContainsFunc(m.Support(st.cond), func(q predicate) bool { return q.taint&method != 0 })
		path.Resent = path.Resent && m.mayCarry(st, given)
	}
	for _, c := range before.keys.cells {
		key, first := Key{Name: c.name, Fresh: true}, m.possible(st, c.v)
		for _, v := range m.possible(st, now.keys.get(c.name)) {
			sum := m.summarize(st, []*value{v})
			key.Fresh, key.Made = key.Fresh && !slices.ContainsFunc(first, v.same), sum.at
			key.Field = m.filled[v.id]
		}
		if slices.ContainsFunc(first, func(v *value) bool { return !v.isAbsent() }) {
			path.Keys = append(path.Keys, key)
		}
	}
	return path
}

// record adds a retry path to those of the injection, as one with any that has the same outcomes.
func (m *machine) record(path RetryPath) {
	paths := m.injection.paths
	i := slices.IndexFunc(paths, func(l RetryPath) bool {
		return l.sends == path.sends && l.Outcomes == path.Outcomes && l.Named == path.Named && l.Has(SkippedOp) == path.Has(SkippedOp)
	})
	if i < 0 {
		m.injection.paths = append(paths, path)
		return
	}
	l := &paths[i]
	l.route = joinRoutes(l.route, path.route)
	l.Events, l.Wait, l.cond = l.Events.or(path.Events), l.Wait.or(path.Wait), m.Or(l.cond, path.cond)
	l.Moved, l.Resent, l.Writes, l.AnyMethod = l.Moved && path.Moved, l.Resent && path.Resent, l.Writes || path.Writes, l.AnyMethod || path.AnyMethod
}
