package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
)

// sharedState returns the backoff that calls which run at the same time all step and reset, or nil.
// One that is meant to be shared has a lock.
func (s *Site) sharedState() *Stale {
	m := s.model
	at, field := s.backoffField()
	if field == nil {
		return nil
	}
	isExported := func(t *Site) bool { return ast.IsExported(declaredName(m.holder(t.Node))) }
	isRival := func(t *Site) bool {
		if !t.OwnsSchedule || m.holder(t.Node) == m.holder(s.Node) || !isExported(t) {
			return false
		}
		_, other := t.backoffField()
		return other == field
	}
	// A transport serves many calls at once, and a client's watches run side by side.
	if !s.Transport && !(s.Supervisor && isExported(s) && slices.ContainsFunc(m.sites, isRival)) {
		return nil
	}
	return &Stale{At: at, Name: field.Name(), AcrossCalls: true, Raced: true}
}

// backoffField returns the field of the receiver whose unlocked state sets the waits, and the code in the retry that leads to it.
func (s *Site) backoffField() (ast.Expr, *types.Var) {
	m := s.model
	if call, ok := s.Node.(*ast.CallExpr); ok && s.Form == Library && s.Library.Policy.Factor.Number > 1 {
		for _, arg := range call.Args {
			for n := range ast.Preorder(arg) {
				if _, literal := n.(*ast.FuncLit); literal {
					break
				}
				if field := m.receiverField(n); field != nil && hasMethod(field.Type(), "NextBackOff") && !m.takesLock(m.holder(call).Node) {
					return n.(ast.Expr), field
				}
			}
		}
	}
	loop, ok := s.Node.(*ast.ForStmt)
	if !ok {
		return nil, nil
	}
	for _, wait := range s.Delay.Waits {
		code := m.inputsOf([]*ast.CallExpr{wait}, loop)
		if helper := m.declarationOf(wait); helper != nil && !m.takesLock(helper) {
			code = slices.AppendSeq(code, ast.Preorder(helper))
		}
		for _, n := range code {
			if field := m.steppedField(n); field != nil && !m.takesLock(m.holder(loop).Node) {
				return wait, field
			}
		}
	}
	return nil, nil
}

// steppedField returns the field of a receiver that n asks for a wait, if that counts without a lock.
func (m *Model) steppedField(n ast.Node) *types.Var {
	call, ok := n.(*ast.CallExpr)
	if !ok || len(call.Args) > 0 || m.info.TypeOf(call).String() != "time.Duration" {
		return nil
	}
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return nil
	}
	counts := m.role(call) == catalog.Delay
	if decl := m.declarationOf(call); decl != nil && !m.takesLock(decl) {
		counts = slices.ContainsFunc(slices.Collect(ast.Preorder(decl)), func(n ast.Node) bool {
			step, ok := n.(*ast.IncDecStmt)
			return ok && m.receiverField(step.X) != nil
		})
	}
	if !counts {
		return nil
	}
	return m.receiverField(method.X)
}

// receiverField returns the field that n selects from a method's receiver, or nil.
func (m *Model) receiverField(n ast.Node) *types.Var {
	if selector, ok := n.(*ast.SelectorExpr); ok {
		if owner := m.variable(selector.X); owner != nil && owner.Kind() == types.RecvVar {
			return m.variable(selector.Sel)
		}
	}
	return nil
}

// declarationOf returns the syntax of the package's function that a call names, or nil.
func (m *Model) declarationOf(call *ast.CallExpr) ast.Node {
	if fn := m.pkg.Symbol(m.symbolCalled(call)).Func(); fn != nil {
		return fn.Node()
	}
	return nil
}

func (m *Model) takesLock(code ast.Node) bool {
	return slices.ContainsFunc(callsIn(code), func(call *ast.CallExpr) bool { return locks(m.symbolCalled(call)) })
}

func hasMethod(t types.Type, name string) bool {
	method, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	return method != nil
}
