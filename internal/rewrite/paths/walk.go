package paths

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// maxSteps limits the work of one walk.
const maxSteps = 20_000

// A Region is the code that one attempt runs.
type Region struct {
	Stmts    []ast.Stmt
	Attempts []Attempt
	// Loop is the for, range or labelled statement that begins another attempt, if any.
	Loop ast.Stmt
	// Reentries are the calls that begin another attempt.
	Reentries []*ast.CallExpr
	// Counters gives the first value of each variable that only counts up.
	Counters map[*types.Var]Value
	// ReturnRepeats makes each return after a failure lead to another attempt, as in a retried closure.
	ReturnRepeats bool
}

// Walk follows the outcomes of a region's attempts. It returns nil if there are too many paths.
func Walk(file *source.File, region Region) *Graph {
	w := (&walker{shared: &shared{
		File:     file,
		statuses: statusesFor(file, region.Stmts),
		known:    make(map[*ast.CallExpr][]ending),
		also:     make(map[ast.Expr][]ast.Expr),
	}}).fork(region)
	w.run(region.Stmts, State{vars: region.Counters})
	if w.steps > maxSteps {
		return nil
	}
	w.graph.classify()
	return w.graph
}

// A path is a state on its way from one place to the next.
type path struct {
	State
	from *Step
}

// shared is what the walks of a region and of the functions that it calls have in common.
type shared struct {
	*source.File
	statuses []int
	known    map[*ast.CallExpr][]ending
	also     map[ast.Expr][]ast.Expr // errors that a call may return in the place of another, or that another quotes
	steps    int
}

type walker struct {
	*shared
	Region

	graph   *Graph
	targets []*target
	gotos   map[types.Object][]path
	depth   int
}

// A target collects the paths that leave a loop, switch or select by break or continue.
type target struct {
	label             string
	loop              bool
	breaks, continues []path
}

func (w *walker) fork(region Region) *walker {
	inner := &walker{shared: w.shared, Region: region, gotos: make(map[types.Object][]path), depth: w.depth + 1}
	inner.graph = &Graph{walker: inner, steps: make(map[Place][]*Step)}
	return inner
}

func (w *walker) run(stmts []ast.Stmt, start State) {
	in := []path{{State: start}}
	for before := -1; before != w.steps && w.steps <= maxSteps; in = nil { // a backward goto needs another pass
		before = w.steps
		w.list(stmts, in)
	}
}

// visit records the paths that reach a place, and returns those that are new there.
func (w *walker) visit(place Place, in []path) []path {
	var out []path
	for _, p := range in {
		steps := w.graph.steps[place]
		i := slices.IndexFunc(steps, func(s *Step) bool { return s.State.equal(p.State) })
		if i < 0 {
			if w.steps++; w.steps > maxSteps {
				return nil
			}
			i, steps = len(steps), append(steps, &Step{State: p.State, Place: place})
			w.graph.add(place, steps)
			out = append(out, path{p.State, steps[i]})
		}
		if p.from != nil {
			p.from.next = append(p.from.next, steps[i])
			steps[i].previous = append(steps[i].previous, p.from)
		}
	}
	return out
}

func (w *walker) list(stmts []ast.Stmt, in []path) []path {
	for _, stmt := range stmts {
		in = w.stmt(stmt, "", w.visit(Place{Before, stmt}, in))
	}
	return in
}

// repeat records that the path ends in another attempt.
func (p path) repeat() {
	if p.from != nil {
		p.from.Last = true
	}
}

func (w *walker) block(block ast.Node, in []path) []path {
	return w.visit(Place{End, block}, w.list(source.List(block), in))
}

func (w *walker) stmt(stmt ast.Stmt, label string, in []path) []path {
	switch s := stmt.(type) {
	case nil:
		return in
	case *ast.LabeledStmt:
		obj := w.Info.Defs[s.Label]
		jumps := w.gotos[obj]
		delete(w.gotos, obj)
		in = append(in, w.visit(Place{jumped, s}, w.round(s, jumps))...)
		if w.OnlyJumpedTo(s) { // so that statements can go between the label and its own
			in = w.visit(Place{Before, s.Stmt}, in)
		}
		return w.stmt(s.Stmt, s.Label.Name, in)
	case *ast.BlockStmt:
		return w.block(s, in)
	case *ast.IfStmt:
		yes, no := w.branch(s.Cond, w.visit(Place{Test, s}, w.stmt(s.Init, "", in)))
		if s.Else == nil {
			return append(w.block(s.Body, yes), w.visit(Place{Else, s}, no)...)
		}
		return append(w.block(s.Body, yes), w.stmt(s.Else, "", no)...)
	case *ast.ForStmt:
		return w.repeatedly(s, label, w.stmt(s.Init, "", in))
	case *ast.RangeStmt:
		return w.repeatedly(s, label, in)
	case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		t := w.enter(label, false)
		out := w.clauses(s, in)
		w.targets = w.targets[:len(w.targets)-1]
		return append(out, t.breaks...)
	case *ast.BranchStmt:
		return w.jump(s, in)
	case *ast.ReturnStmt:
		for _, p := range w.visit(Place{returned, s}, w.attempt(s, in)) {
			if w.ReturnRepeats && p.Outcome.failure() {
				p.repeat()
			}
		}
		return nil
	}
	if w.Stops(stmt) {
		return nil
	}
	in = w.attempt(stmt, in)
	for i, p := range in {
		in[i].State = w.simple(stmt, p.State)
	}
	return in
}

func (w *walker) simple(stmt ast.Stmt, s State) State {
	s.Closed = s.Closed || w.closes(stmt, s)
	switch stmt := stmt.(type) {
	case *ast.AssignStmt:
		if stmt.Tok == token.ASSIGN || stmt.Tok == token.DEFINE {
			return w.assign(stmt.Lhs, stmt.Rhs, s)
		}
		return s.with(w.Var(stmt.Lhs[0]), Value{})
	case *ast.IncDecStmt:
		v := w.Var(stmt.X)
		if _, counts := w.Counters[v]; counts && s.Of(v).Kind != Unknown {
			// An inner loop must not count for ever.
			return s.with(v, Value{Kind: AtLeast, N: min(s.Of(v).N+1, w.Counters[v].N+2)})
		}
		return s.with(v, Value{})
	case *ast.DeclStmt:
		for spec := range source.All[*ast.ValueSpec](stmt) {
			var names []ast.Expr
			for _, name := range spec.Names {
				names = append(names, name)
			}
			s = w.assign(names, spec.Values, s)
		}
	}
	for _, v := range w.Escapes(stmt) {
		s = s.with(v, Value{})
	}
	return s
}

func (w *walker) enter(label string, loop bool) *target {
	t := &target{label: label, loop: loop}
	w.targets = append(w.targets, t)
	return t
}

// round marks the paths that go back to the start of the retry.
func (w *walker) round(to ast.Stmt, in []path) []path {
	for i := range in {
		in[i].Rounded = in[i].Rounded || to == w.Loop
	}
	return in
}

func (w *walker) repeatedly(loop ast.Stmt, label string, in []path) []path {
	t := w.enter(label, true)
	var out []path
	for first := true; first || len(in) > 0; first = false {
		var done []path
		switch loop := loop.(type) {
		case *ast.ForStmt:
			if loop.Cond != nil {
				in, done = w.branch(loop.Cond, in)
			}
			in = w.block(loop.Body, in)
			in = w.stmt(loop.Post, "", w.round(loop, append(in, t.continues...)))
		case *ast.RangeStmt:
			done = slices.Clone(in)
			in = w.block(loop.Body, in)
			in = w.round(loop, append(in, t.continues...))
			for i := range in {
				if loop.Key != nil {
					in[i].State = w.simple(&ast.IncDecStmt{X: loop.Key}, in[i].State)
				}
			}
		}
		out, t.continues = append(out, done...), nil
	}
	w.targets = w.targets[:len(w.targets)-1]
	return append(out, t.breaks...)
}

func (w *walker) jump(s *ast.BranchStmt, in []path) []path {
	switch s.Tok {
	case token.FALLTHROUGH:
		return in
	case token.GOTO:
		label := w.Info.Uses[s.Label]
		w.gotos[label] = append(w.gotos[label], in...)
		w.steps += len(in)
		return nil
	}
	for _, t := range slices.Backward(w.targets) {
		if s.Label != nil && s.Label.Name != t.label || s.Tok == token.CONTINUE && !t.loop {
			continue
		}
		if s.Tok == token.BREAK {
			t.breaks = append(t.breaks, in...)
		} else {
			t.continues = append(t.continues, in...)
		}
		break
	}
	return nil
}
