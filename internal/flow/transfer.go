package flow

import (
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// StreamsElsewhere reports whether a function of another package, on the way to the operation, moves a body piece by piece.
func (op *Op) StreamsElsewhere() bool {
	for f := op.At.frame; f != nil; f = f.parent {
		if f.fn.Node() == nil && streams(f.fn) {
			return true
		}
	}
	return false
}

// streams does not count a copy that only drains a body.
func streams(fn *ir.Func) bool {
	count := 0
	for _, in := range fn.Code {
		switch {
		case in.Callee != nil && catalog.Streams(in.Callee.Symbol()):
			count++
		case in.Op == ir.Global && strings.HasSuffix(in.Sym, ".Discard"):
			count--
		}
	}
	return count > 0
}
