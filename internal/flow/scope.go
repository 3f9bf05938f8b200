package flow

import (
	"go/token"
	"math"
	"slices"

	"github.com/retryvet/retryvet/internal/ir"
)

// A Scope is a cycle, a loop over items or a goroutine, around an operation of a trace.
type Scope struct {
	Cycle *Cycle // nil for a goroutine
	Step  Step
	Loop  *ir.Loop // nil unless it is one

	outer *Scope
	depth int
}

// plain reports whether the scope is a function that was not seen to call itself.
func (s *Scope) plain() bool { return s.Cycle != nil && s.Cycle.round == nil }

func (s *Scope) chain() []*Scope {
	if s == nil {
		return nil
	}
	return append(s.outer.chain(), s)
}

func (t *tracer) push(s *Scope) (pop func()) {
	if s.outer, s.depth = t.scope, 1; s.outer != nil {
		s.depth += s.outer.depth
	}
	t.scope = s
	return func() { t.scope = s.outer }
}

// traceCycle makes c a scope until the returned function is called.
func (m *machine) traceCycle(c *Cycle) (pop func()) {
	if !m.tracing() {
		return func() {}
	}
	t, f := m.tracer, c.At.frame
	s := &Scope{Cycle: c, Step: f.whole()}
	switch c.Form {
	case Recursion:
		if f.call != nil {
			t.Entered[[2]*ir.Func{f.fn, f.start().fn}] = true
		}
	case Requeue:
		if i := slices.IndexFunc(f.fn.Loops, func(l ir.Loop) bool { return l.Queue == c.Queue }); i >= 0 {
			s.Step.StackPos, s.Step.Instr = c.At, f.fn.Loops[i].Head
		}
	case Loop:
		s.Loop = &f.fn.Loops[slices.IndexFunc(f.fn.Loops, func(l ir.Loop) bool { return f.id.with(id(l.Head)) == c.id })]
		s.Step.StackPos, s.Step.Instr = c.At, s.Loop.Head
	default:
		s.Step = t.current[f].step()
	}
	return t.push(s)
}

// traceItems makes a loop over items a scope, though it is no cycle of the operations in it.
func (m *machine) traceItems(f *frame, l *ir.Loop, states []*state) (pop func()) {
	defer func(within *Cycle) { m.within = within }(m.within)
	return m.openLoop(f, l, states)
}

// traceSpawn makes the goroutine that c starts a scope.
func (m *machine) traceSpawn(c *call) (pop func()) {
	if !m.tracing() {
		return func() {}
	}
	return m.tracer.push(&Scope{Step: c.step()})
}

// Serves reports whether the scope is a loop that goes on for as long as there is work:
// it has no end of its own, or ranges over a channel.
func (s *Scope) Serves() bool {
	return s.Loop != nil && (s.Loop.Forever || s.Step.Code.Code[s.Loop.Head+1].Op == ir.Recv)
}

// Trips returns how many rounds the header of a loop allows, or 0 if that is not a constant.
func (s *Scope) Trips() int {
	if s.Loop == nil || s.Serves() {
		return 0
	}
	m, f, l := s.Cycle.m, s.Cycle.At.frame, s.Loop
	pc := l.Head + slices.IndexFunc(f.fn.Code[l.Head:l.End], func(in ir.Instr) bool { return in.Op == ir.If })
	if pc < l.Head || f.fn.Code[pc].Jumps[0] <= l.End || len(s.Cycle.entry) != 1 {
		return 0
	}
	m.injection, m.widened, m.steps, m.Work = nil, true, 0, 0
	defer func() { m.widened = false }()

	// gap returns how far the left side of the loop's test is below the right.
	test := &f.fn.Code[pc]
	gap := func(states []*state) float64 {
		if ends := m.run(f, l.Head, pc-1, copies(states)); len(ends) == 1 {
			st := ends[0].st
			if x, y := m.single(st, st.reg(test.Args[0])), m.single(st, st.reg(test.Args[1])); x.isNumber() && y.isNumber() {
				return y.high - x.high
			}
		}
		return math.NaN()
	}
	if st := s.Cycle.entry[0]; l.Over != 0 {
		over := m.single(st, st.reg(l.Over))
		if over.kind == list && slices.ContainsFunc(over.elems, func(v *value) bool { return v.kind == function }) {
			return 1 // each round makes another call
		}
	}
	first := gap(s.Cycle.entry)
	again, _ := m.round(f, l, copies(s.Cycle.entry))
	trips := first / (first - gap(again))
	switch {
	case !(0 <= trips && trips < math.MaxInt32):
		return 0
	case test.Tok == token.GTR, test.Tok == token.LSS: // it goes round when the two are equal
		return int(trips) + 1
	}
	return int(math.Ceil(trips))
}
