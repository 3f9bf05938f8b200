package model

import (
	"go/ast"
	"maps"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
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
	Limit       time.Duration
	LimitSource Source
	// Beyond is the function that the last call runs, if it was not followed.
	Beyond Location

	// Host is "" if it is not known, and URLPath has a zero byte for each part that is not.
	Host, URLPath string
	// Publishes is the topic that it sends a message to, and Consumes are those whose messages it runs for.
	Publishes *catalog.Topic
	Consumes  []catalog.Topic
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
	return slices.ContainsFunc(p.Stages, func(s Stage) bool { return s.Kind.Retries() })
}

func (p *Path) innermostRetry() *flow.Scope {
	for _, s := range slices.Backward(p.Stages) {
		if s.Kind.Retries() {
			return s.scope
		}
	}
	return nil
}

// Paths returns the ways through a retry from the declaration that holds n, and from the
// literals in it. A way that could not be followed to its end is among them: see Retried.
func (m *Model) Paths(n ast.Node) []*Path {
	m.once.Do(m.build)
	fn := m.holder(n)
	if fn == nil {
		return nil
	}
	if m.paths == nil {
		m.paths = make(map[*ir.Symbol]*FuncPaths)
	}
	if m.paths[fn.Symbol] == nil {
		m.paths[fn.Symbol] = pathFinder{Model: m}.find(fn.Root, m.program.Trace(fn.Root))
	}
	return m.paths[fn.Symbol].Paths
}

// FuncPaths holds the paths of one declaration, and of the handlers that it wires.
type FuncPaths struct {
	ir.Root
	Paths []*Path
	// Calls holds the functions that it was seen to run, each with the entry that led there.
	Calls [][2]string
	// Consumes holds the topics whose messages it has passed to each function.
	Consumes map[string][]catalog.Topic
	// Quiet reports that it was followed, and sends nothing after all, unless one of the functions in Unless does.
	Quiet, TooLarge bool
	Unless          []string
}

// AllPaths returns the paths of each declaration that may reach an operation, other than in tests. Flags and
// variables count at their defaults, or at the given values, of which it returns the names that were read. A path with no retry is among
// them if it may begin or end in another service, which may have one.
func (m *Model) AllPaths(values map[string]string) (all []*FuncPaths, taken []string) {
	if m.pkg == nil {
		return nil, nil
	}
	m.examineAll()
	// A program of their own is dropped after each.
	own := &Model{pkg: m.pkg, info: m.info, program: flow.NewProgram(m.pkg).ForMap(values)}
	finder := pathFinder{
		Model: own, sieve: m.newSieve(),
		counted: make(map[ir.CodeID][]count), samples: make(map[loopCall]loopSample),
	}
	for _, root := range m.pkg.Roots() {
		if !root.Test {
			own.classifications = make(map[injectionKey]*classification)
			found := finder.find(root, own.program.Trace(root))
			if all = append(all, found); root.Wires {
				finder.addWired(found)
			}
		}
	}
	return all, own.program.Taken()
}

// addWired adds the paths of the handlers and methods that a function builds, and leaves to others to call.
func (c pathFinder) addWired(found *FuncPaths) {
	type branch struct {
		entry string
		call  ir.CodeID
	}
	branchOf := func(p *Path) branch { return branch{p.Entry.Func, p.Calls[0].CodeID} }
	traced, cut, replaced := make(map[string]bool), make(map[branch]bool), make(map[branch]bool)
	traced[found.Symbol.Name] = !found.TooLarge
	for _, p := range found.Paths {
		traced[p.Entry.Func] = true
		if p.Beyond.Func != "" {
			cut[branchOf(p)] = true
		}
	}
	var paths []*Path
	for run := range c.program.DefaultRuns(found.Root) {
		if len(run.Ops) == 0 || run.Entry() == found.Symbol.Func() && !found.TooLarge && len(cut) == 0 {
			continue
		}
		c.classifications = make(map[injectionKey]*classification)
		wired := c.find(found.Root, run.Trace())
		found.Calls = append(found.Calls, wired.Calls...)
		for handler, topics := range wired.Consumes {
			found.Consumes[handler] = append(found.Consumes[handler], topics...)
		}
		// A run of one call lacks the loops around it, so it stands in only for a trace that was cut short.
		for _, p := range wired.Paths {
			if b := branchOf(p); !traced[b.entry] || cut[b] {
				paths, replaced[b] = append(paths, p), true
			}
		}
	}
	found.Paths = append(slices.DeleteFunc(found.Paths, func(p *Path) bool { return replaced[branchOf(p)] }), paths...)
}

// CodeNodes returns the syntax of the package's functions, loops and calls that a path may hold.
func (m *Model) CodeNodes() map[ir.CodeID]ast.Node {
	if m.pkg == nil {
		return nil
	}
	return m.pkg.CodeNodes()
}

// A pathFinder turns a trace into paths.
type pathFinder struct {
	*Model
	sieve     *sieve            // nil unless it is for the map
	uncounted map[ir.CodeID]int // costly paths in a row of one trace, by their retry; nil unless it is for the map
	counted   map[ir.CodeID][]count
	samples   map[loopCall]loopSample
	names     map[*ir.Func]string
}

func (c pathFinder) forMap() bool { return c.sieve != nil }

func (c pathFinder) find(root ir.Root, trace *flow.Trace) *FuncPaths {
	if c.names = c.pkg.Names(); c.forMap() {
		c.uncounted = make(map[ir.CodeID]int)
	}
	found := &FuncPaths{Root: root, TooLarge: trace.TooLarge, Quiet: !trace.TooLarge, Consumes: make(map[string][]catalog.Topic)}
	for _, r := range trace.Routes {
		switch beyond := c.beyond(r); {
		case r.Start.Node != root.Node, r.Protocol == catalog.Opaque && r.Retries == 0 && c.makesClient(root.Node):
		case beyond.Func != "":
			found.Unless = append(found.Unless, beyond.Func)
		default:
			found.Quiet = false
		}
	}
	for call := range maps.Keys(trace.Entered) {
		found.Calls = append(found.Calls, [2]string{c.names[call[0]], c.names[call[1]]})
	}
	slices.SortFunc(found.Calls, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	for _, s := range trace.Subscriptions {
		if name := c.names[s.Handler]; name != "" {
			found.Consumes[name] = append(found.Consumes[name], s.Topics...)
		}
	}

	var routes []*flow.Route
	paths := make(map[*flow.Route]*Path)
	for _, r := range trace.Routes {
		if !slices.ContainsFunc(routes, func(q *flow.Route) bool { return q.Same(r.Op) }) && !incidental(r, trace.Routes) {
			routes, paths[r] = append(routes, r), c.path(r, found)
		}
	}
	for _, r := range routes {
		if r.Protocol == catalog.Opaque && r.Beyond == nil && paths[r] != nil && slices.ContainsFunc(routes, func(q *flow.Route) bool {
			return q.Protocol != catalog.Opaque && slices.Contains(q.Scopes, paths[r].innermostRetry())
		}) {
			delete(paths, r) // as for incidental, when loops of its own lie between
		}
	}
	if c.forMap() {
		c.addUp(routes, paths)
	}
	for _, r := range routes {
		if paths[r] != nil {
			found.Paths = append(found.Paths, paths[r])
			for i := range paths[r].Stages { // which would keep the whole run alive
				paths[r].Stages[i].scope, paths[r].Stages[i].deadline = nil, flow.StackPos{}
			}
		}
	}
	return found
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

func (c pathFinder) place(s flow.Step) Location {
	return Location{ir.CodeID{Func: c.names[s.Code], Instr: s.Instr}, s.Node, s.Code.Name, ir.PackageOf(c.names[s.Code], s.Code), s.Module}
}

// beyond returns the function that a route stops at, if it does. Only the map, which
// joins packages, goes on into other modules.
func (c pathFinder) beyond(r *flow.Route) Location {
	if r.Beyond == nil || r.Beyond.Module != c.pkg.Module && !c.forMap() || retriesInside(r) {
		return Location{}
	}
	return Location{CodeID: ir.CodeID{Func: r.Beyond.Name, Instr: ir.Whole}, Package: r.Callee.Pkg, Module: r.Beyond.Module}
}

// path returns nil if there is no retry on the route, and none can lie beyond or before it.
func (c pathFinder) path(r *flow.Route, of *FuncPaths) *Path {
	p := &Path{
		Operation: r.Name, Limit: r.Timeout, Beyond: c.beyond(r), Entry: c.place(r.Start), Kind: c.EntryKind(r.Start.Node),
		Publishes: r.Publishes, Consumes: r.Consumes, LimitSource: newSource(r.TimeoutSource),
	}
	p.Host, p.URLPath = splitAddress(r)
	retried := retriesInside(r) || slices.ContainsFunc(r.Within(nil), func(cycle *flow.Cycle) bool { return c.retries(cycle, r.Op) })
	callsService := r.Protocol == catalog.HTTP || r.Protocol == catalog.GRPC || r.Publishes != nil
	// What kind of function another package has wired is for that package to say.
	isCalled := p.Kind.Serves() || p.Kind == Consumer || r.Consumes != nil || of.Consumes[p.Entry.Func] != nil || r.Start.Node == nil
	crosses := c.forMap() && (callsService || isCalled && r.Protocol != catalog.Opaque)
	if !retried && !crosses && p.Beyond.Func == "" {
		return nil
	}
	p.Call, p.Stages = newCall(r.Op), c.stages(r)
	// A path has its own entry, so a context that was handed down from there is still known.
	if c.forMap() && r.Undated {
		p.Context = Background
	} else if c.forMap() {
		p.Context = r.Context
	}
	for _, call := range r.Calls {
		p.Calls = append(p.Calls, c.place(call))
	}
	for _, g := range r.Guards {
		p.Guards = append(p.Guards, Guard{g.Kind, g.Name, c.place(g.Step)})
	}
	return p
}

func (m *Model) retries(c *flow.Cycle, op *flow.Op) bool {
	return !c.Detours(op) && m.classify(c, op).kind == retry
}

func (c pathFinder) retries(cycle *flow.Cycle, op *flow.Op) bool {
	return c.mayRetry(cycle) && c.Model.retries(cycle, op)
}

// mayRetry spares the map an injection for each of the many operations beneath a loop that is no retry.
func (c pathFinder) mayRetry(cycle *flow.Cycle) bool {
	return !c.forMap() || cycle.Consumer != nil || c.sieve.mayRetry(cycle)
}
