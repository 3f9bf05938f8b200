package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/outcome"
)

// Successors tell which route is taken next when one has failed, and the wait between the two.
type Successors map[[2]*Route]Wait

// Wait returns the longest between any two.
func (s Successors) Wait() (longest Wait) {
	for _, wait := range s {
		longest = longest.or(wait)
	}
	return longest
}

// An outage is an injection in which several routes fail. The sends of a state
// hold the number of the last that it took, counting from 1.
type outage struct {
	routes     []*Route
	numbers    map[id]int
	successors Successors
}

// Outage lets all the routes fail, which must be of one trace and one start, and in its order.
// It reports whether it could follow them to the end.
func Outage(routes []*Route) (Successors, bool) {
	f := routes[0].At.frame
	o := &outage{routes, make(map[id]int), make(Successors)}
	cycle := &Cycle{m: f.recursion.m}
	t := cycle.begin(routes[0].Op, outcome.Transport.Union(outcome.Of(503, 14)))
	for i, r := range routes {
		f, o.numbers[r.id] = common(f, r.At.frame), i+1
		for f := r.Last.frame; f != nil; f = f.parent {
			t.frames[f.id] = true
		}
	}
	t.outage, t.undisturbed, t.round, cycle.At = o, true, 1, StackPos{frame: f}

	var captures []*value
	if len(f.fn.Captures) > 0 {
		captures = f.closure.elems
	}
	entry := f.recursion.entry[0]
	cycle.m.run(f, 0, len(f.fn.Code)-1, []*state{{cond: entry.cond, heap: entry.heap, regs: arguments(f.fn, f.args, captures)}})
	return o.successors, !cycle.m.exhausted()
}

func (o *outage) fails(call id) bool { return o != nil && o.numbers[call] > 0 }

// fail ends an operation of an outage.
func (m *machine) fail(st *state, s *sending) []result {
	t := m.injection
	n, outcomes := t.outage.numbers[s.id], t.outcomes
	if st.sends > 0 {
		outcomes = st.outcomes
	}
	// What follows on a later pass of a loop is that loop's to count.
	if st.sends > 0 && st.sends < n && !m.widened {
		pair := [2]*Route{t.outage.routes[st.sends-1], t.outage.routes[n-1]}
		if slices.ContainsFunc(pair[1].Scopes, func(s *Scope) bool { return s.times(st.wait) && !slices.Contains(pair[0].Scopes, s) }) {
			st.wait = Wait{}
		}
		t.outage.successors[pair] = t.outage.successors[pair].or(st.wait)
	}
	st.phase, st.events, st.wait = phase{sends: n, round: t.round}, 0, Wait{}
	return m.end(st, s, outcomes)
}

func (m *machine) inOutage() bool { return m.injection != nil && m.injection.outage != nil }

// overtake makes what comes next a sequel of the routes that a goroutine or a deferred call took.
func (m *machine) overtake(st *state, results []result) {
	for _, r := range results {
		if st.sends == 0 && r.st.sends > 0 {
			st.outcomes = m.injection.outcomes
		}
		st.sends = max(st.sends, r.st.sends)
	}
}

// times reports whether a wait is wholly the scope's own.
func (s *Scope) times(w Wait) bool {
	return s.Cycle != nil && w.Seen() && !slices.ContainsFunc(w.Places, func(p StackPos) bool { return !s.Cycle.Holds(p) })
}

// Alike reports whether two routes lead from one start to the same call, or to
// one that is written again in the same function.
func (r *Route) Alike(q *Route) bool {
	a, b := r.Calls[len(r.Calls)-1], q.Calls[len(q.Calls)-1]
	return r.Start.frame == q.Start.frame && r.Protocol == q.Protocol && r.Method == q.Method && r.Name == q.Name &&
		(r.Beyond != nil && r.Beyond == q.Beyond || a.Code == b.Code && (a.Instr == b.Instr || r.Endpoint == q.Endpoint))
}
