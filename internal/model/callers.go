package model

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"sort"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
)

// Some exemptions depend on who calls a function. Only its own package can tell.

func (m *Model) consultCallers() {
	for _, c := range m.calls {
		c.Loopback = c.Loopback || c.Hangs() && m.callersStayLocal(c)
	}
	for _, s := range m.sites {
		for _, a := range s.Attempts {
			a.Resent = a.Resent || a.resentIfAny && m.keptWithBody(a.Call)
			a.Idempotent = a.Idempotent || a.OwnsMethod && !a.Writes.Empty() && m.callersOnlyRead(s, a)
			m.openGateway(s, a)
		}
		if !s.OwnsSchedule || s.Supervisor {
			continue
		}
		fn := m.holder(s.Node)
		if s.Bound.Limit == CancelOnly && m.callersSetDeadline(fn, s.Node, m.budgeted, nil) {
			s.Bound.Limit, s.Bound.Budget = Budgeted, true
		}
		if s.connects && m.supervised(fn, s.Node, nil) || m.reconnects(fn, s) {
			defer func() { s.Supervisor = true }() // last, so that one verdict does not sway another
		}
	}
}

// reconnects reports whether a retry that never gives up brings back a lost connection, going by
// the name of its function or, if it connects and has nobody to tell of a failure, of a caller.
func (m *Model) reconnects(fn *function, s *Site) bool {
	if s.Bound.Limit >= Budgeted || s.Form == Requeue {
		return false
	}
	if catalog.Reconnects(declaredName(fn)) {
		return s.connects || s.LosesWork()
	}
	refs, _ := m.references(fn)
	return slices.ContainsFunc(refs, func(ref reference) bool { return catalog.Reconnects(declaredName(ref.in)) }) && s.KeepsConnection()
}

func within(n, outer ast.Node) bool { return outer.Pos() <= n.Pos() && n.End() <= outer.End() }

// holder returns the function whose declaration holds n, or nil.
func (m *Model) holder(n ast.Node) *function {
	sorted := m.directory().sorted
	i := sort.Search(len(sorted), func(i int) bool { return sorted[i].Node.Pos() > n.Pos() })
	if i > 0 && within(n, sorted[i-1].Node) {
		return sorted[i-1]
	}
	return nil
}

// A directory finds functions with no look at all the others, since every report and fix asks for some.
type directory struct {
	sorted  []*function            // by position
	callers map[string][]*function // by the names that they refer to
}

func (m *Model) directory() *directory {
	if m.listed == nil {
		m.listed = &directory{callers: make(map[string][]*function)}
		for i := range m.functions {
			fn := &m.functions[i]
			m.listed.sorted = append(m.listed.sorted, fn)
			for _, name := range fn.Refs {
				m.listed.callers[name] = append(m.listed.callers[name], fn)
			}
		}
		slices.SortStableFunc(m.listed.sorted, func(a, b *function) int { return cmp.Compare(a.Node.Pos(), b.Node.Pos()) })
	}
	return m.listed
}

// around yields the nodes of outer that hold n, outermost first.
func around(outer, n ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		more := true
		ast.Inspect(outer, func(node ast.Node) bool {
			holds := more && node != nil && within(n, node)
			more = more && (!holds || yield(node))
			return holds
		})
	}
}

// A reference is a use of a function's name.
type reference struct {
	in   *function
	name *ast.Ident
}

// references returns the uses of fn outside itself and tests, and whether they are all that there can be.
func (m *Model) references(fn *function) (refs []reference, complete bool) {
	if fn == nil {
		return nil, false
	}
	decl, ok := fn.Node.(*ast.FuncDecl)
	if !ok {
		return nil, false
	}
	for _, caller := range slices.Compact(slices.Clone(m.directory().callers[fn.Name])) {
		if caller == fn || caller.Test {
			continue
		}
		for n := range ast.Preorder(caller.Node) {
			name, _ := n.(*ast.Ident)
			if used, ok := m.info.Uses[name].(*types.Func); ok && used.Origin() == m.info.Defs[decl.Name] {
				refs = append(refs, reference{caller, name})
			}
		}
	}
	return refs, len(refs) > 0 && !decl.Name.IsExported()
}

// callersSetDeadline reports whether the retry at node has a budget wherever fn is called from.
func (m *Model) callersSetDeadline(fn *function, node ast.Node, budgeted func(*flow.Cycle) bool, seen []*function) bool {
	refs, complete := m.references(fn)
	return complete && !slices.Contains(seen, fn) && all(refs, func(ref reference) bool {
		views := slices.DeleteFunc(m.explore(ref.in.Root).Cycles, func(c *flow.Cycle) bool {
			return c.At.Node != node && !slices.ContainsFunc(c.At.Path(), func(call *ast.CallExpr) bool { return call == node }) ||
				!slices.ContainsFunc(c.At.Path(), func(call *ast.CallExpr) bool { return within(ref.name, call.Fun) })
		})
		return len(views) > 0 && all(views, budgeted) || m.callersSetDeadline(ref.in, node, budgeted, append(seen, fn))
	})
}

// callersOnlyRead reports whether a POST whose path is a parameter is a question wherever its function is called from.
func (m *Model) callersOnlyRead(s *Site, a *Attempt) bool {
	refs, complete := m.references(m.holder(s.Node))
	return complete && a.Endpoint == "" && all(refs, func(ref reference) bool {
		leads := func(op *flow.Op) bool { return op.MethodAt.Expr() == a.MethodExpr }
		return m.allWays(ref.in, "reads", a.MethodExpr, leads, func(op *flow.Op) bool { return newCall(op).OnlyReads() })
	})
}

// callersStayLocal reports whether a call whose address is a parameter goes to loopback wherever its function is called from.
func (m *Model) callersStayLocal(c *Call) bool {
	refs, complete := m.references(m.holder(c.At))
	return complete && all(refs, func(ref reference) bool {
		leads := func(op *flow.Op) bool { return slices.Contains(op.At.Path(), c.At) }
		return m.allWays(ref.in, "is local", c.At, leads, func(op *flow.Op) bool { return op.Local })
	})
}

// allWays reports whether some of a caller's operations lead through a node, and something holds for them all.
func (m *Model) allWays(caller *function, question string, through ast.Node, leads, holds func(*flow.Op) bool) bool {
	compute := func() bool {
		ways := slices.DeleteFunc(slices.Clone(m.thorough(caller).Ops), func(op *flow.Op) bool { return !leads(op) })
		return len(ways) > 0 && all(ways, holds)
	}
	id, named := m.pkg.NodeID(through)
	if !named {
		return compute()
	}
	verdict, _ := remember(m, caller, fmt.Sprint(id, " ", question), worthCaching, compute)
	return verdict
}

func (m *Model) budgeted(c *flow.Cycle) bool {
	return all(candidates(c), func(op *flow.Op) bool {
		s := m.classify(c, op)
		return s.kind != retry || bound(m.paced([]*classification{s})).Limit > CancelOnly
	})
}

// supervised reports whether node, in fn, runs only for a supervisor, or for a loop that lost its connection.
func (m *Model) supervised(fn *function, node ast.Node, seen []*function) bool {
	if fn == nil || slices.Contains(seen, fn) {
		return false
	}
	if lifelong, _ := m.lifelongLoop(fn, node); lifelong {
		return true
	}
	refs, complete := m.references(fn)
	return complete && all(refs, func(ref reference) bool { return m.supervised(ref.in, ref.name, append(seen, fn)) }) ||
		slices.ContainsFunc(refs, func(ref reference) bool {
			lifelong, supervisor := m.lifelongLoop(ref.in, ref.name)
			return lifelong && !supervisor
		})
}

// lifelongLoop reports whether node lies in, or follows, a loop of fn that has no count and is no retry.
func (m *Model) lifelongLoop(fn *function, node ast.Node) (lifelong, supervisor bool) {
	var elsewhere token.Pos // the end of a function literal that does not hold node
	for n := range ast.Preorder(fn.Node) {
		if _, literal := n.(*ast.FuncLit); literal && !within(node, n) {
			elsewhere = max(elsewhere, n.End())
		}
		if n == node || n.Pos() > node.Pos() || n.Pos() < elsewhere {
			continue
		}
		i := slices.IndexFunc(m.sites, func(s *Site) bool { return s.Node == n })
		switch loop, _ := n.(*ast.ForStmt); {
		case i >= 0 && m.sites[i].Supervisor && (within(node, n) || m.sites[i].Form == Goto):
			return true, true
		case i < 0 && loop != nil && (loop.Cond == nil && loop.Post == nil || (loop.Cond == nil || loop.Post == nil) && within(node, n)):
			lifelong = true
		case i < 0 && within(node, n) && m.ticks(n):
			lifelong = true
		}
	}
	return lifelong, false
}

// ticks reports whether n ranges over a ticker.
func (m *Model) ticks(n ast.Node) bool {
	loop, ok := n.(*ast.RangeStmt)
	return ok && m.info.TypeOf(loop.X).String() == "<-chan time.Time"
}

// keptWithBody reports whether a call sends a request from a field in which the package keeps one that has a body.
func (m *Model) keptWithBody(c *Call) bool {
	var fields []*types.Var
	for _, call := range c.Path {
		for _, arg := range call.Args {
			if v := m.stateVar(arg); v != nil && v.IsField() && v.Type().String() == "*net/http.Request" {
				fields = append(fields, v)
			}
		}
	}
	return len(fields) > 0 && slices.ContainsFunc(m.functions, func(fn function) bool {
		builds, keeps := false, false
		for n := range ast.Preorder(fn.Node) {
			switch n := n.(type) {
			case *ast.CallExpr:
				builds = builds || m.givesBody(n)
			case *ast.KeyValueExpr:
				keeps = keeps || slices.Contains(fields, m.variable(n.Key))
			case *ast.AssignStmt:
				keeps = keeps || slices.Contains(fields, m.stateVar(n.Lhs[0]))
			}
		}
		return builds && keeps && !fn.Test
	})
}

// givesBody reports whether a call makes a request, and gives it a body.
func (m *Model) givesBody(call *ast.CallExpr) bool {
	lib, row := ir.RowOf(m.info, call)
	i := slices.Index(row.Args, catalog.Body)
	return lib == catalog.NetHTTP && row.Role == catalog.Make && 0 <= i && i < len(call.Args) &&
		!m.info.Types[call.Args[i]].IsNil() && types.ExprString(call.Args[i]) != "http.NoBody"
}
