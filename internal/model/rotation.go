package model

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// rotations returns the failures after which a loop takes the next of some servers, and never runs out of them.
// A loop that tries each server once is no retry, but this one comes back to the first.
func (s *classification) rotations() []flow.RetryPath {
	c := s.cycle
	if c.Form != flow.Loop || !c.Forever || !s.SuccessEnds || s.op.Protocol == catalog.Opaque || c.At.Node == nil || !takesTurns(c.At.Node) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Paths), func(p flow.RetryPath) bool {
		unreachable := p.Outcomes.Meets(outcome.Transport) && p.Has(flow.Noticed) && !p.Named
		return !unreachable || p.Has(flow.Received) || !endless(c.Unroll(s.op, p, 0))
	})
}

// takesTurns reports whether some code takes a remainder by the length of a list, or calls something named like a choice of server.
func takesTurns(code ast.Node) bool {
	for n := range ast.Preorder(code) {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			if size, ok := n.Y.(*ast.CallExpr); ok && n.Op == token.REM && ir.CalleeText(size.Fun) == "len" {
				return true
			}
		case *ast.CallExpr:
			if catalog.PicksServer(ir.CalleeText(n.Fun)) {
				return true
			}
		}
	}
	return false
}
