package call

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// thread passes a key down a chain of calls, and returns its name in the last
// function. A function that has other callers keeps its signature, and passes
// the key otherwise for them; shared then reports that the key can be that.
func (e editor) thread(key, otherwise string, chain []*ast.CallExpr) (name string, shared bool) {
	for _, call := range chain {
		if !e.Holds(call) {
			e.Abandon()
			break
		}
		if closure, ok := e.definition(call.Fun).(*ast.FuncLit); ok && len(e.Uses(e.Syntax, e.Var(call.Fun))) == 1 {
			e.AddParams(closure.Type, source.KeySlot, key+" string")
			e.AddArgs(call, source.KeySlot, key)
			continue
		}
		if _, literal := call.Fun.(*ast.FuncLit); literal {
			continue
		}
		decl := e.declaration(call)
		if decl == nil {
			e.Abandon()
			break
		}
		e.AddArgs(call, source.KeySlot, key)
		key = e.keyParameter(decl)
		shared = e.addParameter(decl, source.CalleeName(call), key+" string", otherwise) || shared
	}
	return key, shared
}

// addParameter gives a function a parameter for the sake of one use of it, and reports whether it has others.
func (e editor) addParameter(decl *ast.FuncDecl, use *ast.Ident, parameter, otherwise string) (shared bool) {
	if e.isOnlyUse(use) {
		e.AddParams(decl.Type, source.KeySlot, parameter)
		return false
	}
	e.Split(decl, source.KeySlot, parameter, otherwise)
	e.Replace(use, e.InnerName(decl))
	return true
}

// bind passes a key to the declared function that a retry helper is given, and returns its name there.
func (r retry) bind(decl *ast.FuncDecl, key, t string) string {
	var use *ast.Ident
	for id := range source.All[*ast.Ident](r.site.Node) {
		if r.declarationOf(id) == decl {
			use = id
		}
	}
	var value ast.Expr = use
	if use == nil || decl.Type.TypeParams != nil || !r.isOnlyUse(use) {
		r.Abandon()
		return ""
	}
	if selector, ok := r.Parent(use).(*ast.SelectorExpr); ok {
		value = selector
	}
	s, inner := r.At(value.Pos()), r.keyParameter(decl)
	args, variadic := s.Forwarded(decl.Type)
	if slices.Contains(args, key) || slices.ContainsFunc(r.variables(value), func(v *types.Var) bool { return slices.Contains(args, v.Name()) }) ||
		!r.Movable(decl.Type, value.Pos()) {
		r.Abandon()
	}
	call := r.Text(value) + "(" + strings.TrimSuffix(strings.Join(append(args, key, variadic), ", "), ", ") + ")"
	if decl.Type.Results != nil {
		call = "return " + call
	}
	r.Replace(value, block("func"+r.Text(source.Span(decl.Type.Params.Pos(), decl.Type.End())), call))
	r.AddParams(decl.Type, source.KeySlot, inner+" "+t)
	return inner
}
