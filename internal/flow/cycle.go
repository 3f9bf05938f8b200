package flow

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A Form is a construct that can run code again.
type Form uint8

// The forms.
const (
	Loop      Form = iota // for, range or goto
	Recursion             //
	Library               // a catalogued function that is given the code
	Client                // a catalogued client
	Requeue               // a loop or a function that handles an item, and may hand it back
)

// A Cycle is a construct that may run an operation again.
type Cycle struct {
	Form Form
	At   StackPos // the statement, function or call
	Name string
	// Module holds the code that repeats, or calls the library.
	Module    string
	Transport StackPos // in the RoundTrip method that holds it or leads to it, if any
	Forever   bool     // its header sets no end
	Hook      bool     // it is a function that a library calls with each response
	Detached  bool     // it is a function that calls itself in a goroutine

	Queue    *ir.Queue         // of a Requeue
	Consumer *catalog.Consumer // nil unless that is a catalogued queue or broker
	// Handbacks holds the ways back that failures have taken in the injections so far.
	Handbacks []Handback

	Ops   []*Op
	Reads []*Op // from a connection, if it is an endless loop; see [Cycle.Spin]
	// Expiring holds the calls, met in the injections so far, that ask a policy for a wait until it runs out.
	Expiring  []*ast.CallExpr
	Reentries []StackPos // the gotos or recursive calls
	Use       *Use       // of a Library or Client
	// Iterator is the cycle in the iterator that a loop ranges over, if that can be seen.
	Iterator *Cycle

	id    id
	m     *machine
	outer *Cycle
	entry []*state
	// round runs it once, and returns the states that go round. It is nil for a
	// function that was not seen to call itself.
	round     func(*state) []*state
	failures  int  // of injections that were too large
	skipSetup bool // one was, so the others leave out more of what leads to an attempt
	schedules map[id]Schedule
	spinning  *spinning // nil unless a spin is being looked for
	deep      bool      // calls inside it are followed
	tuned     bool      // it compares a figure that the wiring gives it
}

func (c *Cycle) repeats() bool { return c != nil && c.deep }

func (c *Cycle) inside(outer *Cycle) bool { return c != nil && (c == outer || c.outer.inside(outer)) }

// open makes c the cycle around what runs until the returned function is called.
func (m *machine) open(c *Cycle, entry ...*state) (closed func()) {
	f := c.At.frame
	c.m, c.outer, c.entry, c.Module = m, m.within, entry, f.module
	c.deep = c.deep || c.Form != Recursion || c.outer.repeats()
	for ; f != nil && c.Form != Client && !c.Transport.Known(); f = f.parent {
		if f.fn.Transport {
			c.Transport = StackPos{frame: f}
		}
	}
	m.within = c
	pop := m.traceCycle(c)
	return func() { m.within = c.outer; pop() }
}

func (m *machine) openLoop(f *frame, l *ir.Loop, states []*state) func() {
	c := &Cycle{Form: Loop, At: StackPos{l.Node(), f}, Name: f.fn.Name, Forever: l.Forever, id: f.id.with(id(l.Head))}
	for _, jump := range l.Gotos() {
		c.Reentries = append(c.Reentries, StackPos{jump, f})
	}
	c.round = func(st *state) []*state {
		again, exits := m.round(f, l, []*state{st})
		for _, j := range exits {
			if m.returnsError(f, j) { // however the operation ended, this is not the end that a retry is after
				j.st.outcomes = j.st.outcomes.Without(outcome.Success)
			}
			m.leave(j.st)
		}
		return again
	}
	return m.open(c, copies(states)...)
}

// returnsError reports whether a jump is a return statement whose error is certainly not nil.
func (m *machine) returnsError(f *frame, j jump) bool {
	count := len(f.fn.Results)
	if j.to != len(f.fn.Code)-1 || count == 0 || f.fn.Results[count-1].Class != ir.Error {
		return false
	}
	return m.single(j.st, m.nth(j.st, m.returned(j.st, f.fn), count-1, count)).isPresent()
}

func copies(states []*state) []*state {
	all := make([]*state, len(states))
	for i, st := range states {
		all[i] = st.copy()
	}
	return all
}

func (m *machine) openRecursion(f *frame, st *state) func() {
	callsItself := func(c ir.Capture) bool { return c.Class == ir.Function && c.Varies }
	f.recursion = &Cycle{Form: Recursion, At: StackPos{f.fn.Node(), f}, Name: f.fn.Name, id: f.id, deep: slices.ContainsFunc(f.fn.Captures, callsItself)}
	f.recursion.Hook = f.call != nil && f.call.in.Callee == nil || f.call != nil && f.closure != nil && m.targetOf(f.call.in.Callee).row.Role == catalog.Send
	closeRecursion := m.open(f.recursion, &state{cond: st.cond, heap: st.heap})
	if f.fn.Queue == nil {
		return closeRecursion
	}
	closeConsumer := m.openConsumer(f, nil, st)
	return func() { closeConsumer(); closeRecursion() }
}

// recur is a call of a function that is already running in f.
func (m *machine) recur(st *state, c *call, f *frame, captures []*value) []result {
	switch t := m.injection; {
	case t == nil:
		if cycle := f.recursion; cycle != nil {
			if cycle.round == nil {
				cycle.entry[0].regs = arguments(f.fn, f.args, captures)
				cycle.round = func(st *state) []*state {
					m.injection.again = nil
					for _, j := range m.run(f, 0, len(f.fn.Code)-1, []*state{st}) {
						m.leave(j.st)
					}
					return m.injection.again
				}
			}
			cycle.Reentries = append(cycle.Reentries, c.place())
			if c.detachesFrom(f) { // no stack sets it an end
				cycle.Detached, cycle.Forever = true, true
			}
		}
	case t.cycle.Form == Recursion && t.cycle.id == f.id:
		for i, v := range c.args {
			// After a refusal, the text may be a new token.
			if m.loops > 0 || f.fn.Params[i] == ir.String && !m.single(st, v).same(f.args[i]) && !st.outcomes.Without(outcome.Of(401, 403, 16)).Empty() {
				st.events |= shifted
			}
		}
		st.regs, st.defers = arguments(f.fn, c.args, captures), nil
		t.again = m.add(t.again, st, nil)
		t.progress++
		return nil
	case t.frames[f.id] && st.round == t.round:
		return m.recurWidened(st, c, f, captures)
	}
	var values []*value
	for i, r := range f.fn.Results {
		values = append(values, unknownValue(r.Class, c.id.with(id(i)), volatile))
	}
	return []result{{st, tuple(values)}}
}

// recurWidened is the last pass of a recursion beneath the cycle under injection.
func (m *machine) recurWidened(st *state, c *call, f *frame, captures []*value) []result {
	if f.again {
		return nil
	}
	args := slices.Clone(c.args)
	for i, v := range args {
		if v.class.Numeric() {
			args[i] = loosened(m.single(st, v), passes)
		}
	}
	second := *f
	second.again = true
	defer func(widened bool) { m.widened, m.loops = widened, m.loops-1 }(m.widened)
	m.widened, m.loops = true, m.loops+1
	results := m.enter(st, &second, args, captures)
	for _, r := range results {
		r.st.events, r.st.wait = r.st.events|Layered, Wait{}
	}
	return results
}

// next reports whether an iterator yields again. The iterator is a cycle of its
// own, whose operation is the body of the loop.
func (m *machine) next(st *state, c *call) *value {
	more := unknownValue(ir.Bool, c.id, volatile)
	switch loop := m.within; {
	case m.injection == nil && !m.widened && loop != nil && loop.Form == Loop && loop.At.frame == c.f:
		loop.Iterator = m.iterator(st, c)
	case m.injection != nil && m.loops == 0 && m.injection.cycle.Iterator != nil:
		return trueValue
	}
	st.wait.Perhaps = true
	return more
}

func (m *machine) iterator(st *state, c *call) *Cycle {
	body := &ir.Callee{Text: "yield", Params: []ir.Class{ir.Function}, Results: []ir.Class{ir.Error}}
	yield := &value{kind: function, class: ir.Function, id: c.id, native: func(st *state, c *call) (results []result) {
		for _, r := range m.operate(st, &sending{call: c.to(body, c.args[0])}) {
			stop, goOn := m.isNil(r.st, r.v)
			results = append(results, truth(goOn, stop)...)
		}
		return results
	}}
	defer func(t *tracer) { m.tracer = t }(m.tracer)
	m.tracer = nil
	ops := len(m.ops)
	m.aside(st, c.to(&ir.Callee{Params: []ir.Class{ir.Function, ir.Function}}, c.args[0], yield))
	found := m.ops[ops:]
	if m.ops = m.ops[:ops:ops]; len(found) != 1 || len(found[0].Within(nil)) != 1 {
		return nil
	}
	iterator := found[0].Within(nil)[0]
	iterator.Ops = found
	return iterator
}

// Supplier returns the function that brings an operation to the cycle, and where
// it was handed over. If the cycle calls the operation by itself, both are At.
func (c *Cycle) Supplier(op *Op) (function, handed StackPos) { return c.SupplierOf(op.Last) }

// SupplierOf is [Cycle.Supplier] for any code that the cycle runs.
func (c *Cycle) SupplierOf(p StackPos) (function, handed StackPos) {
	function, handed = c.At, c.At
	for f := p.frame; f != nil && f.id != c.At.frame.id; f = f.parent {
		if f.closure == nil {
			continue
		}
		if maker := f.closure.at.frame; maker != nil && (maker.id == c.At.frame.id && c.Form == Library || !maker.beneath(c.At.frame)) {
			return StackPos{f.fn.Node(), f}, f.closure.at
		}
		if c.Form == Library && f.parent.id == c.At.frame.id {
			function = StackPos{f.fn.Node(), f}
		}
	}
	return function, handed
}

// Holds reports whether a place is run by each round of the cycle, or may be.
func (c *Cycle) Holds(p StackPos) bool {
	if p.frame == nil || !p.frame.beneath(c.At.frame) {
		return false
	}
	lead := p.LeadingFrom(c.At)
	switch {
	case c.Form == Recursion:
		return true
	case lead.Node == nil || c.At.Node == nil:
		return !p.Beside(c.At)
	case c.Form == Library || c.Form == Client:
		return lead.Node == c.At.Node && !p.Beside(c.At)
	}
	end := c.At.Node.End()
	for _, jump := range c.Reentries {
		end = max(end, jump.Node.End())
	}
	return c.At.Node.Pos() <= lead.Node.Pos() && lead.Node.Pos() < end
}

// Detours reports whether a recursion comes back through a function that holds
// the operation, and so is that function's to answer for.
func (c *Cycle) Detours(op *Op) bool {
	return c.Form == Recursion && !slices.ContainsFunc(c.Reentries, func(p StackPos) bool {
		return common(p.frame, op.At.frame).id == c.At.frame.id
	})
}

// Goto reports whether a Loop is made of a label and jumps.
func (c *Cycle) Goto() bool {
	_, ok := c.At.Node.(*ast.LabeledStmt)
	return ok
}

// Mute reports whether the function that holds the cycle returns nothing.
func (c *Cycle) Mute() bool { return len(c.At.frame.fn.Results) == 0 }
