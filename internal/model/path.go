package model

import (
	"go/ast"
	"maps"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A Path is one way from a function to an operation, with all that repeats it or holds it back.
type Path struct {
	*Call
	Entry  Location // a declaration, or a literal that nothing was seen to call
	Kind   EntryKind
	Calls  []Location // from the entry to the operation, through all packages
	Stages []Stage    // outermost first
	Guards []Guard

	// Operation is the last of the calls, as it is written.
	Operation string
	// Limit is the client's timeout, if that is a constant.
	Limit time.Duration
	// Beyond is the function that the last call runs, if it is in this module and was not followed.
	Beyond Location
}

// A Location is a piece of code in any package.
type Location struct {
	ir.CodeID
	Node            ast.Node // nil if it is in another package
	Holder          string   // its function, as a message calls it: "store.Get"
	Package, Module string
}

// A Guard is a circuit breaker, a limiter or a bulkhead.
type Guard struct {
	Kind catalog.Guard
	Name string
	Location
}

// Guarded reports whether a guard of any of the kinds is on the path.
func (p *Path) Guarded(kinds ...catalog.Guard) bool {
	return slices.ContainsFunc(p.Guards, func(g Guard) bool { return slices.Contains(kinds, g.Kind) })
}

// Retried reports whether a retry is on the path.
func (p *Path) Retried() bool {
	return slices.ContainsFunc(p.Stages, func(s Stage) bool { return s.Kind == Retry })
}

func (p *Path) innermostRetry() *flow.Scope {
	for _, s := range slices.Backward(p.Stages) {
		if s.Kind == Retry {
			return s.scope
		}
	}
	return nil
}

// Paths returns the ways through a retry from the declaration that holds n, and from the
// literals in it. A way that could not be followed to its end is among them: see Retried.
func (m *Model) Paths(n ast.Node) []*Path {
	m.once.Do(m.build)
	m.mu.Lock()
	defer m.mu.Unlock()
	if fn := m.holder(n); fn != nil {
		return m.chart(fn.Root).Paths
	}
	return nil
}

// A Chart holds the paths of one declaration.
type Chart struct {
	ir.Root
	Paths []*Path
	// Calls holds the functions that it was seen to run, each with the entry that led there.
	Calls [][2]string
	// Quiet reports that it was followed, and sends nothing after all, unless one of the functions in Unless does.
	Quiet, TooLarge bool
	Unless          []string
}

// Charts returns the chart of each declaration that may reach an operation, other than in tests.
func (m *Model) Charts() []*Chart {
	if m.pkg == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	// A program of their own spares the explorations that only the rules need, and is dropped after each.
	var charts []*Chart
	own := &Model{pkg: m.pkg, info: m.info, program: flow.NewProgram(m.pkg), addsUp: true, uncounted: make(map[ir.CodeID]int)}
	for _, root := range m.pkg.Roots() {
		if !root.Test {
			own.classifications = make(map[injectionKey]*classification)
			charts = append(charts, own.chart(root))
		}
	}
	return charts
}

// CodeNodes returns the syntax of the package's functions, loops and calls that a path may hold.
func (m *Model) CodeNodes() map[ir.CodeID]ast.Node {
	if m.pkg == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.pkg.CodeNodes()
}

// A charter makes one chart.
type charter struct {
	*Model
	names map[*ir.Func]string
}

func (m *Model) chart(root ir.Root) *Chart {
	if chart := m.charts[root.Symbol]; chart != nil {
		return chart
	}
	trace := m.program.Trace(root)
	c, chart := charter{m, m.pkg.Names()}, &Chart{Root: root, TooLarge: trace.TooLarge}
	chart.Quiet = !trace.TooLarge
	for _, r := range trace.Routes {
		switch beyond := c.beyond(r); {
		case r.Start.Node != root.Node, r.Protocol == catalog.Opaque && r.Retries == 0 && m.makesClient(root.Node):
		case beyond.Func != "":
			chart.Unless = append(chart.Unless, beyond.Func)
		default:
			chart.Quiet = false
		}
	}
	for call := range maps.Keys(trace.Entered) {
		chart.Calls = append(chart.Calls, [2]string{c.names[call[0]], c.names[call[1]]})
	}
	slices.SortFunc(chart.Calls, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	var routes []*flow.Route
	paths := make(map[*flow.Route]*Path)
	for _, r := range trace.Routes {
		if !slices.ContainsFunc(routes, func(q *flow.Route) bool { return q.Same(r.Op) }) && !incidental(r, trace.Routes) {
			routes, paths[r] = append(routes, r), c.path(r)
		}
	}
	for _, r := range routes {
		if r.Protocol == catalog.Opaque && r.Beyond == nil && paths[r] != nil && slices.ContainsFunc(routes, func(q *flow.Route) bool {
			return q.Protocol != catalog.Opaque && slices.Contains(q.Scopes, paths[r].innermostRetry())
		}) {
			delete(paths, r) // as for incidental, when loops of its own lie between
		}
	}
	if m.addsUp {
		c.addUp(routes, paths)
	}
	for _, r := range routes {
		if paths[r] != nil {
			chart.Paths = append(chart.Paths, paths[r])
			for i := range paths[r].Stages { // which would keep the whole run alive
				paths[r].Stages[i].scope, paths[r].Stages[i].deadline = nil, flow.StackPos{}
			}
		}
	}
	if m.charts == nil {
		m.charts = make(map[*ir.Symbol]*Chart)
	}
	m.charts[root.Symbol] = chart
	return chart
}

// makesClient reports whether a declaration returns an HTTP client or transport, whose dialer runs only later.
func (m *Model) makesClient(n ast.Node) bool {
	decl, ok := n.(*ast.FuncDecl)
	if !ok || decl.Type.Results.NumFields() == 0 {
		return false
	}
	pkg, name := nameOf(m.info.TypeOf(decl.Type.Results.List[0].Type))
	return pkg == "net/http" && slices.Contains([]string{"Client", "Transport", "RoundTripper"}, name)
}

// incidental reports whether a route ends in a call that cannot be seen into, beside
// one that is seen to leave the process: it is a hook or a codec, more likely than a dependency.
func incidental(r *flow.Route, all []*flow.Route) bool {
	cycles := r.Within(nil)
	return r.Protocol == catalog.Opaque && r.Retries == 0 && len(cycles) > 0 && slices.ContainsFunc(all, func(q *flow.Route) bool {
		return q.Protocol != catalog.Opaque && slices.Contains(q.Within(nil), cycles[len(cycles)-1])
	})
}

func (c charter) place(s flow.Step) Location {
	return Location{ir.CodeID{Func: c.names[s.Code], Instr: s.Instr}, s.Node, s.Code.Name, ir.PackageOf(c.names[s.Code], s.Code), s.Module}
}

// beyond returns the function of this module that a route stops at, if it does.
func (c charter) beyond(r *flow.Route) Location {
	if r.Beyond == nil || r.Beyond.Module != c.pkg.Module || r.Retries != 0 {
		return Location{}
	}
	return Location{CodeID: ir.CodeID{Func: r.Beyond.Name, Instr: ir.Whole}, Package: r.Callee.Pkg, Module: r.Beyond.Module}
}

// path returns nil if there is no retry on the route, and none can lie beyond it.
func (c charter) path(r *flow.Route) *Path {
	p := &Path{Operation: r.Name, Limit: r.Timeout, Beyond: c.beyond(r)}
	if p.Beyond.Func == "" && r.Retries == 0 && !slices.ContainsFunc(r.Within(nil), func(cycle *flow.Cycle) bool { return c.retries(cycle, r.Op) }) {
		return nil
	}
	p.Call, p.Entry, p.Kind, p.Stages = newCall(r.Op), c.place(r.Start), c.EntryKind(r.Start.Node), c.stages(r)
	for _, call := range r.Calls {
		p.Calls = append(p.Calls, c.place(call))
	}
	for _, g := range r.Guards {
		p.Guards = append(p.Guards, Guard{g.Kind, g.Name, c.place(g.Step)})
	}
	markIdle(p.Stages)
	return p
}

func (m *Model) retries(c *flow.Cycle, op *flow.Op) bool {
	return !c.Detours(op) && m.classify(c, op).kind == retry
}

// markIdle finds the failure that is repeated most often, and events the stages that it passes by.
func markIdle(stages []Stage) {
	failures := []outcome.Set{outcome.Error, outcome.Dial}
	for n := range outcome.Failure.Numbers() {
		failures = append(failures, outcome.Of(n))
	}
	var worst outcome.Set
	most := 0.0
	for _, failure := range failures {
		product := 1.0
		for _, s := range stages {
			if s.repeats.Meets(failure) {
				product *= s.weight()
			}
		}
		if product > most {
			worst, most = failure, product
		}
	}
	for i, s := range stages {
		stages[i].Idle = (s.Kind == Retry || s.Kind == FanOut) && !s.repeats.Meets(worst)
	}
}
