package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// mostPasses bounds a loop that is run pass by pass. It is enough for a number to overflow.
const mostPasses = 70

// loop runs a loop that is not under injection, and returns the ways out of it.
//
// It makes one pass, and a widened second one in which all that counts is unknown.
// Only a loop over a known list, or one of plain arithmetic, is run to its end.
func (m *machine) loop(f *frame, l *ir.Loop, states []*state) []jump {
	if m.injection == nil && !m.widened && !l.Items {
		defer m.openLoop(f, l, states)()
	} else if m.tracing() {
		defer m.traceItems(f, l, states)()
	}
	if l.Queue != nil {
		defer m.openConsumer(f, l, states...)()
	}
	if l.Items {
		defer m.spreadIn(f)()
	}
	m.loops++
	widened, hangUp := m.widened, m.hangUp
	defer func() { m.loops, m.widened, m.hangUp = m.loops-1, widened, hangUp }()

	var exits []jump
	for _, st := range states {
		start := st.phase
		out := m.passes(f, l, st)
		for _, j := range out {
			if j.st.sends != start.sends && !l.Items {
				j.st.wait = Wait{} // those were the waits of an inner retry
			}
		}
		exits = append(exits, out...)
		m.widened, m.hangUp = widened, hangUp
	}
	return exits
}

func (m *machine) passes(f *frame, l *ir.Loop, st *state) (exits []jump) {
	once := func(states []*state) []*state {
		again, out := m.round(f, l, states)
		exits = append(exits, out...)
		return again
	}
	states := []*state{st}
	if m.unrolls(f, l, st) {
		for range mostPasses {
			before := st.cond
			if states = once(states); len(states) == 0 {
				return exits
			}
			if st = states[0]; l.Over == 0 && (len(states) > 1 || st.cond != before) {
				break
			}
		}
	}
	if m.injection == nil || m.widened {
		for _, st := range states {
			for _, r := range l.Counters {
				if v := st.regs[r]; v != nil && v.class.Numeric() {
					st.regs[r] = loosened(m.single(st, v), passes)
				}
			}
		}
	}
	before := st.copy()
	if states = once(states); m.widened {
		return exits
	}
	for _, st := range states {
		m.widen(before, st, passes)
		if st.sends != before.sends && !l.Items {
			st.events |= Layered
		}
	}
	m.widened = true
	m.hangUp = l.Forever && m.injection != nil && before.outcomes.Meets(outcome.Success) && before.round == m.injection.round &&
		m.injection.op.Protocol != catalog.HTTP
	once(states)
	return exits
}

func (m *machine) unrolls(f *frame, l *ir.Loop, st *state) bool {
	if l.Over != 0 {
		over := m.single(st, st.reg(l.Over))
		return over.kind == list && m.loops <= 2
	}
	return !slices.ContainsFunc(f.fn.Code[l.Head+1:l.End], func(in ir.Instr) bool {
		return in.Op == ir.Nop || in.Op >= ir.Entry && in.Op <= ir.Select && in.Op != ir.Extract
	})
}

// round runs the body of a loop once.
func (m *machine) round(f *frame, l *ir.Loop, states []*state) (again []*state, exits []jump) {
	for _, j := range m.run(f, l.Head, l.End, states) {
		if j.to == l.Head {
			again = m.add(again, j.st, m.layoutOf(f.fn).live[l.Head])
		} else {
			exits = append(exits, j)
		}
	}
	return again, exits
}
