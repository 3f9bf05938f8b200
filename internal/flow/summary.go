package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// Each cycle beneath the one under injection makes a second pass to find its exits, and so
// does each cycle beneath that. Summaries keep the layers from multiplying the work.

// A callSummary is what a call on the way to the operation returned after some of its outcomes.
type callSummary struct {
	round, sends int
	outcomes     outcome.Set
	choice
}

// summarySteps is the work above which a call is not run a second time. A smaller one
// may well be the step of an inner retry, which keeps its count.
const summarySteps = 400

// summarizeCall remembers the results of a call that made the attempt of this round.
// The heap is as it was before the call.
func (m *machine) summarizeCall(f *frame, before *heap, results []result, steps int) {
	t := m.injection
	// A flag or a number among the results may tell the caller when to give up.
	decides := slices.ContainsFunc(f.fn.Results, func(r ir.Result) bool { return r.Class == ir.Bool || r.Class.Numeric() })
	if t == nil || m.widened || !t.frames[f.id] || steps < summarySteps || decides {
		return
	}
	for _, r := range results {
		if r.st.sends == 0 || r.st.round != t.round {
			continue
		}
		t.summaries[f.id] = append(t.summaries[f.id], callSummary{t.round, r.st.sends, r.st.outcomes, choice{r.st.cond, r.v}})
		runsCallers := f.closure != nil || slices.Contains(f.fn.Params, ir.Function)
		if t.undisturbed && !runsCallers && !m.widen(&state{heap: before}, &state{heap: r.st.heap}, counter) {
			r.st.route = f.id // it counted nothing, so what it did inside has no bearing on the schedule
		}
	}
}

// branch adds a test that has succeeded to the route of a state, if it may bear on the
// schedule. A helper that only sorts failures does not.
func (p *pass) branch(pc int, st *state, x, y *value) {
	counts := x.class.Numeric() && y.class.Numeric() && (x.taint|y.taint)&answer == 0
	if st.route != 0 && (counts || p.injection.frames[p.f.id]) {
		st.route = st.route.with(p.f.id.with(id(pc)))
	}
}

// joinRoutes returns the route of two paths that meet.
func joinRoutes(a, b id) id {
	if a == b || a == 0 || b == 0 {
		return min(a, b)
	}
	return a.with(b)
}

// repeatCall returns what a call returned when it made the state's attempt, if an inner cycle is now repeating it.
func (m *machine) repeatCall(st *state, f *frame) (r result, ok bool) {
	t := m.injection
	if t == nil || !m.widened || st.round != t.round {
		return r, false
	}
	var choices []choice
	for _, s := range t.summaries[f.id] {
		if s.round == st.round && s.sends == st.sends && st.outcomes.Without(s.outcomes).Empty() && m.Meet(st.cond, s.when) {
			choices = append(choices, choice{m.Given(s.when, st.cond), s.value})
		}
	}
	if choices == nil {
		return r, false
	}
	st.wait = Wait{} // it lay between the attempts of the inner cycle
	return result{st, m.unite(choices)}, true
}

// sideErrand reports whether a call makes some other operation on a cycle's second pass. That
// succeeds as it did on the first, so only what it is told of the injected one can matter.
func (m *machine) sideErrand(c *call, s *ir.Symbol) bool {
	told := slices.ContainsFunc(c.args, func(v *value) bool { return v.taint&answer != 0 || v.kind == function })
	return m.injection != nil && m.widened && s.Reaches(ir.Sends) && !told
}

// astray reports whether a call is too far from the way to the operation to bear on its retry: it is made
// by a function that is itself off that way, is told nothing of the attempt, and answers nothing.
// A small one may still count an attempt.
func (m *machine) astray(c *call, s *ir.Symbol) bool {
	t := m.injection
	if t == nil || t.frames[c.f.id] || len(c.callee.Results) > 0 || s.Size <= detailSize || s.Reaches(ir.Waits) && !s.Reaches(ir.Sends) {
		return false
	}
	return !slices.ContainsFunc(c.args, func(v *value) bool {
		return v.taint&answer != 0 || v.kind == function || v.class == ir.Request || v.class == ir.Reader || v.lib != nil
	})
}

// eventCases is the number of cases above which a select is the heart of an event loop.
const eventCases = 8

// otherEvent reports whether a case of such a select has nothing to do with the operation under injection,
// which lies in another. To run every case for the operations of each would cost the square of their number.
// A context, and the first signal, stand for all that may end the loop.
func (m *machine) otherEvent(c *call, i int) bool {
	t := m.injection
	if t == nil || t.outage != nil || len(c.args) <= eventCases || i == len(c.args) || !t.frames[c.f.id] {
		return false
	}
	lead := t.op.in
	for f := t.op.Last.frame; f.id != c.f.id; f = f.parent {
		if f.call == nil {
			return false
		}
		lead = f.call.in
	}
	pc := (&call{f: c.f, in: lead}).step().Instr
	later := func(to int) bool { return c.in.Jumps[i] < to && to <= pc }
	holdsOp := c.in.Jumps[i] <= pc && !slices.ContainsFunc(c.in.Jumps, later)
	ends := c.args[i].class == ir.Signal && slices.IndexFunc(c.args, func(v *value) bool { return v.class == ir.Signal }) == i
	return pc >= slices.Min(c.in.Jumps) && !holdsOp && !ends && c.args[i].kind != done
}
