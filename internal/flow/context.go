package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A ContextKind says what limits a context.
type ContextKind uint8

// The kinds of context.
const (
	UnknownContext ContextKind = iota
	NoContext                  // the call takes none, or its request was given none
	Background                 // context.Background or TODO, with no deadline added
	Handler                    // the context of the request that a handler serves
	Inherited                  // from a caller
	Cancellable                // the code has a function that cancels it
	Deadline                   // it has a deadline
)

// The fields of a context.
const (
	endedField = "ended" // it was seen to be done
	timedField = "timed" // a timer cancels it
)

func contextValue(kind ContextKind, key id, at StackPos) *value {
	return &value{class: ir.Context, id: key, taint: setting, nonNil: true, context: kind, at: at}
}

var noContext = contextValue(NoContext, nameID("no context"), StackPos{})

// asContext returns v as one context of a definite kind. A deadline's length is its high figure.
func (m *machine) asContext(st *state, v *value) *value {
	if v == nil {
		return noContext
	}
	var ctx *value
	for _, v := range m.possible(st, v) {
		switch {
		case v.isAbsent():
			v = noContext
		case v.context == Cancellable && st.record(v).index(timedField) >= 0:
			v = contextValue(Deadline, v.id, v.at)
		case v.context == UnknownContext && v.taint&(volatile|mixed) == 0:
			v = contextValue(Inherited, v.id, v.at)
		}
		if ctx != nil && ctx.context != v.context {
			return unknownValue(ir.Context, ctx.id.with(v.id), volatile)
		}
		if ctx == nil || ctx.high != 0 && (v.high == 0 || v.high > ctx.high) {
			ctx = v
		}
	}
	return ctx
}

// ending returns an unknown value that tells whether a context has ended, or zero if it cannot end.
func (m *machine) ending(st *state, v *value, class ir.Class, key id) *value {
	ctx := m.asContext(st, v)
	end := unknownValue(class, ctx.id.with(key), cancel)
	switch {
	case ctx.context == Background, ctx.context == NoContext, m.undisturbed():
		return zero(class)
	case ctx.context == Deadline && ctx.born > 0: // it is about one attempt, but its parent may end the cycle
		return m.ending(st, ctx.elems[0], class, key)
	case ctx.context == Deadline:
		end.taint, end.low, end.high = clock, ctx.high, ctx.high
	case ctx.context == UnknownContext:
		end.taint = volatile
		if slices.ContainsFunc(m.possible(st, v), func(v *value) bool { return v.context == Deadline }) {
			end.taint = clock
		}
	}
	end.nonNil = class == ir.Error && m.single(st, st.record(v).get(endedField)) == trueValue
	return end
}

// undisturbed reports whether this is an injection in which nothing is cancelled.
func (m *machine) undisturbed() bool { return m.injection != nil && m.injection.undisturbed }

// childContext is the functions of package context that derive one.
func (m *machine) childContext(st *state, c *call, role catalog.Role) *value {
	parent := m.asContext(st, c.operand(ir.Context))
	child := contextValue(Cancellable, c.id, c.place())
	switch {
	case role == catalog.WithDeadline:
		child.context, child.born, child.elems = Deadline, m.roundNumber(), []*value{parent}
		if limit := m.single(st, c.args[1]); limit.taint&^clock == 0 {
			child.high = limit.high
		}
	case len(c.callee.Results) == 1: // WithoutCancel
		child.context = UnknownContext
		child.taint = volatile
	case parent.context == Deadline, parent.context == UnknownContext:
		child = parent
	case parent.context == Background && c.callee.Pkg == "context" && c.f.fn.OnlyDefers(c.in, 1):
		child = parent // nothing cancels it while it is in use
	}
	cancel := &value{kind: function, class: ir.Function, id: c.id.with(1), variable: child, native: func(st *state, _ *call) []result {
		return []result{{st, nullValue}}
	}}
	return m.results(st, c, child, cancel)
}

// derivedContext returns the context that an unseen call returns.
func (m *machine) derivedContext(st *state, c *call, s summary) *value {
	parent := c.operand(ir.Context)
	if parent != nil && c.callee.Name != "" && !m.targetOf(c.callee).symbol.Reaches(ir.Limits) &&
		c.operand(ir.Duration) == nil && !slices.Contains(c.callee.Results, ir.Function) {
		return parent
	}
	return unknownValue(ir.Context, s.id, volatile)
}

// requestContext returns the context of a request.
func (m *machine) requestContext(st *state, request *value, at StackPos) *value {
	return m.lift(st, m.nonNull(st, request), func(request *value) *value {
		r := st.record(request)
		return m.lift(st, r.get(contextKey), func(ctx *value) *value {
			switch {
			case ctx.kind != unset:
				return ctx
			case !r.open:
				return noContext
			case request.served:
				return contextValue(Handler, request.id.with(0), at)
			}
			return unknownValue(ir.Context, request.id.with(0), (request.taint|r.touched.taint)&^method)
		})
	})
}
