package call

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A retry is the code that repeats one operation, as far as it is in the file being edited.
type retry struct {
	editor
	site    *model.Site
	attempt *model.Attempt

	// above holds the calls that lead to the retry, and path those that lead to
	// the operation from the last that is written in the retry.
	above, path []*ast.CallExpr

	// The rest is unset if the retry is written elsewhere.
	node    ast.Node       // the loop, label or function that each attempt runs
	closure bool           // node is a function that something else repeats
	region  analysis.Range // the code of one attempt
	start   ast.Stmt       // code before it runs once for all attempts; nil for recursion
}

// tryRetry returns the edits of the first plan that works on an attempt.
func (f Fixer) tryRetry(s *model.Site, a *model.Attempt, plans ...func(retry)) []analysis.TextEdit {
	for _, plan := range plans {
		if edits := f.try(s.Node, func(e editor) { plan(e.retry(s, a)) }); edits != nil {
			return edits
		}
	}
	return nil
}

func (e editor) retry(s *model.Site, a *model.Attempt) retry {
	r := retry{editor: e, site: s, attempt: a, above: a.Path}
	written := cmp.Or(s.Written, s.Node)
	switch _, isCall := written.(*ast.CallExpr); {
	case s.Form == model.Client:
		return r
	case !isCall && (a.Closure == nil || s.Form != model.Helper || source.Within(a.Closure, written)):
		return r.in(written)
	case a.Closure == nil || !e.Holds(a.Closure):
		return r
	}
	// The closure that is repeated may run others.
	closure := a.Closure
	for n := range e.Enclosing(a.Closure) {
		if _, ok := n.(*ast.FuncLit); ok && (source.Within(n, s.Node) || source.Within(n, written)) {
			closure = n
		}
	}
	r.closure = true
	return r.in(closure)
}

// whereWritten returns the retry as the file that it is written in sees it, if the fix may edit that.
func (r retry) whereWritten() retry {
	if r.site.Written != nil && r.attempt.Closure == nil {
		if e, ok := r.inFileOf(r.site.Written); ok {
			return e.retry(r.site, r.attempt)
		}
	}
	return r
}

// in returns the retry whose attempts run node.
func (r retry) in(node ast.Node) retry {
	if !r.Holds(node) {
		return r
	}
	var region analysis.Range = node
	switch node := node.(type) {
	case *ast.LabeledStmt:
		region = r.gotoSpan(node)
	case *ast.FuncLit:
		region = node.Body
	case *ast.FuncDecl:
		region = node.Body
	}
	for i, call := range r.attempt.Path {
		if region != nil && source.Within(call, region) {
			if r.node != node {
				r.above = r.attempt.Path[:i]
			}
			r.node, r.region, r.path = node, region, r.attempt.Path[i:]
		}
	}
	switch node := r.node.(type) {
	case ast.Stmt:
		r.start = r.Stmt(node)
	case *ast.FuncLit:
		r.start = r.startOfClosure(node)
	case *ast.FuncDecl:
		if r.closure {
			r.start = r.Stmt(r.site.Node)
		}
	}
	if r.start != nil && r.JumpsOver(r.start) {
		r.start = nil
	}
	return r
}

// startOfClosure returns the statement that makes a closure, if that serves just one run of the retry.
func (r retry) startOfClosure(closure *ast.FuncLit) ast.Stmt {
	stmt := r.Stmt(closure)
	leadsToRetry := func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		return ok && (n == r.site.Node || n == r.site.Written || slices.Contains(r.above, call))
	}
	if stmt == nil || slices.ContainsFunc(slices.Collect(source.All[ast.Node](stmt)), leadsToRetry) {
		return stmt
	}
	// It is stored in a variable, or in a struct that runs it.
	targets, _ := sides(stmt)
	if len(targets) != 1 || r.root(targets[0]) == nil || r.root(targets[0]).Kind() != types.LocalVar {
		return nil
	}
	runs := 0
	for _, use := range r.Uses(r.Syntax, r.root(targets[0])) {
		if source.Within(use, stmt) {
			continue
		}
		if _, field := r.Parent(use).(*ast.SelectorExpr); !field || callOn(r.File, use) != nil {
			runs++
		}
		for n := range r.Enclosing(use) {
			switch n.(type) {
			case *ast.ForStmt, *ast.RangeStmt, *ast.FuncLit:
				if !source.Within(stmt, n) {
					return nil
				}
			}
		}
	}
	if runs != 1 {
		return nil
	}
	return stmt
}

// recursiveCalls returns the calls with which a declared function begins its next attempt.
func (r retry) recursiveCalls() (calls []*ast.CallExpr) {
	decl, ok := r.node.(*ast.FuncDecl)
	if !ok || r.closure {
		return nil
	}
	for call := range source.All[*ast.CallExpr](decl.Body) {
		if name := source.CalleeName(call); name != nil && r.Info.Uses[name] != nil && r.Info.Uses[name].Pos() == decl.Name.Pos() {
			calls = append(calls, call)
		}
	}
	return calls
}

// walk follows the outcomes of an attempt through the function that makes it.
func (r retry) walk(attempt paths.Attempt) *paths.Graph {
	fn := r.Func(attempt[0])
	region := paths.Region{Stmts: fn.Body.List, Attempts: []paths.Attempt{attempt}, Reentries: r.recursiveCalls()}
	for _, node := range []ast.Node{r.site.Written, r.node} {
		if loop, ok := node.(ast.Stmt); ok && source.Within(loop, fn.Body) {
			region.Loop = loop
		}
	}
	return paths.Walk(r.File, region)
}

// outlives reports whether all attempts share v.
func (r retry) outlives(v *types.Var) bool {
	return v != nil && r.region != nil && !declaredIn(v, r.region) && !r.isParameterOfAttempt(v)
}

func (r retry) isParameterOfAttempt(v *types.Var) bool {
	return r.closure && declaredIn(v, r.node)
}

// rank returns how many other retries that write come before stmt in its function.
func (r retry) rank(stmt ast.Stmt) (rank int) {
	fn := r.Func(stmt)
	for _, s := range r.Model.SitesIn(fn.Body) {
		writes := slices.ContainsFunc(s.Attempts, func(a *model.Attempt) bool { return a.Resent || isWrite(a.Method) })
		if writes && s.Node.Pos() < stmt.Pos() {
			rank++
		}
	}
	return rank
}

func isWrite(method string) bool { return method == "POST" || method == "PATCH" }

// counter returns the variable of a loop that counts up by one, and its first value.
func (e editor) counter(loop ast.Node) (counter *types.Var, first int64) {
	var body *ast.BlockStmt
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		if basic, ok := e.Info.TypeOf(loop.X).Underlying().(*types.Basic); ok && basic.Info()&types.IsInteger != 0 && loop.Key != nil {
			counter, body = e.Var(loop.Key), loop.Body
		}
	case *ast.ForStmt:
		targets, values := sides(loop.Init)
		post, _ := loop.Post.(*ast.IncDecStmt)
		if len(values) == 0 || post == nil || post.Tok != token.INC || e.Var(post.X) != e.Var(targets[0]) {
			break
		}
		if n, ok := e.Int(values[0]); ok {
			counter, first, body = e.Var(post.X), n, loop.Body
		}
	}
	if counter == nil || e.assignedIn(counter, body) {
		return nil, 0
	}
	return counter, first
}
