package paths

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// clauses runs a switch or a select.
func (w *walker) clauses(stmt ast.Stmt, in []path) []path {
	var out []path
	switch s := stmt.(type) {
	case *ast.SelectStmt:
		for _, clause := range s.Body.List {
			out = append(out, w.block(clause, w.stmt(clause.(*ast.CommClause).Comm, "", slices.Clone(in)))...)
		}
	case *ast.TypeSwitchStmt:
		var subject ast.Expr
		for assert := range source.All[*ast.TypeAssertExpr](s.Assign) {
			subject = assert.X
			break
		}
		out = w.cases(s, s.Body, w.attempt(s.Assign, w.stmt(s.Init, "", in)), func(e ast.Expr, in []path) (yes, no []path) {
			return divide(in, func(s State) Value {
				if v := w.eval(subject, s); w.Info.Types[e].IsNil() {
					return binary(v, token.EQL, Value{Kind: Nil})
				} else if v.Kind == Nil {
					return truth(false)
				}
				return Value{}
			})
		})
	case *ast.SwitchStmt:
		in = w.stmt(s.Init, "", in)
		if s.Tag == nil {
			return w.cases(s, s.Body, in, w.branch)
		}
		out = w.cases(s, s.Body, w.attempt(s.Tag, in), func(e ast.Expr, in []path) (yes, no []path) {
			return divide(in, func(state State) Value { return binary(w.eval(s.Tag, state), token.EQL, w.eval(e, state)) })
		})
	}
	return out
}

// divide sorts paths by a test. One that cannot be decided goes both ways.
func divide(in []path, test func(State) Value) (yes, no []path) {
	for _, p := range in {
		v := test(p.State)
		if v != truth(false) {
			yes = append(yes, p)
		}
		if v != truth(true) {
			no = append(no, p)
		}
	}
	return yes, no
}

func (w *walker) cases(stmt ast.Stmt, body *ast.BlockStmt, in []path, match func(ast.Expr, []path) (yes, no []path)) []path {
	entering := make([][]path, len(body.List)+1)
	fallback := len(body.List)
	for i, clause := range body.List {
		exprs := clause.(*ast.CaseClause).List
		if exprs == nil {
			fallback = i
		}
		for _, e := range exprs {
			var yes []path
			yes, in = match(e, in)
			entering[i] = append(entering[i], yes...)
		}
	}
	entering[fallback] = append(entering[fallback], in...)

	out := w.visit(Place{Else, stmt}, entering[len(body.List)])
	for i, clause := range body.List {
		stmts := source.List(clause)
		if len(stmts) > 0 && source.IsBranch(stmts[len(stmts)-1], token.FALLTHROUGH) {
			entering[i+1] = append(entering[i+1], w.list(stmts, entering[i])...)
		} else {
			out = append(out, w.block(clause, entering[i])...)
		}
	}
	return out
}
