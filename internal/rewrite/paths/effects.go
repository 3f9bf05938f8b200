package paths

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// branch returns the states in which a condition is true, and those in which it is false.
func (w *walker) branch(cond ast.Expr, in []path) (yes, no []path) {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			no, yes = w.branch(e.X, in)
			return yes, no
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND {
			left, failed := w.branch(e.X, in)
			yes, no = w.branch(e.Y, left)
			return yes, append(no, failed...)
		}
		if e.Op == token.LOR {
			passed, left := w.branch(e.X, in)
			yes, no = w.branch(e.Y, left)
			return append(yes, passed...), no
		}
	}
	for _, p := range w.attempt(cond, in) {
		v := w.eval(cond, p.State)
		if v != truth(false) {
			yes = append(yes, path{w.assume(cond, true, v, p.State), p.from})
		}
		if v != truth(true) {
			no = append(no, path{w.assume(cond, false, v, p.State), p.from})
		}
	}
	return yes, no
}

// assume returns s with what follows from a condition that was found to be true or false.
func (w *walker) assume(cond ast.Expr, holds bool, known Value, s State) State {
	if known.Kind != Unknown {
		return s
	}
	switch e := ast.Unparen(cond).(type) {
	case *ast.CallExpr:
		s.doubt = s.doubt || w.judges(e, s)
	case *ast.BinaryExpr:
		if !w.Info.Types[e.Y].IsNil() || !IsError(w.Info.TypeOf(e.X)) {
			break
		}
		if holds == (e.Op == token.EQL) {
			return s.with(w.Var(e.X), Value{Kind: Nil})
		}
		s.erred = s.erred || w.Callee(e.X) != "(context.Context).Err" && w.eval(e.X, s).Kind != Verdict
		return s.with(w.Var(e.X), Value{Kind: Other})
	}
	return s
}

// assign returns the state after lhs = rhs. With no rhs, the variables are zero.
func (w *walker) assign(lhs, rhs []ast.Expr, s State) State {
	values := w.values(rhs, len(lhs), s)
	for i, e := range lhs {
		v := w.Var(e)
		if v == nil {
			continue
		}
		if len(rhs) == 0 {
			values[i] = zero(v.Type())
		}
		if first, counts := w.Counters[v]; counts {
			values[i] = first
		} else if values[i].Kind == AtLeast || values[i].Kind == Number && !source.Is(v.Type(), "int") {
			values[i] = Value{} // no status, and its values would multiply the states
		}
		s = s.with(v, values[i])
	}
	return s
}

// values returns the n values of a list of expressions, or of one call.
func (w *walker) values(exprs []ast.Expr, n int, s State) []Value {
	values := make([]Value, n)
	if len(exprs) == n {
		for i, e := range exprs {
			values[i] = w.eval(e, s)
		}
	} else if len(exprs) == 1 {
		if call, ok := ast.Unparen(exprs[0]).(*ast.CallExpr); ok {
			copy(values, w.call(call, s))
		} else if assert, ok := ast.Unparen(exprs[0]).(*ast.TypeAssertExpr); ok && w.eval(assert.X, s).Kind == Nil {
			values[1] = truth(false)
		}
	}
	return values
}

func zero(t types.Type) Value {
	switch {
	case IsError(t), IsResponse(t):
		return Value{Kind: Nil}
	case source.Is(t, "bool"):
		return truth(false)
	}
	return Value{}
}

// closes reports whether a statement closes the response, or has it closed later.
func (w *walker) closes(stmt ast.Stmt, s State) bool {
	for n := range ast.Preorder(stmt) {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			continue
		}
		callee := typeutil.Callee(w.Info, call)
		if callee == nil || !strings.Contains(strings.ToLower(callee.Name()), "close") {
			continue
		}
		for id := range source.All[*ast.Ident](call) {
			if s.Of(w.Var(id)).Kind == Response {
				return true
			}
		}
	}
	return false
}
