package flow

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A link is an argument or a field value, in this package, that has passed a value on.
type link struct {
	at      StackPos
	earlier *link
}

// linked returns v, noting that it was passed at a place.
func (m *machine) linked(v *value, at StackPos) *value {
	if m.wiring.run == nil || at.Expr() == nil || m.injection != nil {
		return v
	}
	switch {
	case v.kind == union:
		v = v.copy()
		v.elems = slices.Clone(v.elems)
		for i, member := range v.elems {
			v.elems[i] = m.linked(member, at)
		}
	case v.kind == object, v.kind == function, v.context != UnknownContext, v.class.Numeric():
		v = v.copy()
		v.link = &link{at, v.link}
	}
	return v
}

func (m *machine) linkArguments(c *call) {
	for i := len(c.args) - len(c.operands()); i < len(c.args); i++ {
		c.args[i] = m.linked(c.args[i], StackPos{c.in.Expr(i), c.f})
	}
}

// carried returns a field of a config struct, which was passed wherever the struct was.
func (m *machine) carried(v, base *value) *value {
	if base.link == nil || v.link != nil || base.lib != nil || m.isPart(base) || v.kind != object && !v.class.Numeric() {
		return v
	}
	v = v.copy()
	v.link = base.link
	return v
}

// A Part is an object, a context or a figure that an operation or a cycle is wired with.
type Part struct{ v *value }

// Source returns the setting that a figure comes from, or nil.
func (p Part) Source() *Source { return p.v.source }

// Passed returns the places in this package where the part was passed on, the last first.
func (p Part) Passed() []StackPos {
	var places []StackPos
	for l := p.v.link; l != nil; l = l.earlier {
		places = append(places, l.at)
	}
	return places
}

// IsFunc reports whether the part is a function.
func (p Part) IsFunc() bool { return p.v.kind == function }

// Made returns where the run made the part, if it did.
func (p Part) Made() StackPos { return p.v.at }

// Wiring tells what the way to an operation owes to the wiring.
type Wiring struct {
	// TimeoutSource is the setting that gives the client its timeout, or none.
	TimeoutSource *Source
	// Undated reports that its context can be cancelled, but comes from Background with no deadline.
	Undated bool
	// Derived reports that Retries was worked out from the source of a dependency.
	Derived bool
	// RetriesUnknown reports that it is a call of a dependency that repeats it, but how often cannot be told.
	RetriesUnknown bool

	client, timeout, context *value // each may be nil
}

func (m *machine) describeWiring(st *state, s *sending, op *Op) {
	if m.describeRetrier(st, s, op); m.settings == nil {
		return
	}
	op.context = m.contextOf(st, s)
	op.Undated = op.context.context == Cancellable && m.undated(op.context)
	for ; s != nil; s = s.outer {
		if s.client == nil {
			continue
		}
		op.client = s.client
		if timeout := m.single(st, st.record(s.client).configKey(catalog.Timeout)); timeout.class.Numeric() {
			op.timeout, op.TimeoutSource = timeout, timeout.source
		}
	}
	// The program does not start without a required timeout, and a nil client sends nothing.
	if source := op.TimeoutSource; source != nil && source.Value == "" || op.client != nil && op.client.kind == null {
		op.Unlimited = false
	}
}

// undated reports whether a context is known to have no deadline, nor a caller that could give it one.
func (m *machine) undated(ctx *value) bool {
	return ctx.context == Background || ctx.context == Cancellable && m.settings.undated[ctx.id]
}

func parts(values ...*value) []Part {
	var parts []Part
	for _, v := range values {
		if v != nil && (v.link != nil || v.at.Known() && v.kind == object || v.source != nil) {
			parts = append(parts, Part{v})
		}
	}
	return parts
}

// Timeout returns the figure in the timeout of the operation's client, if the run passed one.
func (op *Op) Timeout() []Part { return parts(op.timeout) }

// Limits returns what the run gave the operation that might have limited it: its client, timeout and context.
func (op *Op) Limits() []Part { return parts(op.client, op.timeout, op.context) }

// ContextKept reports whether the operation's context was stored in an object for it.
func (op *Op) ContextKept() bool { return op.context != nil && op.context.kept }

// Between returns the objects and functions that lead from a cycle to the
// operation, and then its client. If the cycle is nil, they lead from the start.
func (op *Op) Between(c *Cycle) (senders, beneath []Part) {
	for f := op.Last.frame; f != nil && (c == nil || f.id != c.At.frame.id); f = f.parent {
		v := f.closure
		if v == nil && len(f.args) > 0 && f.args[0].kind == object && f.args[0].class != ir.Request {
			v = f.args[0]
		}
		if f.sending != nil {
			beneath = append(parts(v), beneath...)
		} else {
			senders = append(parts(v), senders...)
		}
	}
	beneath = append(parts(op.client), beneath...)
	for _, inner := range op.Within(nil) {
		if inner.Form == Client {
			beneath = append(beneath, parts(inner.Use.record.owner)...)
		}
	}
	return senders, beneath
}

// Callers returns the functions that hold the place and lead to it, innermost first.
// A function literal counts as the function that it is written in.
func (p StackPos) Callers() []Step {
	var steps []Step
	for f := p.frame; f != nil; f = f.parent {
		steps = append(steps, f.home().whole())
	}
	return steps
}

// In returns the expression of a function that is the place or leads to it, or nil.
func (p StackPos) In(fn *ir.Func) ast.Expr {
	for ; p.frame != nil; p = p.caller() {
		if p.frame.home().fn == fn {
			return p.Expr()
		}
	}
	return nil
}

// Code returns the function or function literal that holds the place, which is the same in every run, or nil.
func (p StackPos) Code() *ir.Func {
	if p.frame == nil {
		return nil
	}
	return p.frame.fn
}

// Instr returns the call that begins the operation, which is the same in every run.
func (op *Op) Instr() *ir.Instr {
	for f := op.Last.frame; f != nil && f.sending != nil; f = f.parent {
		if f.parent.sending == nil {
			return f.sending.head().in
		}
	}
	return op.in
}

// Policy returns where the policy of a cycle's library was made, if the run made it.
func (c *Cycle) Policy() []Part {
	// A client that keeps its defaults owes nothing to the wiring.
	if c.Form != Library || !c.Use.Made.Known() {
		return nil
	}
	return []Part{{&value{at: c.Use.Made}}}
}

// Way returns a number that is the same for operations that run the same code on the same objects.
func (op *Op) Way() uint64 {
	key := nameID(op.At.Func() + op.Name + op.Method).with(id(op.Context))
	if writes(op.Method) && op.MethodAt.Known() {
		key = key.with(nameID(op.MethodAt.Func() + op.Endpoint))
	}
	for _, v := range []*value{op.client, op.timeout} {
		if v != nil {
			key = key.with(v.id)
		}
	}
	cycles := op.Within(nil)
	for f := op.Last.frame; len(cycles) > 0 && f != nil && f.depth >= cycles[0].At.frame.depth; f = f.parent {
		key = key.with(nameID(f.fn.Name))
		for _, v := range f.args {
			if v.kind == object && v.class == ir.Struct || v.kind == number && v.taint == 0 {
				key = key.with(v.id)
			}
		}
	}
	return uint64(key.with(id(len(cycles))))
}
