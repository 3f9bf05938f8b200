package flow

import (
	"path"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A Trace is an exploration that also notes all that lies on the way to each operation.
type Trace struct {
	Routes []*Route
	// Entered holds the functions that were called, and the function that each call came from at first.
	Entered       map[[2]*ir.Func]bool
	Subscriptions []Subscription
	TooLarge      bool
}

// A Route is one way to an operation.
type Route struct {
	*Op
	// Start is the traced function, or one of its literals that nothing was seen to call.
	Start  Step
	Calls  []Step   // from Start to the operation
	Scopes []*Scope // outermost first
	Guards []Guard

	Timeout   time.Duration // the client's, if it is a constant
	Deadlines []Limit
	// Beyond names the function that is called, if its code was not followed.
	Beyond *ir.Symbol
	Callee *ir.Callee

	// Publishes is the topic that it sends a message to, and Consumes are those whose messages it runs for.
	Publishes *catalog.Topic
	Consumes  []catalog.Topic

	chain []*call // innermost first, and through any transports
}

// A Step is a place, as all packages know it.
type Step struct {
	StackPos
	Code   *ir.Func
	Instr  int // or ir.Whole
	Module string
}

// A Limit is a context's deadline, or the timeout of an http.Client around a transport's scopes.
type Limit struct {
	Step   // zero if it was set before the traced function ran
	Client bool
	Length time.Duration // 0 if it is not a constant
	Under  int           // how many of the route's scopes it is set in
}

// A Guard is a breaker, limiter or bulkhead.
type Guard struct {
	Kind catalog.Guard
	Name string
	Step

	call   *call
	wraps  bool // it guards only what its call runs
	scope  *Scope
	routes int // that were met before it
}

// A tracer makes a trace.
type tracer struct {
	Trace
	topics
	scope    *Scope
	latest   *call
	current  map[*frame]*call
	limiters map[id]limiter // the calls that may set a limit
	guards   []Guard
}

type limiter struct {
	*call
	scope *Scope
}

// Trace runs a function of the package, and follows every call that may reach an operation.
func (p *Program) Trace(root ir.Root) *Trace {
	return p.newMachine().trace(func(m *machine) {
		m.start(root.Symbol)
		m.runUncalled()
	})
}

// Trace makes the run again, and notes the way to each operation.
func (r *Run) Trace() *Trace { return r.machine().trace(r.begin) }

// Entry returns the function that the run begins in. It must have met an operation.
func (r *Run) Entry() *ir.Func { return r.Ops[0].At.frame.start().fn }

func (m *machine) trace(begin func(*machine)) *Trace {
	t := &tracer{Trace: Trace{Entered: make(map[[2]*ir.Func]bool)}, current: make(map[*frame]*call), limiters: make(map[id]limiter)}
	t.topics = topics{make(map[StackPos]string), make(map[string][]catalog.Topic)}
	m.reach, m.tracer = Everywhere, t
	begin(m)
	if m.tracer = nil; m.exhausted() {
		return &Trace{TooLarge: true}
	}
	m.exploration() // which gives each cycle its operations
	for i, r := range t.Routes {
		r.Scopes = slices.DeleteFunc(r.Scopes, (*Scope).plain)
		r.Consumes = t.consumed(i)
		for _, g := range t.guards {
			if t.guarded(i, g) && !slices.ContainsFunc(r.Guards, func(h Guard) bool { return h.Kind == g.Kind && h.Name == g.Name }) {
				r.Guards = append(r.Guards, g)
			}
		}
		for j, limit := range r.Deadlines {
			r.Deadlines[j].Under = len(slices.DeleteFunc(slices.Clone(r.Scopes), func(s *Scope) bool { return s.depth > limit.Under }))
		}
		r.Deadlines = slices.DeleteFunc(r.Deadlines, func(l Limit) bool { return l.Client && l.Under == len(r.Scopes) })
	}
	return &t.Trace
}

func (m *machine) tracing() bool { return m.tracer != nil && !m.widened }

func (c *call) step() Step {
	code := c.f.fn.Code
	instr := ir.Whole
	for i := range code {
		if &code[i] == c.in {
			instr = i
		}
	}
	return Step{c.place(), c.f.fn, instr, c.f.module}
}

// start returns the frame that nothing was seen to call, of those that lead to f.
func (f *frame) start() *frame {
	for f.call != nil {
		f = f.parent
	}
	return f
}

// traceCall notes a call that is about to be made.
func (m *machine) traceCall(st *state, c *call, to *target) {
	if m.inOutage() && catalog.Spawns(c.callee.Pkg, c.callee.Name) {
		m.overtake(st, m.aside(st, m.task(st, c)))
	}
	if !m.tracing() {
		return
	}
	t := m.tracer
	t.latest, t.current[c.f] = c, c
	m.traceQueue(st, c)
	if to.row.Role == catalog.WithDeadline || to.row.Role == catalog.Send {
		t.limiters[c.id] = limiter{c, t.scope}
	}
	if kind := catalog.GuardOf(c.callee.Pkg, c.callee.Name); kind != "" {
		t.guard(kind, path.Base(c.callee.Text), c.operand(ir.Function) != nil)
	}
	if catalog.Spawns(c.callee.Pkg, c.callee.Name) {
		defer m.traceSpawn(c)()
		m.aside(st, m.task(st, c))
	}
}

// task returns the call that a function such as errgroup's Go makes in its goroutine.
func (m *machine) task(st *state, c *call) *call {
	fn := c.args[len(c.args)-1]
	params, results, _ := m.single(st, fn).signature()
	args := []*value{fn}
	for _, class := range params {
		args = append(args, unknownValue(class, c.id, volatile))
	}
	return c.to(&ir.Callee{Text: c.callee.Text, Params: slices.Concat([]ir.Class{ir.Function}, params), Results: results}, args...)
}

// tracePolicy notes the guards of a library's policy, which the latest call runs.
func (m *machine) tracePolicy(lib *catalog.Library, config catalog.Options) {
	for _, kind := range catalog.Guards {
		if m.tracing() && (config(kind).On() || lib.Retry.Defaults[kind] != 0) {
			m.tracer.guard(kind, lib.Name, true)
		}
	}
}

func (t *tracer) guard(kind catalog.Guard, name string, wraps bool) {
	t.guards = append(t.guards, Guard{kind, name, t.latest.step(), t.latest, wraps, t.scope, len(t.Routes)})
}

// guarded reports whether g stands on the way of route number i.
func (t *tracer) guarded(i int, g Guard) bool {
	r := t.Routes[i]
	leadsTo := func(r *Route, c *call) bool {
		return slices.ContainsFunc(r.chain, func(d *call) bool { return d.in == c.in && d.f.id == c.f.id })
	}
	if leadsTo(r, g.call) || g.wraps || g.frame.start() != r.Start.frame {
		return leadsTo(r, g.call)
	}
	// A guard in a function that has other operations is theirs.
	asked := g.call
	for shared := common(g.frame, r.Last.frame); asked.f.id != shared.id; {
		asked = asked.f.call
	}
	if asked != g.call && slices.ContainsFunc(t.Routes, func(r *Route) bool { return r.Protocol != catalog.Opaque && leadsTo(r, asked) }) {
		return false
	}
	// One that comes after the operation holds back its next attempt.
	for s := g.scope; s != nil && g.routes > i; s = s.outer {
		if slices.Contains(r.Scopes, s) {
			return true
		}
	}
	return g.routes <= i
}

// traceOp notes the way to an operation.
func (m *machine) traceOp(st *state, s *sending, op *Op) {
	if !m.tracing() {
		return
	}
	t, start := m.tracer, s.f.start()
	r := &Route{Op: op, Callee: s.callee, Start: start.whole(), Timeout: time.Duration(s.limit), Scopes: t.scope.chain()}
	r.Publishes = m.published(st, s.call)
	for c := s.call; c != nil; c = c.f.call {
		r.chain = append(r.chain, c)
	}
	for c := s.head(); c != nil; c = c.f.call {
		r.Calls = slices.Insert(r.Calls, 0, c.step())
	}
	if symbol := m.targetOf(s.callee).symbol; op.Unfollowed && symbol.Reaches(ir.Operates) {
		r.Beyond = symbol
	}
	for passed := s; passed != nil; passed = passed.outer {
		if passed.lib != catalog.NetHTTP || passed.client == nil {
			continue
		}
		if timeout := m.single(st, st.record(passed.client).configKey(catalog.Timeout)); timeout.isNumber() && timeout.high > 0 {
			r.Deadlines = append(r.Deadlines, t.limit(r, passed.id, timeout.high, true))
		}
	}
	for ctx := m.contextOf(st, s); ctx.context == Deadline && len(ctx.elems) > 0; ctx = ctx.elems[0] {
		r.Deadlines = append(r.Deadlines, t.limit(r, ctx.id, ctx.high, false))
	}
	t.Routes = append(t.Routes, r)
}

// limit returns the limit that a call sets on a route.
func (t *tracer) limit(r *Route, call id, length float64, client bool) Limit {
	limit, setter := Limit{Length: time.Duration(length), Client: client}, t.limiters[call]
	if setter.call != nil {
		limit.Step = setter.step()
	}
	for scope := setter.scope; scope != nil && limit.Under == 0; scope = scope.outer {
		if slices.Contains(r.Scopes, scope) {
			limit.Under = scope.depth
		}
	}
	return limit
}

func (f *frame) whole() Step { return Step{StackPos{f.fn.Node(), f}, f.fn, ir.Whole, f.module} }
