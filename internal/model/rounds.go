package model

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
)

// runsItsCount reports whether a loop counts up to a limit, and is left early only with a new error. No success
// ends such a loop. That is plain from its syntax, but easily lost among all that a large call does with its reply.
func (m *Model) runsItsCount(n ast.Node) bool {
	loop, ok := n.(*ast.ForStmt)
	if !ok {
		return false
	}
	test, _ := loop.Cond.(*ast.BinaryExpr)
	step, _ := loop.Post.(*ast.IncDecStmt)
	if test == nil || step == nil || !isComparison(test.Op) || m.variable(step.X) == nil || m.variable(test.X) != m.variable(step.X) {
		return false
	}
	if m.variable(test.Y) == nil && m.info.Types[test.Y].Value == nil {
		return false
	}
	inTest := func(e ast.Expr) bool {
		v := m.variable(e)
		return v != nil && (v == m.variable(test.X) || v == m.variable(test.Y))
	}
	return !slices.ContainsFunc(slices.Collect(ast.Preorder(loop.Body)), func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			return slices.ContainsFunc(n.Lhs, inTest)
		case *ast.IncDecStmt:
			return inTest(n.X)
		case *ast.BranchStmt:
			return n.Tok != token.CONTINUE || n.Label != nil
		case *ast.ReturnStmt:
			return len(n.Results) == 0 || !m.makesError(n.Results[len(n.Results)-1])
		}
		return false
	})
}

func (m *Model) makesError(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && (m.role(call) == catalog.NewError || m.role(call) == catalog.FormatError)
}
