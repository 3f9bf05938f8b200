package call

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// thread passes a key down a chain of calls to a goal, and returns its name
// there. A function that has other callers keeps its signature, and passes the
// key otherwise for them; shared then reports that the key can be that.
func (r retry) thread(key, otherwise string, chain []*ast.CallExpr, goal ast.Node) (name string, shared bool) {
	scope := r.region
	var inner []string // Send and send would both become sendAttempt
	for i, call := range chain {
		inScope := func(later *ast.CallExpr) bool { return source.Within(later, scope) }
		if source.Within(goal, scope) || slices.ContainsFunc(chain[i+1:], inScope) {
			continue // it leads back to a function literal, which sees the key
		}
		e, ok := r.inFileOf(call)
		if !ok {
			r.Abandon()
			break
		}
		e.AddArgs(call, source.LoneSlot, key)
		if callee, decl := e.callee(call); decl != nil {
			key, scope = callee.keyParameter(decl), decl.Body
			if name := source.CalleeName(call); e.isOnlyUse(name) {
				callee.AddParams(decl.Type, source.LoneSlot, key+" string")
			} else {
				if slices.Contains(inner, e.InnerName(decl)) {
					r.Abandon()
				}
				inner = append(inner, e.InnerName(decl))
				callee.Split(decl, source.LoneSlot, key+" string", otherwise)
				e.Replace(name, e.InnerName(decl))
				shared = true
			}
		} else if closure, ok := e.definition(call.Fun).(*ast.FuncLit); ok && len(e.Uses(e.Syntax, e.Var(call.Fun))) == 1 && isAssignment(e.Parent(closure)) {
			e.AddParams(closure.Type, source.LoneSlot, key+" string")
			scope = closure.Body
		} else {
			r.Abandon()
			break
		}
	}
	if !source.Within(goal, scope) {
		r.Abandon()
	}
	return key, shared
}

func isAssignment(n ast.Node) bool {
	_, ok := n.(*ast.AssignStmt)
	return ok
}

// callee returns the function that a call runs, with the editor of its file, or nil if the fix may not edit that.
func (e editor) callee(call *ast.CallExpr) (editor, *ast.FuncDecl) {
	if decl := source.Declaration(e.Fixer.Pass, call); decl != nil {
		if callee, ok := e.inFileOf(decl); ok {
			return callee, decl
		}
	}
	return e, nil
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
	r.AddParams(decl.Type, source.LoneSlot, inner+" "+t)
	return inner
}
