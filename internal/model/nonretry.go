package model

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/reason"
)

// A NonRetry is code that runs again, but is neither a retry nor a supervisor.
type NonRetry struct {
	Node      ast.Node // the loop, label, function or call
	Operation string   // "" if the reason holds for all
	Reason    *reason.Reason
}

// causes gives each verdict in a user's words. The verb stands for the operation.
var causes = map[reason.Code]string{
	reason.DifferentItems:   "after a failure, the next call of %s is about another item, page or host",
	reason.StopsOnFailure:   "no failure of %s leads to another attempt",
	reason.IgnoresFailure:   "it goes round without testing whether %s failed",
	reason.CompareAndSwap:   "it repeats %s only after one named error, and after reading or changing something first",
	reason.Poll:             "it calls %s until the answer changes, and no failure is seen to go round",
	reason.Dispatch:         "it works through commands, of which only some call %s, and never waits for one that failed",
	reason.FixedRounds:      "it calls %s as many times whether that succeeds or fails",
	reason.Periodic:         "it calls %s on the same schedule whether that succeeds or fails, and is not seen to hold a connection",
	reason.NotHandedBack:    "an item for which %s fails is not seen to return to the queue that it came from",
	reason.AlwaysHandedBack: "the item goes back to its queue whether %s succeeds or fails",
	reason.Tolerated:        "the only errors of %s that go round are named ones, which it treats like a success",
	reason.ReadLoop:         "it reads from a connection with %s, and no lasting failure sends it round without a wait",
	reason.ConnectEnds:      "each round connects before it calls %s, and a failure to connect ends the loop",
	reason.NeverSucceeds:    "no success of %s was seen to end it or to go round",
}

// NonRetries tells why the loops and recursions of a declaration that are no sites are none.
func (m *Model) NonRetries(decl ast.Node) []NonRetry {
	m.once.Do(m.build)
	var found []NonRetry
	judged := make(map[ast.Node]bool)
	for _, s := range m.sites {
		if judged[s.Node] = true; s.Requeue != nil {
			judged[s.Requeue.Scope] = true
		}
	}
	var ops []*flow.Op
	if fn := m.holder(decl); fn != nil {
		exploration := m.explore(fn.Root)
		for _, c := range slices.Concat(exploration.Cycles, exploration.Listeners) {
			if c.At.Own() && !judged[c.At.Node] && c.Form != flow.Client {
				found, judged[c.At.Node] = append(found, m.verdicts(c)...), true
			}
		}
		ops = m.thorough(fn).Ops
	}
	for n := range ast.Preorder(decl) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			if !judged[n] {
				found = append(found, unexplored(n, ops))
			}
		}
	}
	slices.SortStableFunc(found, func(a, b NonRetry) int { return int(a.Node.Pos() - b.Node.Pos()) })
	return found
}

// verdicts returns the cause for each operation that a cycle does not retry.
func (m *Model) verdicts(c *flow.Cycle) (found []NonRetry) {
	for _, op := range slices.Concat(candidates(c), c.Reads) {
		call := newCall(op)
		entry := op.Last.LeadingFrom(c.At)
		call.rename(entry.Call())
		cause := m.classify(c, op).cause
		if m.classify(c, op).kind == supervisor && m.endsInOutage(c) {
			cause = reason.ConnectEnds
		}
		if text, ok := causes[cause]; ok && !slices.ContainsFunc(found, func(n NonRetry) bool { return n.Operation == call.Name }) {
			found = append(found, NonRetry{c.At.Node, call.Name, reason.New(cause, entry.Node, text, call.Name)})
		}
	}
	return found
}

// unexplored returns the cause for a loop that was never a cycle around an operation.
func unexplored(loop ast.Node, ops []*flow.Op) NonRetry {
	inLoop := func(call *ast.CallExpr) bool { return within(call, loop) }
	if slices.ContainsFunc(ops, func(op *flow.Op) bool { return slices.ContainsFunc(op.At.Path(), inLoop) }) {
		return NonRetry{Node: loop, Reason: reason.New(reason.DifferentItems, loop, "each round is about another item")}
	}
	return NonRetry{Node: loop, Reason: reason.New(reason.NoOperation, loop, "it makes no call that can fail and is seen to leave the process")}
}
