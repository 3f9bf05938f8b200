package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// replaceKey puts a random key in the place of one that cannot be made ahead of the retry.
func (r retry) replaceKey(key model.Key) {
	value, chain := r.headerValue(key.Name)
	if value == nil {
		return
	}
	name, shared := r.thread(r.declareKey(nil), `""`, chain, value)
	r.Replace(value, name)
	if shared {
		r.Abandon() // other callers still need the author's key
	}
	if recipe := r.recipe(value); r.isOnlyFor(recipe, value) {
		for _, stmt := range recipe {
			r.Cut(stmt)
		}
	} else if slices.ContainsFunc(r.variables(value), func(v *types.Var) bool {
		return v.Kind() == types.LocalVar && len(r.Uses(r.Syntax, v)) == len(r.Uses(value, v))
	}) {
		r.Abandon() // it would be left unused
	}
}

// headerValue returns the value that the way to the operation gives a header, and the calls that lead there.
func (r retry) headerValue(header string) (value ast.Expr, chain []*ast.CallExpr) {
	for i, step := range r.path {
		if !r.Holds(step) {
			break
		}
		for call := range source.All[*ast.CallExpr](r.Func(step).Body) {
			sets := r.Callee(call) == "(net/http.Header).Set" || r.Callee(call) == "(net/http.Header).Add"
			if sets && len(call.Args) == 2 && r.String(call.Args[0]) == header && (i > 0 || source.Within(call, r.region)) {
				value, chain = call.Args[1], r.path[:i]
			}
		}
	}
	return value, chain
}

// isOnlyFor reports whether some statements make nothing but a value, so that they can go with it.
func (r retry) isOnlyFor(stmts []ast.Stmt, value ast.Expr) bool {
	goes := func(n analysis.Range) bool {
		return source.Within(n, value) || slices.ContainsFunc(stmts, func(s ast.Stmt) bool { return source.Within(n, s) })
	}
	for _, n := range append(asNodes(stmts), value) {
		for _, v := range r.variables(n) {
			kept := slices.DeleteFunc(r.Uses(r.Syntax, v), func(use *ast.Ident) bool { return goes(use) })
			switch own := goes(source.Span(v.Pos(), v.Pos())); {
			case !own && n != value, !own && len(kept) == 0 && v.Kind() == types.LocalVar:
				return false
			case own && len(kept) > 0 && !r.redeclares(kept[0], v):
				return false
			}
		}
	}
	return !slices.ContainsFunc(stmts, func(s ast.Stmt) bool { return len(r.Comments(r.Whole(s))) > 0 })
}

// redeclares reports whether a use of v would declare it, and another would read it, if nothing had declared it before.
func (e editor) redeclares(use *ast.Ident, v *types.Var) bool {
	assign, ok := e.Parent(use).(*ast.AssignStmt)
	return ok && assign.Tok == token.DEFINE && use.Pos() < assign.TokPos &&
		slices.ContainsFunc(e.Uses(e.Syntax, v), func(later *ast.Ident) bool { return later.Pos() > assign.End() && !e.isAssigned(later) })
}
