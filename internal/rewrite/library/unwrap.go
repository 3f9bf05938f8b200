package library

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// unwrap puts the operation in the place of the call that retries it, if that
// loses nothing but the library's settings:
//
//	backoff.Retry(func() error { return ping(ctx) }, policy)  =>  ping(ctx)
func (e editor) unwrap() {
	if e.call == nil || e.symbol(e.call) == "" {
		return
	}
	op, ok := e.use.Knobs[catalog.Operation].(*ast.FuncLit)
	if !ok || !slices.Contains(e.call.Args, ast.Expr(op)) || len(op.Body.List) == 0 || e.use.Retry.Trigger != catalog.AnyError {
		return
	}
	fn, body := e.Func(op), op.Body.List
	ret, single := body[0].(*ast.ReturnStmt)
	if fn.Signature.Params().Len() > 0 || !sameResults(fn.Signature, e.Info.TypeOf(e.call.Fun).(*types.Signature)) {
		return
	}
	for n := range ast.Preorder(op.Body) {
		if call, ok := n.(*ast.CallExpr); ok && e.is(call, dialects[e.use.Library].permanent, "RetryAfter") && e.symbol(call) != "" {
			return // its callers would get the mark
		}
	}
	outer, isTail := e.Parent(e.call).(*ast.ReturnStmt)
	switch {
	case single && len(ret.Results) == 1 && e.hasCall(ret.Results[0]) && types.Identical(e.Info.TypeOf(ret.Results[0]), e.Info.TypeOf(e.call)) &&
		e.LineStart(ret.Pos()) == e.LineStart(ret.End()) && len(e.Comments(op)) == 0:
		e.keepOnly(e.call, ret.Results[0])
	case isTail && len(outer.Results) == 1 && sameResults(fn.Signature, e.Func(outer).Signature) && e.canInline(fn, outer):
		whole := source.Span(e.Whole(body[0]).Pos(), e.Whole(body[len(body)-1]).End())
		e.keepOnly(outer, whole)
		e.Shift(source.Span(e.LineEnd(whole.Pos())+1, whole.End()), len(e.Indent(body[0].Pos()))-len(e.Indent(outer.Pos())))
	}
}

// keepOnly deletes all of n but what is kept.
func (e editor) keepOnly(n ast.Node, kept analysis.Range) {
	before, after := source.Span(n.Pos(), kept.Pos()), source.Span(kept.End(), n.End())
	orphans := slices.ContainsFunc(e.call.Args, func(arg ast.Expr) bool {
		op := e.use.Knobs[catalog.Operation]
		return arg != op && !e.expendable(arg, op)
	})
	if orphans || e.use.Knobs[catalog.Notify] != nil || !e.expendable(e.call.Fun) || len(e.Comments(before))+len(e.Comments(after)) > 0 {
		e.Abandon()
	}
	e.Replace(before, "")
	e.Replace(after, "")
}

// canInline reports whether the statements of fn mean the same in the place of a return statement.
func (e editor) canInline(fn *source.Func, ret *ast.ReturnStmt) bool {
	around := e.Pass.Pkg.Scope().Innermost(ret.Pos())
	clashes := slices.ContainsFunc(e.Info.Scopes[fn.Type].Names(), func(name string) bool { return around.Lookup(name) != nil })
	named := len(fn.Type.Results.List[0].Names) > 0
	return !clashes && !named && e.LineStart(fn.Body.Lbrace) != e.LineStart(fn.Body.List[0].Pos()) && e.Stmt(ret) == ast.Stmt(ret)
}

func sameResults(a, b *types.Signature) bool { return types.Identical(a.Results(), b.Results()) }
