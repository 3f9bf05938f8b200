package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A retry is a loop, a backward jump or a recursion as it is written.
type retry struct {
	*source.File
	statusFaults
	fixer Fixer
	site  *model.Site
	fn    *source.Func

	loop      ast.Stmt        // the for, range or labelled statement; nil for a recursion
	round     []ast.Stmt      // what one attempt runs
	span      analysis.Range  // of all that is repeated
	reentries []*ast.CallExpr // of a recursion
	entries   []*ast.CallExpr // the calls that make the attempts

	assigns  map[*types.Var][]ast.Node // the nodes of fn that write to each variable, in order
	counters map[*types.Var]paths.Value
	graph    *paths.Graph
	waits    []*wait
	// blind reports that failures and successes go round alike, so that each round counts as a failure.
	blind bool
}

// study returns the retry of a site, or nil if its paths cannot be followed.
func (f Fixer) study(file *source.File, s *model.Site) *retry { return f.studyTo(math.MaxInt, file, s) }

// studyTo follows no more than depth calls of each attempt, and takes the last by its results.
func (f Fixer) studyTo(depth int, file *source.File, s *model.Site) *retry {
	r := &retry{File: file, fixer: f, site: s, fn: file.Func(s.Node)}
	r.assigns = make(map[*types.Var][]ast.Node)
	for n := range ast.Preorder(r.fn.Body) {
		for _, v := range r.Assigned(n) {
			r.assigns[v] = append(r.assigns[v], n)
		}
	}
	stmts := r.locate()
	if len(r.round) == 0 {
		return nil
	}
	var attempts []paths.Attempt
	for _, a := range r.attempts() {
		if chain := chainOf(file, r.fn, a); chain != nil {
			attempts, r.entries = append(attempts, chain[:min(depth, len(chain))]), append(r.entries, chain[0])
		}
	}
	r.counters = r.findCounters()
	r.graph = paths.Walk(file, paths.Region{Stmts: stmts, Attempts: attempts, Loop: r.loop, Reentries: r.reentries, Counters: r.counters})
	if r.graph == nil || !r.graph.Any(r.failing) {
		return nil
	}
	r.waits = r.findWaits()
	r.blind = r.isBlind()
	return r
}

// locate finds the code of the retry, and returns the statements to walk.
func (r *retry) locate() []ast.Stmt {
	r.span = r.site.Node
	switch node := r.site.Node.(type) {
	case *ast.ForStmt:
		r.loop, r.round = node, node.Body.List
	case *ast.RangeStmt:
		r.loop, r.round = node, node.Body.List
	case *ast.LabeledStmt:
		list := source.List(r.Parent(node))
		if i := slices.Index(list, ast.Stmt(node)); i >= 0 {
			r.loop, r.round = node, append([]ast.Stmt{node.Stmt}, list[i+1:]...)
			r.span = source.Span(node.Pos(), list[len(list)-1].End())
			return list[i:]
		}
	case *ast.FuncDecl, *ast.FuncLit:
		for _, n := range r.site.Reentries {
			call, ok := n.(*ast.CallExpr)
			if !ok || !source.Within(call, node) {
				return nil
			}
			r.reentries = append(r.reentries, call)
		}
		r.round, r.span = r.fn.Body.List, r.fn.Body
		return r.round
	}
	if label := r.label(); label != nil {
		return []ast.Stmt{label}
	}
	return []ast.Stmt{r.loop}
}

// label returns the label of a for or range statement, or nil.
func (r *retry) label() *ast.LabeledStmt {
	if r.loop == nil {
		return nil
	}
	label, _ := r.Parent(r.loop).(*ast.LabeledStmt)
	return label
}

// start returns the statement before which state that outlives an attempt is declared.
func (r *retry) start() ast.Stmt { return r.Stmt(r.site.Node) }

// attempts returns the attempts of the site, with those of the closures that
// this file gives it if it is a helper, and notes their faults.
func (r *retry) attempts() []*model.Attempt {
	attempts := slices.Clone(r.site.Attempts)
	for _, a := range attempts {
		r.add(r.fixer, r.site, a, a)
	}
	for _, caller := range r.fixer.Model.Sites() {
		if r.fixer.helperOf(r.File, caller) != r.site {
			continue
		}
		for _, a := range caller.Attempts {
			if chain := fromEntry(a); chain != nil {
				call, through := *a.Call, *a
				through.Call, through.Entry = &call, r.site.Attempts[0].Entry
				call.Path = append([]*ast.CallExpr{through.Entry}, chain...)
				r.add(r.fixer, caller, a, &through)
				attempts = append(attempts, &through)
			}
		}
	}
	return attempts
}

// fromEntry returns the calls that lead from the entry of an attempt to its operation.
func fromEntry(a *model.Attempt) paths.Attempt {
	if i := slices.Index(a.Path, a.Entry); i >= 0 {
		return a.Path[i:]
	} else if a.Entry != nil {
		return paths.Attempt{a.Entry}
	}
	return nil
}

// chainOf returns the calls that lead from fn itself to the operation of an attempt, or nil.
func chainOf(file *source.File, fn *source.Func, a *model.Attempt) paths.Attempt {
	chain := fromEntry(a)
	if chain == nil || !source.Within(chain[0], fn.Node) {
		return nil
	}
	for holder := file.Func(chain[0]); holder.Node != fn.Node; holder = file.Func(chain[0]) {
		call, ok := file.Parent(holder.Node).(*ast.CallExpr)
		if !ok {
			return nil
		}
		chain = append(paths.Attempt{call}, chain...)
	}
	return chain
}

// wanted returns the parts that the retry lacks and the user wants.
func (r *retry) wanted() Parts {
	parts, s := r.parts()|r.wantedStrictly(), r.site
	wants := func(fault bool, check string) bool { return fault && r.fixer.Wants(s, check) }
	if wants(s.Unbounded() && s.Bound.Limit == model.Endless, "unboundedretry/endless") ||
		wants(s.Unbounded() && s.Bound.Limit == model.CancelOnly, "unboundedretry/cancel-only") {
		parts |= Cap
	}
	if wants(s.NoDelay(), "missingbackoff/no-delay") || wants(s.NoJitter(), "missingbackoff/no-jitter") ||
		wants(s.NoCeiling(), "missingbackoff/no-ceiling") {
		parts |= Backoff
	}
	return parts
}

// failing reports whether a step is on the way from a failure to another attempt.
func (r *retry) failing(s *paths.Step) bool {
	return s.Repeats && (s.Failed || r.blind && s.Entry != nil)
}

// polls reports whether some round that is no failure is followed by another.
func (r *retry) polls() bool {
	return r.graph.Any(func(s *paths.Step) bool { return s.Last && !r.failing(s) })
}

// isBlind decides whether to take every round for a failure: the code has no
// error to tell one by, or asks its caller, or is a supervisor with one wait for all.
func (r *retry) isBlind() bool {
	succeeds := func(s *paths.Step) bool { return s.Repeats && !s.Failed && s.Entry != nil }
	separates, holdsError := false, false
	for _, place := range r.graph.Places() {
		steps := r.graph.At(place)
		failures := paths.Only(steps, r.failing)
		separates = separates || len(failures) > 0 != slices.ContainsFunc(steps, succeeds)
		holdsError = holdsError || r.errorAt(place, paths.Only(failures, func(s *paths.Step) bool { return s.Outcome.Err })) != nil
	}
	if r.site.Supervisor {
		return !separates || slices.ContainsFunc(r.waits, func(w *wait) bool {
			return w.length != nil && slices.ContainsFunc(r.graph.At(w.place()), succeeds)
		})
	}
	asks := slices.ContainsFunc(r.entries, func(call *ast.CallExpr) bool {
		return r.Callee(call) == "" && slices.ContainsFunc(paths.Results(r.Info, call), func(t types.Type) bool { return source.Is(t, "bool") })
	})
	return !separates && (asks || !holdsError)
}

// errorAt returns a variable that holds an error on each of the steps, or nil. It prefers the attempt's own.
func (r *retry) errorAt(place paths.Place, steps []*paths.Step) *types.Var {
	for _, own := range []bool{true, false} {
		if v := r.graph.Holder(place, steps, func(v *types.Var, s *paths.Step) bool {
			return paths.IsError(v.Type()) && s.Of(v).NonNil() && (!own || !s.Outcome.Err || s.Of(v).Kind == paths.Cause)
		}); v != nil {
			return v
		}
	}
	return nil
}

// responseAt returns a variable that holds the response on each of the steps, or nil.
func (r *retry) responseAt(place paths.Place, steps []*paths.Step) *types.Var {
	return r.graph.Holder(place, steps, func(v *types.Var, s *paths.Step) bool { return s.Of(v).Kind == paths.Response })
}

// attemptsIn reports whether n makes an attempt.
func (r *retry) attemptsIn(n ast.Node) bool {
	return slices.ContainsFunc(r.entries, func(call *ast.CallExpr) bool { return source.Within(call, n) })
}

// inside reports whether obj is declared in the repeated code.
func (r *retry) inside(obj types.Object) bool {
	return r.span.Pos() <= obj.Pos() && obj.Pos() < r.span.End()
}

// writes returns the places in the repeated code that may change v.
func (r *retry) writes(v *types.Var) []ast.Node {
	return slices.DeleteFunc(slices.Clone(r.assigns[v]), func(n ast.Node) bool { return !source.Within(n, r.span) })
}

// usedAfter reports whether code that follows the loop names v.
func (r *retry) usedAfter(v *types.Var) bool {
	return slices.ContainsFunc(r.Uses(r.fn.Body, v), func(id *ast.Ident) bool { return id.Pos() > r.span.End() })
}

// variables returns the local variables that n names.
func (r *retry) variables(n ast.Node) (vars []*types.Var) {
	seen := make(map[*types.Var]bool)
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok {
			if v := r.Var(id); v != nil && !v.IsField() && v.Kind() != types.PackageVar && !seen[v] {
				vars, seen[v] = append(vars, v), true
			}
		}
	}
	return vars
}

// operands returns the operands of a chain of one operator, or just e.
func operands(e ast.Expr, op token.Token) []ast.Expr {
	if binary, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && binary.Op == op {
		return append(operands(binary.X, op), operands(binary.Y, op)...)
	}
	return []ast.Expr{e}
}

func before(stmt ast.Stmt) paths.Place { return paths.Place{At: paths.Before, Node: stmt} }
