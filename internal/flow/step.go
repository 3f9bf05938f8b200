package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// step runs one instruction in one state.
func (p *pass) step(pc int, st *state) {
	in, f := &p.f.fn.Code[pc], p.f
	arg := func(i int) *value { return st.reg(in.Args[i]) }
	p.noteChange(st, f, in)
	switch in.Op {
	case ir.Jump:
		if !p.abandons(st, in.Jumps[0]) {
			p.jump(pc, in.Jumps[0], st)
		}
		return
	case ir.If:
		x, y := arg(0), arg(1)
		yes, no := p.test(st, in.Tok, x, y)
		yes, no = p.required(pc, x, y, yes, no)
		for _, st := range yes {
			p.branch(pc, st, x, y)
			p.jump(pc, in.Jumps[0], st)
		}
		p.running = append(p.running, no...)
		return
	case ir.Select:
		for _, j := range p.selectCase(st, p.site(pc, st)) {
			if !p.lingers(j.st) {
				p.jump(pc, j.to, j.st)
			}
		}
		return
	case ir.Stop:
		return
	case ir.Call:
		if st.events&Noticed != 0 && st.round == p.roundNumber() && p.injection != nil && p.deedsOf(in.Callee).renews {
			st.events |= Renewed
		}
		p.resume(in, p.call(st, p.site(pc, st)))
		return
	case ir.Index:
		if p.consumer() != nil && catalog.CountsDeliveries(arg(1).text) {
			st.regs[in.Dst] = listValue(p.deliveries(st, ir.Other), p.deliveries(st, ir.Bool))
			break
		}
		p.resume(in, p.index(st, arg(0), arg(1), in.Class))
		return
	case ir.Assert:
		p.resume(in, p.assert(st, arg(0), in))
		return
	case ir.RunDefers:
		p.runDefers(st)
		return

	case ir.Nop:
		p.visit(st, in)
		if t := p.injection; t != nil && t.watch != nil {
			t.watch(st, in)
		}
	case ir.Go:
		c := p.site(pc, st)
		if p.followsGoroutines() {
			p.resume(in, p.inGoroutine(st, c, func(st *state) []result { return p.call(st, c) }))
			return
		}
		p.spawn(st, c)
	case ir.Send:
		p.sendOn(st, p.site(pc, st))
		p.mayBlock(st)
	case ir.Defer:
		p.postpone(st, p.site(pc, st))
	case ir.Store:
		p.store(st, arg(0), cell{name: in.Sym, v: arg(1), at: StackPos{in.Expr(1), f}}, in.Origin)
	case ir.SetGlobal:
		p.store(st, globals, cell{name: in.Sym, v: arg(0), at: StackPos{frame: f}}, in.Origin)
	case ir.SetIndex:
		p.setIndex(st, arg(0), arg(1), arg(2), f)
	case ir.Overwrite:
		p.overwrite(st, arg(0), arg(1))
	case ir.Escape:
		p.escape(st, arg(0), summary{taint: volatile})
	default:
		st.regs[in.Dst] = p.evaluate(pc, st)
		p.noteValue(in, st.regs[in.Dst])
	}
	if !p.lingers(st) {
		p.running = append(p.running, st)
	}
}

// resume goes on after an instruction that may have split its state.
func (p *pass) resume(in *ir.Instr, results []result) {
	var states []*state
	for _, r := range results {
		if r.st.regs[in.Dst] = r.v; !p.lingers(r.st) {
			states = p.add(states, r.st, nil)
		}
	}
	p.running = append(p.running, states...)
}

// site returns an instruction with its operands.
func (p *pass) site(pc int, st *state) *call {
	in := &p.f.fn.Code[pc]
	c := &call{f: p.f, in: in, callee: in.Callee, id: p.f.id.with(id(pc)), args: make([]*value, len(in.Args))}
	for i, r := range in.Args {
		c.args[i] = st.reg(r)
	}
	return c
}

// evaluate returns the result of an instruction that has just one.
func (p *pass) evaluate(pc int, st *state) *value {
	in := &p.f.fn.Code[pc]
	arg := func(i int) *value { return st.reg(in.Args[i]) }
	switch in.Op {
	case ir.Const:
		switch {
		case in.Class == ir.String:
			return textValue(in.Sym, StackPos{in.Node(), p.f})
		case in.Class == ir.Bool:
			return boolValue(in.Num != 0)
		case in.Class.Numeric():
			return numberValue(in.Class, in.Num)
		}
		return nullValue
	case ir.Move:
		return arg(0)
	case ir.Extract:
		return p.nth(st, arg(0), int(in.Num), 0)
	case ir.Binary:
		return p.binary(st, in.Tok, in.Class, arg(0), arg(1))
	case ir.Convert:
		return p.lift(st, arg(0), func(v *value) *value { return convert(v, in.Class) })
	case ir.Load:
		if p.counts(in.Sym) {
			return p.deliveries(st, in.Class)
		} else if in.Class == ir.Channel && in.Sym != ir.Deref {
			return p.channelIn(st, arg(0), in)
		}
		return p.load(st, arg(0), in)
	case ir.Len:
		return p.lift(st, arg(0), length)
	case ir.Append:
		return p.lift(st, arg(0), func(v *value) *value { return appended(v, p.single(st, arg(1))) })
	case ir.Entry:
		return p.entry(st, arg(0), p.single(st, arg(1)), in.Class)
	}

	c := p.site(pc, st)
	switch in.Op {
	case ir.Global:
		return p.global(st, c)
	case ir.Alloc:
		return p.allocate(st, c)
	case ir.Clone:
		return p.lift(st, arg(0), func(v *value) *value { return clone(st, v, c.id) })
	case ir.List:
		return listValue(c.args...)
	case ir.Recv:
		return p.receive(st, c)
	case ir.Next:
		return p.next(st, c)
	case ir.FuncValue:
		key := p.targetOf(in.Callee).id.with(listValue(c.args...).id)
		return &value{kind: function, class: ir.Function, id: key, at: c.place(), callee: in.Callee, elems: c.args}
	case ir.Closure:
		v := &value{kind: function, class: ir.Function, id: c.id, at: c.place(), fn: p.f.fn.Closures[int(in.Num)], module: p.f.module, elems: c.args}
		if p.injection == nil && !p.widened && v.at.Own() {
			p.uncalled = append(p.uncalled, pendingClosure{v, st.copy()})
		}
		return v
	}
	switch {
	case in.Sym == "slice" && len(c.args) == 1:
		return c.args[0]
	case in.Sym == "&":
		return unknownValue(in.Class, c.id, volatile)
	case len(c.args) == 0:
		return unknownValue(in.Class, c.id, setting)
	}
	return p.summarize(st, c.args).value(in.Class, nameID(in.Sym))
}

func length(v *value) *value {
	switch {
	case v.kind == list:
		return numberValue(ir.Int, float64(len(v.elems)))
	case v.isText():
		return numberValue(ir.Int, float64(len(v.text)))
	}
	return unknownValue(ir.Int, v.id.with(id(ir.Len)), v.taint)
}

func appended(v, more *value) *value {
	const longest = 64
	known := func(v *value) bool { return v.kind == list || v.kind == null }
	if known(v) && known(more) && len(v.elems) < longest {
		return listValue(slices.Concat(v.elems, more.elems)...)
	}
	// The parts still tell what options a library is given.
	u := unknownValue(ir.Slice, v.id.with(more.id), v.taint|more.taint)
	u.elems, u.nonNil = []*value{v, more}, more.isPresent()
	return u
}

// entry returns a key and a value of a collection.
func (m *machine) entry(st *state, over, n *value, class ir.Class) *value {
	return m.lift(st, over, func(over *value) *value {
		key, elem := n, unknownValue(ir.Other, over.id.with(n.id), over.taint|n.taint&^passes)
		switch {
		case class == ir.Map:
			key = unknownValue(ir.Other, elem.id.with(0), elem.taint)
		case class == ir.Function:
			key = unknownValue(ir.Int, elem.id.with(0), elem.taint|volatile)
			elem = unknownValue(ir.Other, elem.id, key.taint)
		case over.kind == list && n.isNumber() && int(n.high) < len(over.elems):
			elem = over.elems[int(n.high)]
		}
		return listValue(key, elem)
	})
}

// spawn runs a goroutine, which takes no part in the cycles around it.
func (m *machine) spawn(st *state, c *call) {
	defer m.traceSpawn(c)()
	if m.injection == nil {
		restore := m.spreadIn(c.f)
		if m.within != nil && m.within.Form == Requeue { // it may be the one that handles the item
			m.call(st.copy(), c)
		} else {
			m.aside(st, c)
		}
		restore()
	} else if m.inOutage() {
		m.overtake(st, m.aside(st, c))
	}
	for _, arg := range c.args {
		if arg.kind == function || arg.response {
			m.escape(st, arg, summary{taint: volatile})
		}
	}
}

// spreadIn notes, until restored, that a function multiplies or detaches the operations that follow.
func (m *machine) spreadIn(f *frame) (restore func()) {
	outer := m.spread
	m.spread = StackPos{frame: f}
	return func() { m.spread = outer }
}

// aside makes a call for what it meets, and drops its effects.
func (m *machine) aside(st *state, c *call) []result {
	defer func(within *Cycle) { m.within = within }(m.within)
	m.within = nil
	return m.call(st.copy(), c)
}

// postpone notes a deferred call.
func (m *machine) postpone(st *state, c *call) {
	results := m.aside(st, c)
	for _, r := range results {
		st.events |= r.st.events & Closed
	}
	if m.inOutage() {
		m.overtake(st, results)
	}
	if len(c.args) == 0 || c.args[0].fn == nil || m.injection == nil {
		return
	}
	if m.requeuing() || slices.ContainsFunc(c.args[0].fn.Captures, func(c ir.Capture) bool { return c.Written }) {
		st.defers = append(slices.Clip(st.defers), c)
	}
}

func (p *pass) runDefers(st *state) {
	states := []*state{st}
	for _, c := range slices.Backward(st.defers) {
		var after []*state
		for _, st := range states {
			for _, r := range p.call(st, c) {
				after = p.add(after, r.st, nil)
			}
		}
		states = after
	}
	p.running = append(p.running, states...)
}
