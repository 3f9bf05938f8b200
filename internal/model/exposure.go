package model

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
)

// These find where the load of retries has nothing to hold it back.

// pathsWith returns the paths through a retry, to a remote dependency, of each declaration that has a node which matches.
func (m *Model) pathsWith(match func(ast.Node) bool) (paths []*Path) {
	m.once.Do(m.build)
	for _, fn := range m.functions {
		for n := range ast.Preorder(fn.Node) {
			if match(n) {
				paths = append(paths, m.Paths(fn.Node)...)
				break
			}
		}
	}
	return slices.DeleteFunc(paths, func(p *Path) bool { return !p.Retried() || p.Loopback })
}

// Unguarded returns, for each call with which a request handler reaches a retry
// that no breaker or shared budget holds back, the first such path.
func (m *Model) Unguarded() (paths []*Path) {
	for _, p := range m.pathsWith(m.isHandler) {
		again := slices.ContainsFunc(paths, func(q *Path) bool { return q.First() == p.First() })
		if p.Kind.Serves() && p.Beyond.Func == "" && p.First() != nil && !p.Guarded(catalog.Breaker, catalog.Limiter) && !again {
			paths = append(paths, p)
		}
	}
	return paths
}

func (m *Model) isHandler(n ast.Node) bool {
	decl, _ := n.(*ast.FuncDecl)
	_, literal := n.(*ast.FuncLit)
	return (literal || decl != nil && decl.Body != nil) && m.EntryKind(n).Serves()
}

// First returns the call in the entry itself, or nil.
func (p *Path) First() *ast.CallExpr {
	call, _ := p.Calls[0].Node.(*ast.CallExpr)
	return call
}

// A GoroutineLoop is a loop that starts a goroutine for each of any number of items, in which a call is retried.
type GoroutineLoop struct {
	*Path
	Loop  ast.Stmt
	Spawn *ast.CallExpr // of a go statement, or of a function such as errgroup's Go
}

// GoroutineLoops returns the loops of the package whose goroutines nothing limits.
func (m *Model) GoroutineLoops() (swarms []GoroutineLoop) {
	spawns := func(n ast.Node) bool {
		_, goes := n.(*ast.GoStmt)
		method, _ := n.(*ast.SelectorExpr)
		return goes || method != nil && method.Sel.Name == "Go"
	}
	limited := make(map[ast.Node]bool) // by any of its callers
	for _, p := range m.pathsWith(spawns) {
		for i, s := range p.Stages {
			if s.Spawn == nil || !m.overItems(s.Node) || s.Bound.Attempts > 0 {
				continue
			}
			// A goroutine that serves for good is a worker, and a limit would keep some from ever starting.
			inner := p.Stages[i+1:]
			retry := slices.IndexFunc(inner, func(s Stage) bool { return s.Kind == Retry })
			call, _ := s.Spawn.Node.(*ast.CallExpr)
			paced := s.Waits.Unknown // the loop itself waits
			limited[s.Node] = limited[s.Node] || s.Limited != No || p.Guarded(catalog.Limiter) ||
				m.gated(s.Node) || paced || p.opensSession() ||
				slices.ContainsFunc(inner[:max(retry, 0)], func(s Stage) bool { return s.Kind == Service || m.overChannel(s.Node) })
			if retry >= 0 && call != nil {
				swarms = append(swarms, GoroutineLoop{p, s.Node.(ast.Stmt), call})
			}
		}
	}
	return slices.DeleteFunc(swarms, func(s GoroutineLoop) bool { return limited[s.Loop] })
}

// Task names what each goroutine calls.
func (s GoroutineLoop) Task() string {
	for _, place := range s.Calls {
		if call, ok := place.Node.(*ast.CallExpr); ok && within(call, s.Spawn) {
			_, literal := call.Fun.(*ast.FuncLit)
			if name := types.ExprString(call.Fun); !literal && !strings.HasSuffix(name, ".Go") {
				return name
			}
		}
	}
	return s.Operation
}

// opensSession reports whether the operation begins work that may last for good, and keep its slot.
func (p *Path) opensSession() bool {
	return p.Protocol == catalog.Connect || p.Streaming || catalog.OpensSession(p.Operation)
}

// gated reports whether a loop seems to take and give back a place in a semaphore
// of the author's own: it makes two different plain calls on what holds a channel.
func (m *Model) gated(loop ast.Node) bool {
	called := make(map[string]types.Object)
	for n := range ast.Preorder(loop) {
		call, ok := n.(*ast.CallExpr)
		if !ok || slices.ContainsFunc(call.Args, m.isWork) {
			continue
		}
		method, ok := call.Fun.(*ast.SelectorExpr)
		if !ok || m.info.Selections[method] == nil || !holdsChannel(m.info.TypeOf(method.X)) {
			continue
		}
		gate, fn := types.ExprString(method.X), m.info.Uses[method.Sel]
		if other := called[gate]; other != nil && other != fn {
			return true
		}
		called[gate] = fn
	}
	return false
}

// isWork reports whether an argument is more than a context or a weight.
func (m *Model) isWork(arg ast.Expr) bool {
	return m.info.Types[arg].Value == nil && m.info.TypeOf(arg).String() != "context.Context"
}

func holdsChannel(t types.Type) bool {
	isChannel := func(t types.Type) bool { _, ok := t.Underlying().(*types.Chan); return ok }
	if fields, ok := pointee(t).Underlying().(*types.Struct); ok {
		return slices.ContainsFunc(slices.Collect(fields.Fields()), func(v *types.Var) bool { return isChannel(v.Type()) })
	}
	return isChannel(pointee(t))
}

// overItems reports whether n is a loop over a collection or a channel. One that counts makes a pool of that size.
func (m *Model) overItems(n ast.Node) bool {
	var limit ast.Expr
	switch loop := n.(type) {
	case *ast.RangeStmt:
		if limit = loop.X; !isBasic(m.info.TypeOf(limit), types.IsInteger) {
			return !m.ticks(loop)
		}
	case *ast.ForStmt:
		if test, ok := loop.Cond.(*ast.BinaryExpr); ok {
			limit = test.Y
		}
	}
	call, ok := limit.(*ast.CallExpr)
	return ok && types.ExprString(call.Fun) == "len"
}

func (m *Model) overChannel(n ast.Node) bool {
	loop, ok := n.(*ast.RangeStmt)
	if ok {
		_, ok = m.info.TypeOf(loop.X).Underlying().(*types.Chan)
	}
	return ok
}

// Handles reports whether a function of another package of the module is, makes or
// refers to an HTTP handler that retries, and whether a limit is on all such paths.
func (m *Model) Handles(fn *types.Func) (retries, limited bool) {
	const most = 100 // functions
	m.once.Do(m.build)
	names, limited := []string{ir.SymbolOf(fn)}, true
	for i := 0; i < min(len(names), most) && m.pkg != nil; i++ {
		symbol := m.pkg.Symbol(names[i])
		if symbol.Func() == nil || symbol.Module != m.pkg.Module {
			continue
		}
		for _, name := range symbol.Refs {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		isHandler := func(code *ir.Func) bool { return code.Handler }
		if !isHandler(symbol.Func()) && !slices.ContainsFunc(symbol.Func().Closures, isHandler) {
			continue
		}
		for _, r := range m.program.Trace(ir.Root{Symbol: symbol}).Routes {
			if r.Start.Code.Handler && slices.ContainsFunc(r.Within(nil), func(c *flow.Cycle) bool { return m.retries(c, r.Op) }) {
				retries, limited = true, limited && slices.ContainsFunc(r.Guards, func(g flow.Guard) bool { return g.Kind != catalog.Breaker })
			}
		}
	}
	return retries, retries && limited
}
