package model

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
)

// samples is how many operations under one call are tried, of those that no rule can tell apart.
const samples = 3

// candidates returns the operations of a cycle that are worth an injection. Every call
// that the cycle makes has some. Under each, writes come first, then whatever is seen
// to leave the process, then the nearest.
func candidates(c *flow.Cycle) []*flow.Op {
	ops := slices.Clone(c.Ops)
	slices.SortStableFunc(ops, func(a, b *flow.Op) int { return cmp.Or(rank(a)-rank(b), a.At.Depth()-b.At.Depth()) })
	type call struct{ node, closure ast.Node }
	taken, chosen := make(map[call][]*flow.Op), make(map[*flow.Op]bool)
	for _, op := range ops {
		function, _ := c.Supplier(op)
		under := call{op.Last.LeadingFrom(function).Node, function.Node}
		others := taken[under]
		// Beside an operation that is seen to send, an opaque call is a hook or a detail.
		detail := op.Protocol == catalog.Opaque && len(others) > 0 && others[0].Protocol != catalog.Opaque
		covered := len(others) >= samples && slices.ContainsFunc(others, func(other *flow.Op) bool { return alike(c, op, other) })
		if !c.Detours(op) && !detail && !covered && !slices.ContainsFunc(others, op.Same) {
			taken[under], chosen[op] = append(others, op), true
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Ops), func(op *flow.Op) bool { return !chosen[op] })
}

func rank(op *flow.Op) int {
	switch {
	case isWrite(op):
		return 0
	case op.Protocol != catalog.Opaque:
		return 1
	}
	return 2
}

func isWrite(op *flow.Op) bool { return op.Method == "POST" || op.Method == "PATCH" }

// alike reports whether two operations of a cycle agree in all that a rule asks of an attempt.
func alike(c *flow.Cycle, a, b *flow.Op) bool {
	if a.Protocol == catalog.Opaque || b.Protocol == catalog.Opaque {
		return a.Protocol == b.Protocol && a.Retries == b.Retries
	}
	sameWrite := isWrite(a) == isWrite(b) && (!isWrite(a) || a.MethodAt.Node == b.MethodAt.Node && a.Endpoint == b.Endpoint)
	sameTimeout := a.Unlimited == b.Unlimited && a.Context == b.Context
	sameLayers := a.Retries == b.Retries && a.Cutoff == b.Cutoff &&
		slices.EqualFunc(a.Within(c), b.Within(c), func(x, y *flow.Cycle) bool { return x.Name == y.Name })
	return a.Protocol == b.Protocol && a.Body.Known() == b.Body.Known() && sameWrite && sameTimeout && sameLayers
}
