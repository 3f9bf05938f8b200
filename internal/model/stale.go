package model

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
)

// A Stale is backoff state that outlives a call or a success, and that nothing resets.
type Stale struct {
	At   ast.Node // the call that asks a policy for a wait, the policy that a library is given, or the increment
	Name string   // of the variable or field
	// Counter reports that it is a count of attempts, not a policy.
	Counter bool
	// AcrossCalls reports that all calls share it. Otherwise all the connections of one supervisor do.
	AcrossCalls bool
	// LosesWait reports that the code sleeps for whatever the policy returns, even once that means stop.
	LosesWait bool
	// Creeps reports that it never runs out, but keeps the wait at its longest. At may then be a
	// number that is stepped, whose first value is Initial if its declaration gives one.
	Creeps  bool
	Initial ast.Expr
	// Raced reports that it is reset, but by calls that run at the same time. At is then the policy, or the wait that it sets.
	Raced bool
}

// StaleState returns the state that will one day stop the retries for good, or give them the wrong wait, or nil.
func (s *Site) StaleState() *Stale {
	if !s.OwnsSchedule || s.Worker || s.Form == Requeue || s.Form == Client {
		return nil
	}
	return cmp.Or(s.unresetState(), s.creepingState(), s.sharedState())
}

// unresetState returns the state that runs out, and that nothing resets, or nil.
func (s *Site) unresetState() *Stale {
	for _, call := range s.expiring {
		if selector, ok := call.Fun.(*ast.SelectorExpr); ok && within(call, s.Node) {
			if stale := s.stale(call, selector.X); stale != nil {
				stale.LosesWait = !s.model.testsForStop(s.Node)
				return stale
			}
		}
	}
	if call, ok := s.Node.(*ast.CallExpr); ok && s.Form == Library && catalog.NeverResets(s.Library.Library) {
		if p := s.Library.Policy; len(call.Args) > 1 && (p.Attempts.On() || p.Budget.On()) {
			return s.stale(call.Args[1], call.Args[1])
		}
	}
	if s.Bound.Limit != Capped && s.Bound.Limit != UnknownLimit || s.Form == Helper || s.Form == Library {
		return nil
	}
	for n := range ast.Preorder(s.Node) {
		// A field may belong to an object that is made for each call.
		if step, ok := n.(*ast.IncDecStmt); ok && s.model.variable(step.X) != nil && s.model.givesUpOn(s.Node, step.X) {
			if stale := s.stale(step, step.X); stale != nil {
				stale.Counter = true
				return stale
			}
		}
	}
	return nil
}

// stale returns the Stale of the variable or field that state names, or nil if that is fresh when it has to be.
func (s *Site) stale(at ast.Node, state ast.Expr) *Stale {
	m, fn := s.model, s.model.enclosing(s.Node)
	v := m.stateVar(state)
	if v == nil || fn == nil {
		return nil
	}
	var scope ast.Node // where a reset would have to be; nil for anywhere
	decl, _ := fn.node.(*ast.FuncDecl)
	local := !v.IsField() && v.Kind() != types.PackageVar
	declaredIn := func(n ast.Node) bool { return n.Pos() <= v.Pos() && v.Pos() < n.End() }
	switch {
	case v.Exported(), v.Kind() == types.ParamVar:
		return nil // others may reset it
	case v.IsField() && !s.Supervisor && (decl == nil || !decl.Name.IsExported()):
		return nil // its object may serve one call
	case !local:
	case s.Supervisor && !declaredIn(s.Node):
		scope = m.holder(s.Node).Node
	case decl == nil && !declaredIn(fn.node) && m.outlivesMaker(fn.node):
		scope = m.holder(s.Node).Node
	default:
		return nil
	}
	if m.mayReset(v, scope, fn.node, s.Node) {
		return nil
	}
	return &Stale{At: at, Name: v.Name(), AcrossCalls: !s.Supervisor}
}

// stateVar returns the variable or field that e names, or nil.
func (m *Model) stateVar(e ast.Expr) *types.Var {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		return m.variable(selector.Sel)
	}
	return m.variable(e)
}

// outlivesMaker reports whether a function literal is returned or stored, and so is called many times.
func (m *Model) outlivesMaker(literal ast.Node) bool {
	for n := range ast.Preorder(m.holder(literal).Node) {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			if slices.Contains(n.Results, literal.(ast.Expr)) {
				return true
			}
		case *ast.KeyValueExpr:
			if n.Value == literal {
				return true
			}
		}
	}
	return false
}

// mayReset reports whether any code may take state back to where it began. For a local
// variable, what comes before the retry in the function that declares it only sets it up.
func (m *Model) mayReset(v *types.Var, scope, fn, retry ast.Node) bool {
	setup := func(n ast.Node) bool {
		ownFunction := fn.Pos() <= v.Pos() && v.Pos() < fn.End()
		return scope != nil && n.Pos() < retry.Pos() && (ownFunction || n.Pos() < fn.Pos()) && !m.inOtherLiteral(n, fn)
	}
	harmless := make(map[ast.Node]bool)
	last := func(e ast.Expr) ast.Node {
		if selector, ok := e.(*ast.SelectorExpr); ok {
			return selector.Sel
		}
		return e
	}
	for selector := range m.info.Selections {
		harmless[last(selector.X)] = selector.Sel.Name != "Reset"
	}
	for n := range ast.Preorder(retry) {
		switch n := n.(type) {
		case *ast.IncDecStmt:
			harmless[n.X] = true
		case *ast.BinaryExpr:
			harmless[n.X], harmless[n.Y] = true, true
		case *ast.CallExpr:
			for _, arg := range n.Args { // a number is copied
				_, isNumber := v.Type().Underlying().(*types.Basic)
				harmless[last(arg)] = isNumber || n == retry
			}
		}
	}
	changes := 0
	for name, used := range m.info.Uses {
		if used == v && !harmless[name] && !setup(name) {
			changes++
		}
	}
	return changes > 1 || changes == 1 && !v.IsField() // a field has to be set once
}

// inOtherLiteral reports whether n is in a function literal that is not fn, nor around it.
func (m *Model) inOtherLiteral(n, fn ast.Node) bool {
	inner := m.enclosing(n)
	return inner != nil && !within(fn, inner.node)
}

// testsForStop reports whether code compares a wait with a constant, as it must to see that a policy has run out.
func (m *Model) testsForStop(code ast.Node) bool {
	for n := range ast.Preorder(code) {
		test, ok := n.(*ast.BinaryExpr)
		if ok && isComparison(test.Op) && m.info.TypeOf(test.X).String() == "time.Duration" {
			return true
		}
	}
	return false
}

// givesUpOn reports whether a loop is left once a count has reached some limit.
func (m *Model) givesUpOn(loop ast.Node, count ast.Expr) bool {
	for n := range ast.Preorder(loop) {
		branch, ok := n.(*ast.IfStmt)
		if !ok || len(branch.Body.List) == 0 || !m.leaves(branch.Body.List[len(branch.Body.List)-1]) {
			continue
		}
		for n := range ast.Preorder(branch.Cond) {
			if test, ok := n.(*ast.BinaryExpr); ok && isComparison(test.Op) && m.variable(test.X) == m.variable(count) {
				return true
			}
		}
	}
	return false
}

// leaves reports whether a statement ends its function or its loop.
func (m *Model) leaves(stmt ast.Stmt) bool {
	switch stmt := stmt.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return stmt.Tok == token.BREAK
	case *ast.ExprStmt:
		call, ok := stmt.X.(*ast.CallExpr)
		return ok && m.exits(call)
	}
	return false
}

func isComparison(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }
