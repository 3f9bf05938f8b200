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
	op := e.use.Options[catalog.Operation]
	if !slices.Contains(e.call.Args, op) || e.use.Retry.Trigger != catalog.AnyError {
		return
	}
	signature := e.Info.TypeOf(op).Underlying().(*types.Signature)
	if signature.Params().Len() > 0 || !sameResults(signature, e.Info.TypeOf(e.call.Fun).Underlying().(*types.Signature)) {
		return
	}
	lit, _ := op.(*ast.FuncLit)
	e.unmark(op)
	if lit == nil || !e.inline(e.Func(lit)) {
		e.keepOnly(e.call, op, "()")
		if lit != nil {
			e.Shift(source.Span(e.LineEnd(lit.Pos())+1, lit.End()), len(e.Indent(lit.Pos()))-len(e.Indent(e.call.Pos())))
		}
	}
}

// unmark takes the library's marks off the errors of an operation, since nothing else now will.
func (e editor) unmark(op ast.Expr) {
	var scope []ast.Node
	if fn := e.body(op); fn != nil {
		scope = append(scope, fn.Node)
	} else { // it may be any function
		for _, file := range e.Pass.Files {
			scope = append(scope, file)
		}
	}
	for _, root := range scope {
		for n := range ast.Preorder(root) {
			call, ok := n.(*ast.CallExpr)
			if !ok || e.CalleePackage(call) != e.use.Paths[0] || !e.is(call, "Permanent", "Unrecoverable", "RetryAfter") {
				continue
			}
			if _, isFile := root.(*ast.File); isFile || e.is(call, "RetryAfter") || e.Func(call).Node != root {
				e.Abandon()
				return
			}
			e.Delete(source.Span(call.Pos(), call.Args[0].Pos()))
			e.Delete(source.Span(call.Args[0].End(), call.End()))
		}
	}
}

// inline puts the body of the operation in the place of the call, if it can.
func (e editor) inline(fn *source.Func) bool {
	body := fn.Body.List
	ret, single := body[0].(*ast.ReturnStmt)
	outer, isTail := e.Parent(e.call).(*ast.ReturnStmt)
	switch {
	case single && len(ret.Results) == 1 && e.hasCall(ret.Results[0]) && types.Identical(e.Info.TypeOf(ret.Results[0]), e.Info.TypeOf(e.call)) &&
		e.LineStart(ret.Pos()) == e.LineStart(ret.End()) && len(e.Comments(fn.Node)) == 0:
		e.keepOnly(e.call, ret.Results[0], "")
	case isTail && len(outer.Results) == 1 && sameResults(fn.Signature, e.Func(outer).Signature) && e.canInline(fn, outer):
		whole := source.Span(e.Whole(body[0]).Pos(), e.Whole(body[len(body)-1]).End())
		e.keepOnly(outer, whole, "")
		e.Shift(source.Span(e.LineEnd(whole.Pos())+1, whole.End()), len(e.Indent(body[0].Pos()))-len(e.Indent(outer.Pos())))
	default:
		return false
	}
	return true
}

// keepOnly deletes all of n but what is kept, and puts a suffix after that.
func (e editor) keepOnly(n ast.Node, kept analysis.Range, suffix string) {
	before, after := source.Span(n.Pos(), kept.Pos()), source.Span(kept.End(), n.End())
	orphans := slices.ContainsFunc(e.call.Args, func(arg ast.Expr) bool {
		op := e.use.Options[catalog.Operation]
		return arg != op && !e.expendable(arg, op)
	})
	if orphans || e.use.Options[catalog.Notify] != nil || !e.expendable(e.call.Fun) || len(e.Comments(before))+len(e.Comments(after)) > 0 {
		e.Abandon()
	}
	e.Replace(before, "")
	e.Replace(after, suffix)
}

// canInline reports whether the statements of fn mean the same in the place of a return statement.
func (e editor) canInline(fn *source.Func, ret *ast.ReturnStmt) bool {
	around := e.Pass.Pkg.Scope().Innermost(ret.Pos())
	clashes := slices.ContainsFunc(e.Info.Scopes[fn.Type].Names(), func(name string) bool { return around.Lookup(name) != nil })
	named := len(fn.Type.Results.List[0].Names) > 0
	return !clashes && !named && e.LineStart(fn.Body.Lbrace) != e.LineStart(fn.Body.List[0].Pos()) && e.Stmt(ret) == ast.Stmt(ret)
}

func sameResults(a, b *types.Signature) bool { return types.Identical(a.Results(), b.Results()) }
