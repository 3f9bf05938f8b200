package model

import (
	"go/ast"
	"slices"
)

// An Extent says how much work a deadline on a call would cover.
type Extent uint8

// The extents, least first.
const (
	Once      Extent = iota // each operation runs at most once
	Retried                 // some are repeated when they fail
	OpenEnded               // some run for each item, for ever, or after the call has returned
)

// ExtentOf returns the extent of what a call leads to.
func (m *Model) ExtentOf(call *ast.CallExpr) (extent Extent) {
	m.once.Do(m.build)
	fn := m.holder(call)
	if fn == nil {
		return Once
	}
	for _, op := range m.thorough(fn).Ops {
		if slices.Contains(op.Spread.Path(), call) {
			return OpenEnded
		}
		for _, c := range op.Within(nil) {
			if !slices.Contains(c.At.Path(), call) {
				continue
			}
			if m.classify(c, op).kind != retry {
				return OpenEnded
			}
			extent = Retried
		}
	}
	return extent
}
