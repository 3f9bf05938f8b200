package loop

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// operands returns those of a chain of one operator.
func operands(e ast.Expr, op token.Token) []ast.Expr {
	if binary, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && binary.Op == op {
		return append(operands(binary.X, op), operands(binary.Y, op)...)
	}
	return []ast.Expr{ast.Unparen(e)}
}

func isDuration(t types.Type) bool { return source.Is(t, "time.Duration") }

func isContext(t types.Type) bool { return source.Is(t, "context.Context") }

// varies reports whether each round sets v.
func (r *retry) varies(v *types.Var) bool {
	return slices.ContainsFunc(r.Writes(r.fn.Body, v), func(n ast.Node) bool { return r.inRound(n) })
}

// nonNil returns the error variable that a condition of the form "err != nil" tests, or nil.
func (r *retry) nonNil(cond ast.Expr) *types.Var {
	test, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	if !ok || test.Op != token.NEQ || !r.Info.Types[test.Y].IsNil() || !source.IsError(r.Info.TypeOf(test.X)) {
		return nil
	}
	return r.Var(test.X)
}

// following returns the statements after stmt in its block.
func (r *retry) following(stmt ast.Stmt) []ast.Stmt {
	stmt = r.Stmt(stmt)
	list := source.List(r.Parent(stmt))
	return list[slices.Index(list, stmt)+1:]
}

// downstream returns the statements that follow stmt in its block and in those around it, as far as
// a jump or the end of outer.
func (r *retry) downstream(stmt ast.Stmt, outer ast.Node) (stmts []ast.Stmt) {
	for ; stmt != nil && stmt != outer && source.Within(stmt, outer); stmt = r.Stmt(r.Parent(r.Stmt(stmt))) {
		if stmts = append(stmts, r.following(stmt)...); r.Leaves(r.Parent(r.Stmt(stmt))) {
			break
		}
	}
	return stmts
}

// target returns the statement that a break or continue at n, with no label, refers to.
func (r *retry) target(n ast.Node, jump token.Token) ast.Stmt {
	for outer := range r.Enclosing(r.Parent(n)) {
		switch outer := outer.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return outer.(ast.Stmt)
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if jump == token.BREAK {
				return outer.(ast.Stmt)
			}
		case *ast.FuncLit:
			return nil
		}
	}
	return nil
}

// jumps reports whether n is a break, or else a continue, of the retry's loop.
func (r *retry) jumps(n ast.Node, kind token.Token) bool {
	if !source.IsBranch(n, kind) || r.loop == nil {
		return false
	}
	if label := n.(*ast.BranchStmt).Label; label != nil {
		own, ok := r.Parent(r.loop).(*ast.LabeledStmt)
		return ok && own.Label.Name == label.Name
	}
	return r.target(n, kind) == r.loop
}

// goesRound reports whether a statement begins the next attempt.
func (r *retry) goesRound(stmt ast.Stmt) bool {
	return r.jumps(stmt, token.CONTINUE) || slices.ContainsFunc(r.Site.Reentries, func(n ast.Node) bool { return r.Holds(n) && r.Stmt(n) == stmt })
}

// labelOf returns the name of a loop's label, and gives it one if need be.
func (r *retry) labelOf(loop ast.Stmt, wanted string) string {
	if own, ok := r.Parent(loop).(*ast.LabeledStmt); ok {
		return own.Label.Name
	}
	name := r.FreshLabel(r.fn, wanted+r.rank())
	r.Label(loop, name)
	return name
}

// last returns the last statement of a block or case, or nil.
func last(block ast.Node) ast.Stmt {
	if list := source.List(block); len(list) > 0 {
		return list[len(list)-1]
	}
	return nil
}

// calleeName returns the last name in the function of a call.
func calleeName(call *ast.CallExpr) string {
	if name := source.CalleeName(call); name != nil {
		return name.Name
	}
	return ""
}

// callOf returns the call that is all of a statement, or nil.
func callOf(stmt ast.Stmt) *ast.CallExpr {
	expr, _ := stmt.(*ast.ExprStmt)
	if expr == nil {
		return nil
	}
	call, _ := expr.X.(*ast.CallExpr)
	return call
}

// received returns the channel from which a statement only receives, or nil.
func received(stmt ast.Stmt) ast.Expr {
	if expr, ok := stmt.(*ast.ExprStmt); ok {
		if receive, ok := expr.X.(*ast.UnaryExpr); ok && receive.Op == token.ARROW {
			return receive.X
		}
	}
	return nil
}

// isTimer reports whether a channel is that of a timer or a ticker.
func (r *retry) isTimer(ch ast.Expr) bool {
	t, ok := r.Info.TypeOf(ch).Underlying().(*types.Chan)
	return ok && source.Is(t.Elem(), "time.Time")
}

// words returns the identifiers in some code, other than those after a dot.
func words(code string) (names []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	for previous := token.ILLEGAL; previous != token.EOF; {
		_, tok, literal := s.Scan()
		if tok == token.IDENT && previous != token.PERIOD {
			names = append(names, literal)
		}
		previous = tok
	}
	return names
}

// each yields the nodes of type N in the round, outside its function literals.
func each[N ast.Node](r *retry) iter.Seq[N] {
	var root ast.Node = r.fn.Body
	if r.loop != nil && source.Within(r.round, r.loop) {
		root = r.loop
	}
	return func(yield func(N) bool) {
		for n := range source.All[N](root) {
			if r.inRound(n) && !yield(n) {
				return
			}
		}
	}
}
