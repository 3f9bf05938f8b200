package model

import (
	"cmp"
	"go/ast"
	"go/token"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/reason"
)

// A fault that shows when a function runs as it is wired is that function's to
// report, unless some function on the way has it by itself, wired or not.

// A wirer finds the faults that the wiring of one package completes.
type wirer struct {
	*sieve
	asWired *flow.Program
	// plain and built hold the faults that a function shows by itself, and with what it builds.
	plain, built map[*ir.Symbol]map[faultKey]bool
}

func (m *Model) newWirer() *wirer {
	w := &wirer{
		sieve: m.newSieve(), asWired: m.program.AsWired(nil),
		plain: make(map[*ir.Symbol]map[faultKey]bool), built: make(map[*ir.Symbol]map[faultKey]bool),
	}
	w.asWired.Sift(w.mayRetry)
	return w
}

// packageWiringSteps bounds the wiring of all the functions of a package together.
const packageWiringSteps = 8_000_000

// wire finds the faults that only the wiring shows.
func (m *Model) wire() {
	// Much code, such as a compiler, wires interfaces that never lead to a network or a retry.
	if len(m.sites) == 0 && !m.pkg.Holds(ir.Sends|ir.Waits) {
		return
	}
	w := m.newWirer()
	entered, steps := make(map[string]bool), 0
	for _, fn := range m.wiringRoots() {
		// The callers of a private function know more than it does.
		if entered[fn.Name] && m.isPrivate(fn) {
			continue
		}
		if steps > packageWiringSteps {
			m.unwired = append(m.unwired, Incomplete{fn.Node, reason.New(reason.WorkLimit, nil, "the package's limit on work was reached before it and the functions that wire after it")})
			break
		}
		found, _ := remember(m, fn, "wiring", worthCaching, func() assembly { return w.assemble(fn.Root) })
		steps += found.steps
		for _, name := range found.entered {
			entered[name] = true
		}
		for _, d := range found.wired {
			m.merge(d)
		}
		if found.cutShort != nil {
			m.unwired = append(m.unwired, Incomplete{fn.Node, found.cutShort})
		}
	}
	slices.SortStableFunc(m.wired, func(a, b *Wired) int { return cmp.Compare(a.At.Pos(), b.At.Pos()) })
}

// An assembly is what one function that wires answers for. It depends on no other function's.
type assembly struct {
	wired    []*Wired
	entered  []string // the functions of the package that it ran, and that wire too
	cutShort *reason.Reason
	steps    int // which count against the limit even if it comes from the cache
}

func (w *wirer) assemble(root ir.Root) (found assembly) {
	defer func(before int) {
		found.steps = w.asWired.Steps - before
		w.program.Steps += found.steps
	}(w.asWired.Steps)
	entered := make(map[*ir.Func]bool)
	for run, faults := range w.faults(root) {
		maps.Copy(entered, run.Entered)
		for _, f := range faults {
			if d := w.own(root, f); d != nil {
				found.wired = append(found.wired, d)
			}
		}
		found.cutShort = cmp.Or(found.cutShort, wiringCutShort(run))
	}
	for _, fn := range w.functions {
		if fn.Wires && entered[fn.Code] {
			found.entered = append(found.entered, fn.Name)
		}
	}
	return found
}

// wiringRoots returns the functions that wire, each before those that it calls.
func (m *Model) wiringRoots() []*function {
	byName := make(map[string]*function)
	for i := range m.functions {
		byName[m.functions[i].Name] = &m.functions[i]
	}
	var roots []*function
	var visit func(fn *function)
	visit = func(fn *function) {
		if fn == nil || byName[fn.Name] == nil {
			return
		}
		delete(byName, fn.Name)
		for _, name := range fn.Refs {
			visit(byName[name])
		}
		if fn.Wires {
			roots = append(roots, fn)
		}
	}
	for i := range slices.Backward(m.functions) {
		visit(&m.functions[i])
	}
	slices.Reverse(roots)
	return roots
}

func (m *Model) isPrivate(fn *function) bool {
	decl, ok := fn.Node.(*ast.FuncDecl)
	return ok && (!decl.Name.IsExported() || m.info.Defs[decl.Name].Pkg().Name() == "main")
}

// wiringCutShort returns why a run may not tell everything, or nil.
func wiringCutShort(run *flow.Run) *reason.Reason {
	switch {
	case run.Cutoff == reason.SummaryLimit:
		return reason.New(run.Cutoff, nil, "what it builds has more code than a package can pass on to its importers")
	case run.Cutoff == reason.DepthLimit:
		return reason.New(run.Cutoff, nil, "what it builds is reached through too long a chain of calls")
	case run.Cutoff != "", run.TooLarge():
		return reason.New(reason.WorkLimit, nil, "the limit on work was reached before all that it builds had been run")
	}
	return nil
}

// judge returns a model that shares nothing of its runs with any other.
func (m *Model) judge(program *flow.Program) *Model {
	return &Model{
		pkg: m.pkg, info: m.info, program: program,
		classifications: make(map[injectionKey]*classification), endsOnSuccess: make(map[retriedCall]bool),
	}
}

// faults yields each run of a function as it is wired, with the faults that it shows.
func (w *wirer) faults(root ir.Root) iter.Seq2[*flow.Run, []*fault] {
	return func(yield func(*flow.Run, []*fault) bool) {
		j, ways := w.judge(w.asWired), make(map[uint64]bool)
		for run := range w.asWired.Runs(root) {
			clear(j.classifications)
			var faults []*fault
			for op, retries := range j.retriesOf(run.Exploration, ways) {
				faults = append(faults, j.faultsOf(run.Exploration, op, retries, true)...)
			}
			if run.Rest(); !yield(run, faults) {
				return
			}
		}
	}
}

// showsPlainly reports whether the analysis of a function by itself finds a fault.
func (w *wirer) showsPlainly(s *ir.Symbol, key faultKey) bool {
	if w.plain[s] == nil {
		j := w.judge(w.atHome)
		w.plain[s] = make(map[faultKey]bool)
		e := j.explore(w.rootOf(s))
		for op, retries := range j.retriesOf(e, nil) {
			for _, f := range j.faultsOf(e, op, retries, false) {
				w.plain[s][f.key] = true
			}
		}
	}
	return w.plain[s][key]
}

// showsAsBuilt reports whether a function has a fault with what it builds, whatever it is given.
func (w *wirer) showsAsBuilt(s *ir.Symbol, key faultKey) bool {
	if w.built[s] == nil {
		w.built[s] = make(map[faultKey]bool)
		for _, faults := range w.faults(w.rootOf(s)) {
			for _, f := range faults {
				w.built[s][f.key] = true
			}
		}
	}
	return w.built[s][key]
}

// involved returns the functions that lead to the operation or bring its parts, the deepest first.
func (w *wirer) involved(f *fault) []*ir.Symbol {
	steps := f.op.Last.Callers()
	for _, part := range f.parts {
		for _, place := range append(part.Passed(), part.Made()) {
			steps = append(steps, place.Callers()...)
		}
	}
	slices.SortStableFunc(steps, func(a, b flow.Step) int { return b.Depth() - a.Depth() })
	var symbols []*ir.Symbol
	for _, step := range steps {
		if s := w.symbolOf(step.Code); s != nil && !slices.Contains(symbols, s) {
			symbols = append(symbols, s)
		}
	}
	return symbols
}

// own describes a fault that a function shows as it is wired. It returns nil if that is for another to report.
func (w *wirer) own(root ir.Root, f *fault) *Wired {
	if f.outer != nil && f.outer.reported {
		f.reported = true
		return nil
	}
	involved := w.involved(f)
	if slices.ContainsFunc(involved, func(s *ir.Symbol) bool { return !s.OnlyWired && w.showsPlainly(s, f.key) }) {
		return nil
	}
	f.reported = true
	owner := root.Symbol
	if i := slices.IndexFunc(involved, func(s *ir.Symbol) bool { return s != root.Symbol && s.Wires && w.showsAsBuilt(s, f.key) }); i >= 0 {
		owner = involved[i]
	}
	if at := f.place(owner.Func()); at != nil {
		d := w.describe(f, at)
		d.client = f.op.Client.In(owner.Func())
		return d
	}
	return nil
}

// place returns the expression of a function that completes the fault. It is nil in another package.
func (f *fault) place(fn *ir.Func) ast.Expr {
	for _, part := range f.parts {
		if at := passedIn(part, fn); at != nil {
			return at
		}
	}
	// Otherwise it is the call that builds the part, or the one that uses it.
	for _, part := range f.parts {
		for _, place := range append(part.Passed(), part.Made()) {
			if at := place.In(fn); at != nil {
				return at
			}
		}
	}
	return f.op.At.In(fn)
}

// passedIn returns the last expression with which a function passes a part on, or nil.
func passedIn(part flow.Part, fn *ir.Func) ast.Expr {
	for _, place := range part.Passed() {
		if place.Callers()[0].Code == fn {
			return place.Expr()
		}
	}
	return nil
}

// passed returns the expression that first passes a figure on, or nil.
func passed(figure flow.Part) ast.Expr {
	if places := figure.Passed(); len(places) > 0 {
		return places[len(places)-1].Expr()
	}
	return nil
}

// defaultOf names the default that gives a figure, or returns "".
func defaultOf(figure flow.Part) string {
	if source := figure.Source(); source != nil && source.Value != "" {
		return source.String()
	}
	return ""
}

func (w *wirer) describe(f *fault, at ast.Expr) *Wired {
	d := &Wired{Kind: f.key.kind, At: at, Call: newCall(f.op), Sender: w.declaration(f.op.At)}
	// The call itself is out of the reader's sight, so it goes by the function that makes it.
	sender := f.op.At
	if f.op.MethodAt.Known() && d.Kind == Unkeyed {
		sender, d.Sender = f.op.MethodAt, w.declaration(f.op.MethodAt)
	}
	if d.Call.Name = sender.Func(); sender.Own() || f.retry != nil && f.retry.cycle.At.Func() == sender.Func() && d.Kind != NoTimeout {
		d.Call.Name = f.op.Name
	}
	if f.op.Undated && d.Kind == NoTimeout && f.retry == nil {
		d.Call.Context = Background
	}
	if f.figure != nil {
		d.Default, d.Figure = defaultOf(*f.figure), passed(*f.figure)
	}
	if f.retry == nil {
		return d
	}
	c := f.retry.cycle
	attempt := *f.attempt
	attempt.Call, attempt.Entry = d.Call, nil
	d.Site = &Site{
		Name: c.Name, Transport: c.Transport.Known(), OwnsSchedule: true, OwnsAttempts: true, Library: libraryUse(c.Use),
		Supervisor: f.retry.kind == supervisor, Attempts: []*Attempt{&attempt},
	}
	runs := []*classification{f.retry}
	d.Site.restOn(w.Model, runs)
	d.Site.place(c)
	d.Site.Node, d.Site.Reentries, d.Attempt = at, nil, &attempt
	d.Site.Bound, d.Site.Delay = bound(f.judge.paced(runs)), delay(f.judge.paced(runs))
	d.Layers = []WiredLayer{w.layerOf(f.judge, c, f.op, at)}
	if d.Kind != Layered {
		return d
	}
	for _, inner := range f.op.Within(c) {
		if layer := w.layerOf(f.judge, inner, f.op, at); layer.Repeats.Meets(f.retry.Repeats) {
			d.Layers = append(d.Layers, layer)
		}
	}
	if f.op.Retries > 0 {
		d.Layers = append(d.Layers, WiredLayer{Layer: declaredLayer(f.op), Func: d.Sender, Pos: w.position(f.op.At, at)})
	}
	return d
}

func (w *wirer) layerOf(judge *Model, c *flow.Cycle, op *flow.Op, at ast.Expr) WiredLayer {
	holder := c.At
	if _, handed := c.Supplier(op); handed.Known() {
		holder = handed
	}
	if c.Form == flow.Client && c.Use.Made.Known() {
		holder = c.Use.Made
	}
	layer := WiredLayer{Layer: judge.layer(c, op), Func: w.declaration(holder), Pos: w.position(holder, at)}
	if layer.Name == "" {
		layer.Name = c.Name
	}
	if figure, ok := c.Cap(layer.Attempts); ok && layer.Attempts > 0 {
		layer.Default, layer.Count = defaultOf(figure), passed(figure)
	}
	return layer
}

// declaration names the function that holds a place.
func (w *wirer) declaration(p flow.StackPos) Declaration {
	code := p.Callers()[0].Code
	s := w.symbolOf(code)
	if s == nil {
		return Declaration{}
	}
	_, name, _ := strings.Cut(code.Name, ".")
	return Declaration{ir.PackageOf(s.Name, code), name}
}

// merge adds a fault, as one with any that has the same cause.
func (m *Model) merge(d *Wired) {
	i := slices.IndexFunc(m.wired, func(e *Wired) bool {
		sameClient := d.Kind == NoTimeout && d.client != nil && d.client == e.client
		otherWrite := d.Kind == Unkeyed && d.Sender != e.Sender // a baseline counts each
		return d.Kind == e.Kind && (d.At == e.At || sameClient) && !otherWrite
	})
	if i < 0 {
		m.wired = append(m.wired, d)
		return
	}
	kept, other := m.wired[i], d
	if d.weight() > kept.weight() || d.weight() == kept.weight() && d.At.Pos() < kept.At.Pos() {
		kept, other = d, kept
	}
	for _, at := range append(other.Also, other.At) {
		if at != kept.At && !slices.Contains(kept.Also, at) {
			kept.Also = append(kept.Also, at)
		}
	}
	m.wired[i] = kept
}

// weight ranks the faults of one cause by how much they do, or how plainly.
func (d *Wired) weight() int {
	switch {
	case d.Kind == NoTimeout && d.Call.Hangs():
		return 1
	case d.Kind == Unkeyed: // any header may be a key in the settings
		return -len(d.Attempt.Keys)
	case d.Kind != Layered:
		return 0
	}
	requests := 1
	for _, layer := range d.Layers {
		requests *= max(layer.Attempts, 2)
	}
	return requests
}

// position returns that of a place, or else of the nearest function that this package can see.
func (w *wirer) position(p flow.StackPos, otherwise ast.Node) token.Pos {
	if p.Node != nil {
		return p.Node.Pos()
	}
	for _, step := range p.Callers() {
		d := w.declaration(step.StackPos)
		if pos := w.pkg.Locate(d.Package, d.Name); pos.IsValid() {
			return pos
		}
	}
	return otherwise.Pos()
}
