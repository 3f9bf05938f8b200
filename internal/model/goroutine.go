package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
)

// limited says whether a loop that starts goroutines limits how many run at once.
func (m *Model) limited(r *flow.Route, loop ast.Node) Answer {
	if slices.ContainsFunc(r.Guards, func(g flow.Guard) bool { return g.Kind == catalog.Bulkhead }) {
		return Yes
	}
	// A semaphore is a channel that the loop, or a function on the way, both fills and drains.
	nodes := []ast.Node{loop}
	for _, call := range r.Calls {
		if fn := call.Code.Node(); fn != nil && loop != nil && !within(loop, fn) {
			nodes = append(nodes, fn)
		}
	}
	sent, received, waited := make(map[string]bool), make(map[string]bool), false
	for _, node := range nodes {
		if node == nil {
			return Unknown
		}
		for n := range ast.Preorder(node) {
			switch n := n.(type) {
			case *ast.SendStmt:
				sent[channelName(n.Chan)] = true
			case *ast.UnaryExpr:
				if n.Op == token.ARROW {
					received[channelName(n.X)] = true
				}
			case *ast.CallExpr:
				symbol := m.symbolCalled(n)
				waited = waited || node == loop && (symbol == "sync.WaitGroup.Wait" || symbol == "golang.org/x/sync/errgroup.Group.Wait")
			}
		}
	}
	for name := range sent {
		waited = waited || received[name]
	}
	return answer(waited, true)
}

func channelName(e ast.Expr) string {
	if field, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		return field.Sel.Name
	}
	return types.ExprString(e)
}

func (m *Model) symbolCalled(call *ast.CallExpr) string {
	if fn, ok := typeutil.Callee(m.info, call).(*types.Func); ok && fn.Pkg() != nil {
		return ir.SymbolOf(fn)
	}
	return ""
}

// pauses reports whether a loop waits on a clock or in a callee, other than in the call by which a route leaves it.
func (m *Model) pauses(loop ast.Node, r *flow.Route) (found bool) {
	ast.Inspect(loop, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			if slices.ContainsFunc(r.Calls, func(s flow.Step) bool { return s.Node == n }) {
				return false
			}
			symbol := m.symbolCalled(n)
			found = found || symbol == "time.Sleep" || m.pkg.Symbol(symbol).Reaches(ir.Waits)
		case *ast.UnaryExpr:
			found = found || n.Op == token.ARROW && m.info.TypeOf(n).String() == "time.Time"
		}
		return true
	})
	return found
}

// queues reports whether a route may have to wait its turn, from a loop on: a lock or a channel comes before one of its calls.
func (m *Model) queues(r *flow.Route, loop *flow.Scope) bool {
	first := slices.IndexFunc(r.Calls, func(s flow.Step) bool { return s.Code == loop.Step.Code })
	seen := make(map[ast.Node]bool)
	for i, call := range r.Calls[max(first, 0):] {
		holder := call.Code.Node()
		if i == 0 {
			holder = loop.Step.Node
		}
		if holder != nil && call.Node != nil {
			if m.blocks(holder, call.Node.Pos(), seen) {
				return true
			}
		} else if slices.ContainsFunc(call.Code.Code[:max(call.Instr, 0)], func(in ir.Instr) bool { return in.Callee != nil && locks(in.Callee.Symbol()) }) {
			return true
		}
	}
	return false
}

// blocks reports whether the code before a position takes a lock or sends on a channel, itself or in a function of this package.
func (m *Model) blocks(code ast.Node, before token.Pos, seen map[ast.Node]bool) bool {
	for n := range ast.Preorder(code) {
		if n.End() > before {
			continue
		}
		switch n := n.(type) {
		case *ast.SendStmt:
			return true
		case *ast.CallExpr:
			symbol := m.symbolCalled(n)
			if locks(symbol) {
				return true
			}
			if fn := m.pkg.Symbol(symbol).Func(); fn != nil && fn.Node() != nil && !seen[fn.Node()] {
				if seen[fn.Node()] = true; m.blocks(fn.Node(), fn.Node().End(), seen) {
					return true
				}
			}
		}
	}
	return false
}

func locks(symbol string) bool {
	return strings.HasPrefix(symbol, "sync.") && strings.HasSuffix(symbol, ".Lock")
}
