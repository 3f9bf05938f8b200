package call

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A contextArg says how a call is given a new context.
type contextArg struct {
	parent string         // the context that it has now
	from   ast.Node       // the code that parent is taken from, if any
	place  analysis.Range // what must change
	format string         // the new text, in which %s is the context
}

func (a *contextArg) with(ctx string) string { return strings.Replace(a.format, "%s", ctx, 1) }

func (e editor) carriesContext(call *ast.CallExpr) bool {
	return e.argument(call, is("context.Context")) != nil || e.argument(call, is("*net/http.Request")) != nil
}

// contextArg returns the way to pass a context to a call, or nil.
func (e editor) contextArg(call *ast.CallExpr) *contextArg {
	if ctx := e.argument(call, is("context.Context")); ctx != nil {
		return &contextArg{e.Text(ctx), ctx, ctx, "%s"}
	}
	if req := e.argument(call, is("*net/http.Request")); req != nil {
		if derived, ok := req.(*ast.CallExpr); ok && e.derivedFrom(req) != nil {
			return e.contextArg(derived)
		}
		if e.root(req) == nil {
			return nil
		}
		text := strings.TrimPrefix(e.Text(req), "&")
		return &contextArg{text + ".Context()", req, req, text + ".WithContext(%s)"}
	}

	// Exec has ExecContext, and so on.
	name := source.CalleeName(call)
	selector, _ := call.Fun.(*ast.SelectorExpr)
	var format string
	switch {
	case e.Callee(call) == "net/http.NewRequest":
		format = "NewRequestWithContext(%s"
	case e.Callee(call) == "(*database/sql.DB).Begin":
		format = "BeginTx(%s, nil"
	case selector != nil && e.Info.Selections[selector] != nil && e.hasContextTwin(selector):
		format = name.Name + "Context(%s"
	default:
		return nil
	}
	if len(call.Args) > 0 {
		format += ", "
	}
	return &contextArg{cmp.Or(e.parent, e.At(call.Pos()).Call("context.Background")), nil, source.Span(name.Pos(), call.Lparen+1), format}
}

// hasContextTwin reports whether a method has a sibling that differs only in taking a context first.
func (e editor) hasContextTwin(method *ast.SelectorExpr) bool {
	twin, ok := source.Member(e.Info.TypeOf(method.X), method.Sel.Name+"Context").(*types.Func)
	own, isFunc := e.Info.TypeOf(method).(*types.Signature)
	if !ok || !isFunc || twin.Signature().Params().Len() != own.Params().Len()+1 {
		return false
	}
	params := slices.Collect(twin.Signature().Params().Variables())
	return source.Is(params[0].Type(), "context.Context") &&
		types.Identical(types.NewTuple(params[1:]...), own.Params()) && types.Identical(twin.Signature().Results(), own.Results())
}
