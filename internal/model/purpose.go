package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// What a retry is for decides how much its faults matter, and which fixes are harmless.

// Readiness reports whether the retry waits for something to start or appear.
func (s *Site) Readiness() bool {
	if s.Supervisor || s.Form == Requeue || s.Form == Client {
		return false
	}
	fn := s.model.holder(s.Node)
	names := []string{declaredName(fn)}
	if s.Library == nil {
		names = append(names, s.Name)
	}
	probes := func(a *Attempt) bool {
		return catalog.Awaits(a.Name) || catalog.Awaits(a.written) || catalog.Awaits(a.Endpoint)
	}
	if slices.ContainsFunc(names, catalog.Awaits) || len(s.Attempts) > 0 && all(s.Attempts, probes) {
		return true
	}
	writes := slices.ContainsFunc(s.Attempts, func(a *Attempt) bool { return !a.Writes.Empty() })
	return !writes && !s.IsWired() && s.model.onlyAtStart(fn, s.Node, s.connects, nil)
}

func declaredName(fn *function) string {
	if fn != nil {
		if decl, ok := fn.Node.(*ast.FuncDecl); ok {
			return decl.Name.Name
		}
	}
	return ""
}

// onlyAtStart reports whether node, in fn, runs only while the program starts. A command does all
// its work from main, so there the node must prepare for more: it connects, or serving follows.
func (m *Model) onlyAtStart(fn *function, node ast.Node, prepares bool, seen []*function) bool {
	if fn == nil || slices.Contains(seen, fn) || !runsOnce(fn.Node, node) {
		return false
	}
	for n := range ast.Preorder(fn.Node) {
		if call, ok := n.(*ast.CallExpr); ok && call.Pos() > node.End() && catalog.Serves(ir.CalleeText(call.Fun)) {
			prepares = true
		}
	}
	if decl, ok := fn.Node.(*ast.FuncDecl); ok && decl.Recv == nil && decl.Name.Name == "init" {
		return true
	} else if m.EntryKind(fn.Node) == Main {
		return prepares
	}
	refs, complete := m.references(fn)
	return complete && all(refs, func(ref reference) bool {
		return m.callOf(ref) != nil && m.onlyAtStart(ref.in, ref.name, prepares, append(seen, fn))
	})
}

// runsOnce reports whether no loop, goroutine or function literal of outer holds node.
func runsOnce(outer, node ast.Node) bool {
	for n := range around(outer, node) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.GoStmt, *ast.FuncLit:
			if n != outer && n != node {
				return false
			}
		}
	}
	return true
}

// callOf returns the call that a reference makes, or nil if it only takes the function's value.
func (m *Model) callOf(ref reference) *ast.CallExpr {
	for n := range ast.Preorder(ref.in.Node) {
		if call, ok := n.(*ast.CallExpr); ok && call.Fun.End() == ref.name.End() {
			return call
		}
	}
	return nil
}

// Failover reports whether each try goes to another server or connection.
func (s *Site) Failover() bool {
	if s.Supervisor || s.rotates {
		return !s.Supervisor
	}
	repeated := []ast.Node{s.Node}
	for _, a := range s.Attempts {
		repeated = append(repeated, a.Closure)
		for _, call := range a.Path {
			// The choice may be made in any function on the way to the operation.
			if fn := s.model.enclosing(call); fn != nil && !within(s.Node, fn.node) {
				repeated = append(repeated, fn.node)
			}
		}
	}
	return slices.ContainsFunc(repeated, func(code ast.Node) bool {
		return code != nil && alwaysPicksServer(code, 0)
	})
}

// alwaysPicksServer reports whether code chooses a server under at most one if, which may be the
// test for a failure. Under more, it does so only for some failures or settings.
func alwaysPicksServer(code ast.Node, ifs int) (picks bool) {
	ast.Inspect(code, func(n ast.Node) bool {
		if test, ok := n.(*ast.IfStmt); ok {
			heads := test.Init != nil && alwaysPicksServer(test.Init, ifs)
			picks = picks || heads || ifs == 0 && (alwaysPicksServer(test.Body, 1) || test.Else != nil && alwaysPicksServer(test.Else, 1))
			return false
		}
		picks = picks || picksServer(n)
		return !picks
	})
	return picks
}

// picksServer reports whether n is a call that is named like a choice among servers, by itself or with the variable that it sets.
func picksServer(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.CallExpr:
		return catalog.PicksServer(ir.CalleeText(n.Fun))
	case *ast.AssignStmt:
		call, ok := n.Rhs[0].(*ast.CallExpr)
		return ok && catalog.PicksServerFor(ir.CalleeText(call.Fun), types.ExprString(n.Lhs[0]))
	}
	return false
}

func callsIn(code ast.Node) (calls []*ast.CallExpr) {
	for n := range ast.Preorder(code) {
		if call, ok := n.(*ast.CallExpr); ok {
			calls = append(calls, call)
		}
	}
	return calls
}

// ServerPaced reports whether Retry-After paces every repeat.
func (s *Site) ServerPaced() bool { return s.serverPaced }

func (s *classification) serverPaced() bool {
	// Other failures seldom carry the header, so reading it does not pace them.
	throttled := outcome.Of(429, 503).Union(s.Invited)
	return len(s.failures) > 0 && all(s.failures, func(path flow.RetryPath) bool {
		// An error of one sort may also carry the wait, as a client's error for a rate limit does.
		return path.Outcomes.Without(throttled).Empty() && path.Has(flow.AskedServer) || path.Sorted && path.Wait.Answered() && !s.Overloaded
	})
}

// BacksOff reports whether nothing is amiss with the waits: as far as the
// code shows, they grow, with jitter, to a ceiling.
func (s *Site) BacksOff() bool {
	d := s.Delay
	stock := s.Library != nil && s.Library.Policy.Stock.On()
	return d.Immediate.Empty() && d.Ceiling != No && !d.Overflows && (stock || d.Jitter != No && d.Grows != No)
}

// LosesWork reports whether giving up would lose an item, a write or a connection with nobody told.
func (s *Site) LosesWork() bool {
	if s.Supervisor || s.Form == Requeue {
		return true
	}
	fn := s.model.enclosing(s.Node)
	return fn != nil && s.Form != Client && !s.IsWired() && !s.PerItem() && (!s.model.canFail(fn) || s.inWorker(fn) || s.model.unheard(fn))
}

// KeepsConnection reports whether the retry never gives up on a connection, whose loss nobody would be told of.
func (s *Site) KeepsConnection() bool {
	return (s.connects || s.subscribes()) && s.Unbounded() && s.LosesWork()
}

// subscribes reports whether an attempt is given a callback or a channel, and so may go on delivering for good.
func (s *Site) subscribes() bool {
	delivers := func(arg ast.Expr) bool {
		switch s.model.info.TypeOf(arg).Underlying().(type) {
		case *types.Signature, *types.Chan:
			return true
		}
		return false
	}
	return slices.ContainsFunc(s.Attempts, func(a *Attempt) bool {
		// A variadic function is an option.
		return a.Entry != nil && slices.ContainsFunc(a.Entry.Args[:s.model.fixedArguments(a.Entry)], delivers)
	})
}

// fixedArguments returns how many arguments of a call come before any variadic ones.
func (m *Model) fixedArguments(call *ast.CallExpr) int {
	if sig, ok := m.info.TypeOf(call.Fun).Underlying().(*types.Signature); ok && sig.Variadic() {
		return min(len(call.Args), sig.Params().Len()-1)
	}
	return len(call.Args)
}

// inWorker reports whether the retry is in a loop that takes its items from a channel, which to return would end.
func (s *Site) inWorker(fn *scope) bool {
	for n := range around(fn.body, s.Node) {
		if n != s.Node && s.model.takesItems(n) {
			return true
		}
	}
	return false
}

// takesItems reports whether n is a loop over a channel, or a case that receives an item.
func (m *Model) takesItems(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.RangeStmt:
		_, overChannel := m.info.TypeOf(n.X).Underlying().(*types.Chan)
		return overChannel && !m.ticks(n)
	case *ast.CommClause:
		_, receives := n.Comm.(*ast.AssignStmt)
		return receives
	}
	return false
}

// unheard reports whether all the callers of a function drop what it returns.
func (m *Model) unheard(fn *scope) bool {
	holder := m.holder(fn.node)
	refs, complete := m.references(holder)
	return holder.Node == fn.node && fn.Results().Len() > 0 && complete && all(refs, func(ref reference) bool {
		call := m.callOf(ref)
		return call != nil && slices.ContainsFunc(slices.Collect(ast.Preorder(ref.in.Node)), func(n ast.Node) bool { return drops(n, call) })
	})
}

// drops reports whether n is a statement that makes a call and drops its last result.
func drops(n, call ast.Node) bool {
	switch n := n.(type) {
	case *ast.GoStmt:
		return n.Call == call
	case *ast.DeferStmt:
		return n.Call == call
	case *ast.ExprStmt:
		return n.X == call
	case *ast.AssignStmt:
		return n.Rhs[0] == call && types.ExprString(n.Lhs[len(n.Lhs)-1]) == "_"
	}
	return false
}

// canFail reports whether a function has a way to tell of a failure.
func (m *Model) canFail(fn *scope) bool {
	for v := range fn.Results().Variables() {
		if isError(v.Type()) {
			return true
		}
	}
	if kind := m.EntryKind(fn.node); kind.Serves() || kind == Main {
		return true
	}
	for n := range ast.Preorder(fn.body) {
		switch n := n.(type) {
		case *ast.SendStmt:
			if isError(m.info.TypeOf(n.Value)) {
				return true
			}
		case *ast.IfStmt:
			if test, ok := n.Cond.(*ast.BinaryExpr); ok && test.Op == token.NEQ && isError(m.info.TypeOf(test.X)) &&
				(returnsFalse(n.Body) || slices.ContainsFunc(callsIn(n.Body), m.exits)) {
				return true
			}
		case *ast.CallExpr:
			// An exit in a function that returns nothing may be for another matter, and its retry would just be left.
			if m.exits(n) && fn.Results().Len() > 0 {
				return true
			}
		}
	}
	return false
}

func returnsFalse(block *ast.BlockStmt) bool {
	return slices.ContainsFunc(block.List, func(stmt ast.Stmt) bool {
		ret, ok := stmt.(*ast.ReturnStmt)
		return ok && len(ret.Results) > 0 && types.ExprString(ret.Results[len(ret.Results)-1]) == "false"
	})
}

func isError(t types.Type) bool {
	return t != nil && types.Implements(t, types.Universe.Lookup("error").Type().Underlying().(*types.Interface))
}

// exits reports whether a call does not return.
func (m *Model) exits(call *ast.CallExpr) bool {
	if m.info.Types[call.Fun].IsBuiltin() {
		return ir.CalleeText(call.Fun) == "panic"
	}
	return m.role(call) == catalog.Exit
}

// role returns what the catalog says that a call does.
func (m *Model) role(call *ast.CallExpr) catalog.Role {
	_, row := ir.RowOf(m.info, call)
	return row.Role
}

// PerItem reports whether the retry runs in a goroutine that is started for each item, and
// repeats an operation on that item. Such goroutines pile up through an outage.
func (s *Site) PerItem() bool {
	m, fn := s.model, s.model.enclosing(s.Node)
	if fn == nil || s.Supervisor || s.connects || s.subscribes() || s.Form == Requeue || !runsOnce(fn.node, s.Node) {
		return false
	}
	return slices.ContainsFunc(m.starts(fn.node), func(start *ast.GoStmt) bool {
		if _, literal := fn.node.(*ast.FuncLit); literal && m.usesItem(s.Node, start) {
			return true
		}
		return slices.ContainsFunc(start.Call.Args, func(arg ast.Expr) bool { return m.usesItem(arg, start) })
	})
}

// starts returns the go statements that run a function.
func (m *Model) starts(fn ast.Node) (starts []*ast.GoStmt) {
	holder := m.holder(fn)
	refs := []reference{{in: holder}}
	if holder.Node == fn {
		refs, _ = m.references(holder)
	}
	for _, ref := range refs {
		for n := range ast.Preorder(ref.in.Node) {
			if start, ok := n.(*ast.GoStmt); ok && (start.Call.Fun == fn || ref.name != nil && within(ref.name, start)) {
				starts = append(starts, start)
			}
		}
	}
	return starts
}

// usesItem reports whether code names data that differs between the runs of a go
// statement: a parameter of its function, or a variable of a loop around it.
func (m *Model) usesItem(code ast.Node, start *ast.GoStmt) bool {
	starter := m.enclosing(start)
	for n := range ast.Preorder(code) {
		v := m.variable(n)
		if v == nil || v.IsField() || v.Pos() < starter.node.Pos() || v.Pos() > start.Pos() || v.Type().String() == "context.Context" {
			continue
		}
		if v.Kind() == types.ParamVar || declaredInLoop(v, starter.body, start) {
			return true
		}
	}
	return false
}

// declaredInLoop reports whether a loop in body holds both node and the declaration of v.
func declaredInLoop(v *types.Var, body, node ast.Node) bool {
	for n := range ast.Preorder(body) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			if within(node, n) && n.Pos() <= v.Pos() && v.Pos() < n.End() {
				return true
			}
		}
	}
	return false
}
