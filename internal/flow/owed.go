package flow

import (
	"go/token"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// OwesToWiring reports whether a wired run may know more of an operation, and of some cycles around it,
// than the function that holds them all does by itself. Most owe nothing, and need no second injection.
func (op *Op) OwesToWiring(cycles []*Cycle) bool {
	top := cycles[0].At.frame
	if writes(op.Method) && op.MethodAt.Known() {
		top = common(top, op.MethodAt.frame)
	}
	given := func(p StackPos) bool { return p.Known() && !p.frame.beneath(top) }
	for f := op.Last.frame; f.depth > top.depth; f = f.parent {
		switch {
		case f.call == nil, f.sending != nil: // it was handed over, or is a transport
			return true
		case f.closure != nil && f.closure.at.Known() && f.beneath(f.closure.at.frame):
			top = common(top, f.closure.at.frame) // the caller that hands a helper its task sees both
		case f.closure != nil && given(f.closure.at), f.call.in.Callee != nil && f.call.in.Callee.Is(ir.Dynamic) && given(f.args[0].at):
			return true
		}
	}
	mayHang := op.Unlimited && (op.client == nil || given(op.client.at) || len(op.Timeout()) > 0)
	return mayHang || op.Retries > 0 || slices.ContainsFunc(cycles, func(c *Cycle) bool {
		return c.Use != nil && (given(c.Use.Made) || len(c.consulted()) > 0) || c.tuned || c.holdsFigure()
	})
}

// noteTuning marks the cycles in which an exploration compares a figure that comes from outside them.
func (m *machine) noteTuning(v *value) {
	known := v.isNumber() || v.source != nil && v.source.read
	if !v.class.Numeric() || !known {
		return
	}
	// A plain run knows a variable that no other package can change.
	isSetting := v.source != nil && (v.source.Kind != Variable || token.IsExported(v.source.Name[strings.LastIndex(v.source.Name, ".")+1:]))
	for c := m.within; c != nil; c = c.outer {
		c.tuned = c.tuned || isSetting || slices.ContainsFunc(Part{v}.Passed(), func(p StackPos) bool { return !p.frame.beneath(c.At.frame) })
	}
}

// holdsFigure reports whether a cycle begins with a figure for a retry in reach. An exploration does not run all that may read it.
func (c *Cycle) holdsFigure() bool {
	const deepest = 3
	var holds func(st *state, name string, v *value, depth int) bool
	holds = func(st *state, name string, v *value, depth int) bool {
		return v != nil && slices.ContainsFunc(v.members(), func(v *value) bool {
			if v.class.Numeric() {
				return v.isNumber() && (v.source != nil || v.link != nil) && (v.high <= 0 && v.class == ir.Duration || catalog.TunesRetries(name))
			}
			return v.kind == object && v.lib == nil && depth < deepest &&
				slices.ContainsFunc(st.record(v).cells, func(c cell) bool { return holds(st, c.name, c.v, depth+1) })
		})
	}
	return slices.ContainsFunc(c.entry, func(st *state) bool {
		return slices.ContainsFunc(st.regs, func(v *value) bool { return holds(st, "", v, 0) })
	})
}
