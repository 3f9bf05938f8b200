package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
)

// creeps reports whether a supervisor holds its connection in the same loop whose waits grow.
func (s *classification) creeps() bool {
	grows := func(c flow.Schedule) bool { return c.Grows }
	return s.kind == supervisor && !s.SuccessEnds && s.reconnects() && slices.ContainsFunc(s.followed(), grows)
}

// creepingState returns the state that lengthens a supervisor's wait with each outage, however long the
// connection has held in between, or nil. An injection takes no time, and so cannot see a reset that the clock decides.
func (s *Site) creepingState() *Stale {
	loop, ok := s.Node.(*ast.ForStmt)
	if !ok || !s.creeps {
		return nil
	}
	m := s.model
	for _, n := range m.inputsOf(s.Delay.Waits, loop) {
		var stale *Stale
		if call, ok := n.(*ast.CallExpr); ok && len(call.Args) == 0 && m.role(call) == catalog.Delay {
			if method, ok := call.Fun.(*ast.SelectorExpr); ok {
				stale = s.stale(call, method.X)
			}
		} else if v := m.variable(n); v != nil && v.Kind() == types.LocalVar && v.Pos() < loop.Body.Pos() {
			stale = m.onlyGrows(v, m.enclosing(loop).body, loop)
		}
		if stale != nil {
			stale.Creeps = true
			return stale
		}
	}
	return nil
}

// inputsOf returns the syntax of some waits, and of what defines the variables that a loop declares for them.
func (m *Model) inputsOf(waits []*ast.CallExpr, loop *ast.ForStmt) (nodes []ast.Node) {
	for _, wait := range waits {
		nodes = slices.AppendSeq(nodes, ast.Preorder(wait))
	}
	for _, n := range slices.Backward(slices.Collect(ast.Preorder(loop.Body))) {
		define, ok := n.(*ast.AssignStmt)
		if !ok || define.Tok != token.DEFINE || len(define.Lhs) != 1 {
			continue
		}
		if v := m.variable(define.Lhs[0]); slices.ContainsFunc(nodes, func(n ast.Node) bool { return m.variable(n) == v }) {
			nodes = slices.AppendSeq(nodes, ast.Preorder(define.Rhs[0]))
		}
	}
	return nodes
}

// onlyGrows returns the Stale of a number that a loop steps and holds at a ceiling, and that nothing else changes.
func (m *Model) onlyGrows(v *types.Var, scope *ast.BlockStmt, loop *ast.ForStmt) *Stale {
	names := func(code ast.Node) bool {
		return slices.ContainsFunc(slices.Collect(ast.Preorder(code)), func(n ast.Node) bool { return m.variable(n) == v })
	}
	var stale *Stale
	var initial ast.Expr
	resets := !isBasic(v.Type(), types.IsNumeric)
	ast.PreorderStack(scope, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.UnaryExpr:
			resets = resets || n.Op == token.AND && m.variable(n.X) == v
		case *ast.IncDecStmt:
			if m.variable(n.X) == v {
				stale, resets = &Stale{At: n, Name: v.Name(), Counter: true}, resets || n.Tok == token.DEC
			}
		case *ast.AssignStmt:
			if !slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { return m.variable(e) == v }) {
				break
			}
			test, _ := stack[max(len(stack)-2, 0)].(*ast.IfStmt)
			switch steps := n.Tok == token.MUL_ASSIGN || n.Tok == token.ADD_ASSIGN || n.Tok == token.SHL_ASSIGN; {
			case len(n.Lhs) > 1:
				resets = true
			case n.Tok == token.DEFINE:
				initial = n.Rhs[0]
			case steps, n.Tok == token.ASSIGN && names(n.Rhs[0]) && m.onlyComputes(n.Rhs[0]):
				stale = &Stale{At: n.Lhs[0], Name: v.Name()}
			case test == nil || !m.isCeiling(test.Cond, v):
				resets = true
			}
		}
		return !resets
	})
	if stale == nil || resets || !within(stale.At, loop) {
		return nil
	}
	stale.Initial = initial
	return stale
}

// isCeiling reports whether a test asks if v has outgrown something.
func (m *Model) isCeiling(test ast.Expr, v *types.Var) bool {
	comparison, ok := test.(*ast.BinaryExpr)
	return ok && (comparison.Op == token.GTR || comparison.Op == token.GEQ) && m.variable(comparison.X) == v
}

// onlyComputes reports whether an expression calls nothing that might choose to start again.
func (m *Model) onlyComputes(e ast.Expr) bool {
	return all(callsIn(e), func(call *ast.CallExpr) bool {
		fun := m.info.Types[call.Fun]
		return fun.IsType() || fun.IsBuiltin() || m.role(call) == catalog.Min
	})
}
