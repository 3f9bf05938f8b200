package call

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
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

	// unsplit bars a plan from moving the body of a function that has other callers.
	unsplit bool

	// The rest is unset if the retry is written elsewhere.
	node    ast.Node       // the loop, label or function that each attempt runs
	closure bool           // node is a function that something else repeats
	region  analysis.Range // the code of one attempt
	start   ast.Stmt       // code before it runs once for all attempts; nil for a declared function
}

// tryRetry is [Fixer.try] for plans that work on an attempt.
func (f Fixer) tryRetry(fix change.Fix, s *model.Site, a *model.Attempt, lacking string, plans ...func(retry)) (*change.Fix, *reason.Reason) {
	var adapted []func(editor)
	for _, plan := range plans {
		adapted = append(adapted, func(e editor) { plan(e.retry(s, a)) })
	}
	return f.try(fix, s.Node, lacking, adapted...)
}

func (e editor) retry(s *model.Site, a *model.Attempt) retry {
	r := retry{editor: e, site: s, attempt: a, above: a.Path}
	written := cmp.Or(s.Written, s.Node)
	switch _, isCall := written.(*ast.CallExpr); {
	case s.Form == model.Client, s.Form == model.Requeue:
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

// recursion returns the declared function that calls itself for its next attempt, or nil.
func (r retry) recursion() *ast.FuncDecl {
	if decl, ok := r.node.(*ast.FuncDecl); ok && !r.closure {
		return decl
	}
	return nil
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
