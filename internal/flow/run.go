package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/ir"
)

// A layout tells where the paths of a function meet.
type layout struct {
	live  map[int]ir.RegSet
	heads map[int]*ir.Loop
}

func (p *Program) layoutOf(fn *ir.Func) *layout {
	l := p.layouts[fn]
	if l == nil {
		l = &layout{fn.Live(), make(map[int]*ir.Loop)}
		for i := range fn.Loops {
			l.heads[fn.Loops[i].Head] = &fn.Loops[i]
		}
		p.layouts[fn] = l
	}
	return l
}

// A jump is a state on its way to an instruction.
type jump struct {
	to int
	st *state
}

// A result is a state after a call, and what the call returned.
type result struct {
	st *state
	v  *value
}

// A pass runs an interval of code once, from top to bottom.
type pass struct {
	*machine
	*layout
	f           *frame
	first, last int

	running []*state // at the next instruction
	pending map[int][]*state
	exits   []jump
}

// run returns the states that leave the interval, or jump back to its start.
func (m *machine) run(f *frame, first, last int, states []*state) []jump {
	p := pass{machine: m, layout: m.layoutOf(f.fn), f: f, first: first, last: last, running: states}
	defer func(depth int) { m.depth = depth }(m.depth)
	m.depth = f.depth
	var spare []*state
	for pc := first; pc <= last && !m.exhausted(); pc++ {
		if waiting, ok := p.pending[pc]; ok {
			delete(p.pending, pc)
			for _, st := range p.running {
				waiting = m.add(waiting, st, p.live[pc])
			}
			p.running = waiting
		}
		if len(p.running) == 0 {
			continue
		}
		states := p.running
		p.running = spare[:0]
		if in := &f.fn.Code[pc]; in.Op == ir.Nop && pc != first && p.heads[pc] != nil {
			for _, j := range m.loop(f, p.heads[pc], states) {
				p.jump(pc, j.to, j.st)
			}
			pc, spare, p.running = p.heads[pc].End, nil, nil
			continue
		}
		for _, st := range states {
			m.steps, m.Steps = m.steps+1, m.Steps+1
			p.step(pc, st)
		}
		spare = states
	}
	for _, st := range p.running {
		p.exits = append(p.exits, jump{last + 1, st})
	}
	return p.exits
}

func (p *pass) jump(from, to int, st *state) {
	switch {
	case to <= p.first || to > p.last:
		p.exits = append(p.exits, jump{to, st})
	case to > from:
		if p.pending == nil {
			p.pending = make(map[int][]*state)
		}
		p.pending[to] = p.add(p.pending[to], st, p.live[to])
	}
}

// enter runs the function of f.
func (m *machine) enter(st *state, f *frame, args, captures []*value) []result {
	regs, defers := st.regs, st.defers
	st.regs, st.defers = arguments(f.fn, args, captures), nil
	f.args = args
	if m.injection == nil && !m.widened {
		defer m.openRecursion(f, st)()
		m.called[f.fn] = true
	}
	var results []result
	exits := m.run(f, 0, len(f.fn.Code)-1, []*state{st})
	for i, j := range exits {
		v := m.returned(j.st, f.fn)
		if j.st.regs, j.st.defers = regs, defers; i < len(exits)-1 {
			j.st.regs = slices.Clone(regs)
		}
		results = append(results, result{j.st, v})
	}
	return results
}

func arguments(fn *ir.Func, args, captures []*value) []*value {
	regs := make([]*value, fn.Regs)
	copy(regs[1:1+len(fn.Params)], args)
	for i, capture := range fn.Captures {
		regs[capture.Reg] = captures[i]
	}
	return regs
}

func (m *machine) returned(st *state, fn *ir.Func) *value {
	values := make([]*value, len(fn.Results))
	for i, r := range fn.Results {
		if values[i] = st.reg(r.Reg); r.InHeap {
			values[i] = m.load(st, values[i], &ir.Instr{Sym: ir.Deref, Class: r.Class})
		}
	}
	return tuple(values)
}

func tuple(values []*value) *value {
	if len(values) == 1 {
		return values[0]
	}
	return listValue(values...)
}

// nth returns one of the count results in v.
func (m *machine) nth(st *state, v *value, i, count int) *value {
	if count == 1 {
		return v
	}
	return m.lift(st, v, func(v *value) *value {
		if v.kind == list && i < len(v.elems) {
			return v.elems[i]
		}
		return unknownValue(ir.Other, v.id.with(id(i)), v.taint|volatile)
	})
}
