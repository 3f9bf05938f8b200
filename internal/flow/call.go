package flow

import (
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A call is an instruction with its operands.
type call struct {
	f      *frame
	in     *ir.Instr
	id     id
	callee *ir.Callee
	args   []*value

	via     *value   // the func value through which the callee was found
	sending *sending // what the callee is to pass on
}

func (c *call) place() StackPos { return StackPos{c.in.Node(), c.f} }

// to returns the same call with another callee.
func (c *call) to(callee *ir.Callee, args ...*value) *call {
	d := *c
	d.callee, d.args = callee, args
	return &d
}

// operands returns the arguments other than the receiver or the func value.
func (c *call) operands() []*value {
	if c.callee.Name == "" || c.callee.Is(ir.Method) {
		return c.args[1:]
	}
	return c.args
}

// operand returns the first argument of a class, or nil.
func (c *call) operand(class ir.Class) *value {
	if i := slices.Index(c.callee.Params, class); i >= 0 && i < len(c.args) {
		return c.args[i]
	}
	return nil
}

func (m *machine) call(st *state, c *call) []result {
	t := m.targetOf(c.callee)
	m.traceCall(st, c, t)
	if results, ok := m.callQueue(st, c); ok {
		return results
	}
	if t.row.Role == catalog.Receive || c.callee.Is(ir.Reads) {
		if results, ok := m.listen(st, c); ok {
			return results
		}
	}
	if results, ok := m.callWired(st, c, t); ok {
		return results
	}
	switch {
	case catalog.IsFatal(c.callee.Pkg, c.callee.Name, len(c.callee.Results)):
		return nil
	case catalog.RunsLater(c.callee.Pkg, c.callee.Name):
		return m.runLater(st, c)
	case c.callee.Target != nil:
		return m.as(st, c.to(c.callee, c.operands()...))
	case t.row.Role != catalog.Unlisted:
		return m.catalogued(st, c, t)
	case t.symbol != nil && t.symbol.Retries > 0:
		return m.unseen(st, c)
	case c.callee.Name == "", c.callee.Is(ir.Dynamic):
		return m.dispatch(st, c)
	case c.callee.Is(ir.Stub):
		return []result{{st, c.args[0]}}
	case t.symbol.Func() != nil && m.follows(st, c, t.symbol):
		defer m.standIn(st, c, t.symbol)()
		return m.follow(st, c, t.symbol)
	}
	return m.unseen(st, c)
}

// follow runs the code of a function.
func (m *machine) follow(st *state, c *call, s *ir.Symbol) []result {
	return m.descend(st, c, &frame{fn: s.Func(), module: s.Module, closure: c.via, idempotent: s.Idempotent}, nil)
}

// standIn makes a cycle's call of a function that sends an operation itself, if following
// it comes upon none: the function may hand its work to a goroutine, or to a buffer.
func (m *machine) standIn(st *state, c *call, symbol *ir.Symbol) (followed func()) {
	cycle, ops, embedded := m.within, len(m.ops), m.embedded
	if m.injection != nil || m.tracer != nil || !cycle.repeats() || !symbol.Reaches(ir.Sends) || !c.callee.Fails() || c.f.running(symbol.Func()) {
		return func() {}
	}
	st = st.copy()
	return func() {
		if m.embedded == embedded && !slices.ContainsFunc(m.ops[ops:], func(op *Op) bool { return op.within.inside(cycle) }) {
			m.deliver(st, m.operation(c, symbol))
		}
	}
}

// dispatch calls a func value or an interface method.
func (m *machine) dispatch(st *state, c *call) []result {
	return m.split(st, m.byDefault(st, c, m.nonNull(st, c.args[0])), func(st *state, v *value) []result { return m.dispatchOn(st, c, v) })
}

// byDefault returns the function that a hook falls back to when it is not set, if the hook
// judges a failure or computes a wait. Like any setting, it counts at its default.
func (m *machine) byDefault(st *state, c *call, hook *value) *value {
	isPolicy := c.operand(ir.Error) != nil || c.operand(ir.Response) != nil || slices.Contains(c.callee.Results, ir.Duration)
	if hook.kind != union || c.callee.Name != "" || !isPolicy {
		return hook
	}
	members := m.possible(st, hook)
	defaults := slices.DeleteFunc(slices.Clone(members), func(v *value) bool { return v.kind == unknown && v.taint&^blurred == setting })
	if len(members) == 2 && len(defaults) == 1 && defaults[0].callee != nil {
		return defaults[0]
	}
	return hook
}

func (m *machine) dispatchOn(st *state, c *call, v *value) []result {
	rest := c.args[1:]
	switch {
	case c.callee.Name != "":
		_, name, _ := strings.Cut(c.callee.Name, ".")
		if callee := m.methodOf(v, name, c.callee); callee != nil {
			bound := c.to(callee, slices.Concat([]*value{v}, rest)...)
			if isTask(v, c.f.fn, c.f.args) {
				bound.via = v
			}
			return m.call(st, bound)
		}
	case v.native != nil:
		return v.native(st, c)
	case v.callee != nil:
		bound := c.to(v.callee, slices.Concat(v.elems, rest)...)
		bound.via = v
		return m.call(st, bound)
	case v.fn != nil && c.f.depth < deepest && (m.injection != nil || !m.widened):
		return m.descend(st, c.to(c.callee, rest...), &frame{fn: v.fn, module: v.module, closure: v}, v.elems)
	}
	return m.unseen(st, c.to(c.callee, slices.Concat([]*value{v}, rest)...))
}

// isTask reports whether v is an argument that a function knows only by an interface,
// and so stands where another helper would take a closure.
func isTask(v *value, fn *ir.Func, args []*value) bool {
	i := slices.Index(args, v)
	return i >= 0 && fn.Params[i] == ir.Abstract && v.kind == object && v.lib == nil && v.at.Own()
}

// methodOf returns a method of a value whose type was seen, or nil.
func (m *machine) methodOf(v *value, name string, like *ir.Callee) *ir.Callee {
	if v.kind != object || v.typ == nil || v.typ.Name == "" {
		return nil
	}
	callee := *like
	callee.Pkg, callee.Name, callee.Trait = v.typ.Pkg, v.typ.Name+"."+name, like.Trait&^(ir.Dynamic|ir.Std)|ir.Method
	if catalog.Standard(callee.Pkg) {
		callee.Trait |= ir.Std
	} else if m.Symbol(callee.Symbol()) == nil && v.lib == nil {
		return nil
	}
	return &callee
}

// follows reports whether a call is worth running.
func (m *machine) follows(st *state, c *call, s *ir.Symbol) bool {
	switch {
	case c.f.depth >= deepest, m.injection != nil && (c.id == m.injection.op.id || m.injection.outage.fails(c.id)):
		return false
	case m.injection != nil && m.injection.frames[c.id.with(nameID(s.Func().Name))], c.f.running(s.Func()), m.mayHandBack(st, s):
		return true
	case m.tracing() && s.Reaches(ir.Operates) && (builds(c.callee) || c.operand(ir.Function) != nil):
		return true // no trace of the callee alone would show what it is given, or what it returns
	case slices.Equal(c.callee.Results, []ir.Class{ir.Signal}) && c.operand(ir.Duration) != nil && sleeps(c.callee, s):
		return false // a timer made of a goroutine
	case m.injection == nil && (m.widened || m.tired(c, s)), m.sideErrand(c, s), m.astray(c, s):
		return false
	case m.injection == nil && s.Reaches(ir.Operates) && m.watcher == nil && m.descends(c, s):
		return true
	case c.callee.Is(ir.Logs) && !s.Reaches(ir.Waits|ir.Sends) && c.operand(ir.Function) == nil && c.operand(ir.Option) == nil && len(c.callee.Params) > 1:
		return false
	case m.preparing(st, c.f.depth) && m.injection.cycle.skipSetup && !s.Reaches(ir.Waits) && c.operand(ir.Function) == nil:
		return false
	case m.preparing(st, c.f.depth-1) && (s.Size > detailSize || !slices.Contains(c.callee.Params, ir.Request)) && !builds(c.callee) &&
		!s.Reaches(ir.Waits) && c.operand(ir.Function) == nil && c.operand(ir.Reader) == nil && c.operand(ir.String) != nil:
		return false
	case slices.ContainsFunc(c.args, func(v *value) bool { return m.telling(st, v, false) }),
		len(s.Func().Loops) > 0 && s.Reaches(ir.CallsOpaque) && slices.ContainsFunc(c.args, func(v *value) bool { return isTask(v, s.Func(), c.args) }):
		return true
	case s.Reaches(ir.Operates):
		return builds(c.callee) || s.Reaches(ir.Configures) && (m.watcher != nil || !s.Reaches(ir.Sends))
	}
	return m.injection != nil || len(c.callee.Results) > 0
}

// detailSize is the most syntax nodes of a function that is followed as a detail of building a request.
const detailSize = 120

// builds reports whether a callee returns something that an operation is made with.
func builds(c *ir.Callee) bool {
	return slices.ContainsFunc(c.Results, func(class ir.Class) bool {
		return class == ir.Request || class == ir.Option || class == ir.Context || class == ir.Function
	})
}

// descends reports whether an exploration goes looking for the operations under a call.
func (m *machine) descends(c *call, s *ir.Symbol) bool {
	switch {
	case m.reach == Everywhere, c.via != nil:
		return true
	case !m.recursive && !m.within.repeats():
		return false
	}
	return m.reach == InCycles || !c.callee.Fails() || c.callee.Is(ir.Answers) || s.Reaches(ir.Dials)
}

// telling reports whether an argument, or a field of one, may decide something in the callee.
func (m *machine) telling(st *state, v *value, field bool) bool {
	return slices.ContainsFunc(v.members(), func(v *value) bool {
		ours := v.at.Own() || v.at.Known() && !field
		switch {
		case v.taint&answer != 0 && (v.response || v.kind != unknown && v.kind != text || !st.outcomes.Meets(outcome.Success)):
			return true
		case m.injection != nil && (v.class == ir.Request || v.class == ir.Reader):
			return true
		case v.kind == function:
			return v.at.Known()
		case v.isReader():
			return ours
		case v.lib != nil:
			return ours && (v.class == ir.Request || v.lib.Retry != nil || !field)
		case v.context != UnknownContext:
			return ours && (v.context == Background || v.context == Deadline) && m.injection == nil
		case v.kind == text:
			return writes(v.text)
		case v.kind == list:
			return slices.ContainsFunc(v.elems, func(v *value) bool { return m.telling(st, v, field) })
		}
		return v.kind == object && !field && slices.ContainsFunc(st.record(v).cells, func(c cell) bool { return m.telling(st, c.v, true) })
	})
}

// descend runs the function of a new frame.
func (m *machine) descend(st *state, c *call, f *frame, captures []*value) []result {
	f.id, f.parent, f.depth, f.call = c.id.with(nameID(f.fn.Name)), c.f, c.f.depth+1, c
	if f.closure != nil && f.closure.fn != nil {
		f.id = c.id.with(f.closure.id)
	}
	f.idempotent = f.idempotent || c.f.idempotent
	if f.sending = c.sending; f.sending == nil {
		f.sending = c.f.sending
	}
	for earlier := c.f; earlier != nil; earlier = earlier.parent {
		if earlier.fn == f.fn && !c.f.serves(earlier) && !m.isWrapped(c, earlier) {
			return m.recur(st, c, earlier, captures)
		}
	}
	if r, ok := m.repeatCall(st, f); ok {
		return []result{r}
	}
	before, heap, asked, steps := st.cond, st.heap, len(m.Predicates()), m.steps
	results := m.enter(st, f, c.args, captures)
	for _, r := range results {
		if m.muffles(f, r) {
			r.st.events &^= Noticed
		}
		m.noteRejection(f, r)
		m.noteLabel(f, r)
	}
	if len(results) == 1 && results[0].st.cond != never && len(m.Predicates()) > asked && m.incidental(f, m.Predicates()[asked:]) {
		results[0].st.cond, results[0].v = before, unconditional(results[0].v)
	}
	m.summarizeCall(f, heap, results, m.steps-steps)
	return results
}

// muffles reports whether a function answers the failure of an opaque operation
// with plain data and no error, so that its caller is not told.
func (m *machine) muffles(f *frame, r result) bool {
	results := f.fn.Results
	if m.injection == nil || m.injection.op.Protocol != catalog.Opaque || !m.injection.frames[f.id] || !r.st.outcomes.Meets(outcome.Failure) || len(results) == 0 {
		return false
	}
	if first := results[0].Class; first.Scalar() && first != ir.String && (len(results) == 1 || first == ir.Bool) || first == ir.Closer || first == ir.Error {
		return false
	}
	last := len(results) - 1
	return results[last].Class != ir.Error || m.single(r.st, m.nth(r.st, r.v, last, len(results))).kind == null
}

// incidental reports whether the predicates that a call asked are of no use to its
// caller. Keeping them all would make conditions grow with the whole program.
func (m *machine) incidental(f *frame, predicates []predicate) bool {
	if m.injection == nil {
		return true
	}
	matter := answer | counter | clock | cancel | method
	if f.call.callee.Name == "" || !m.targetOf(f.call.callee).symbol.Reaches(ir.Operates) {
		matter |= volatile
	}
	return !m.injection.frames[f.id] && !slices.ContainsFunc(f.args, func(v *value) bool { return v.taint&answer != 0 }) &&
		!slices.ContainsFunc(predicates, func(q predicate) bool { return q.taint&matter != 0 })
}

// unconditional returns the results of a call without the conditions of their unions.
func unconditional(v *value) *value {
	switch v.kind {
	case union:
		return anyOf(v.elems)
	case list:
		v = v.copy()
		v.elems = slices.Clone(v.elems)
		for i, e := range v.elems {
			v.elems[i] = unconditional(e)
		}
	}
	return v
}

// serves reports whether f is running inside a function that was handed to
// helper. If it calls helper again, that is a second use, not recursion.
func (f *frame) serves(helper *frame) bool {
	for ; f != helper; f = f.parent {
		if f.closure != nil && f.fn != helper.fn && (!f.closure.at.Known() || !f.closure.at.frame.beneath(helper)) {
			return true
		}
	}
	return false
}

// invoke calls a func value for a library. The operands are matched to its parameters by position.
func (m *machine) invoke(st *state, c *call, fn *value, results []ir.Class, operands ...*value) []result {
	callee := &ir.Callee{Text: "its function", Params: []ir.Class{ir.Function}, Results: results}
	if id, ok := fn.at.Node.(interface{ String() string }); ok && fn.kind == unknown {
		callee.Text = id.String()
	}
	for _, v := range operands {
		callee.Params = append(callee.Params, v.class)
	}
	inner := c.to(callee, slices.Concat([]*value{fn}, operands)...)
	inner.id, inner.via = c.id.with(fn.id), nil
	return m.call(st, inner)
}

// signature returns the classes of what a func value takes and returns, if they are known.
func (v *value) signature() (params, results []ir.Class, ok bool) {
	switch {
	case v.fn != nil:
		for _, r := range v.fn.Results {
			results = append(results, r.Class)
		}
		return v.fn.Params, results, true
	case v.callee != nil:
		return v.callee.Params[len(v.elems):], v.callee.Results, true
	}
	return nil, nil, false
}
