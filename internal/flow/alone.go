package flow

import "github.com/retryvet/retryvet/internal/ir"

// Alone returns the cycles that the function which holds c has by itself, whatever its callers pass.
func (c *Cycle) Alone() (cycles []*Cycle) {
	home := c.At.frame.home()
	root := ir.Root{Symbol: &ir.Symbol{Name: home.fn.Name, Module: home.module, Code: home.fn}, Recursive: c.Form == Recursion}
	for _, other := range c.m.Explore(root, InCycles).Cycles {
		if other.At.Own() && other.Form == c.Form {
			cycles = append(cycles, other)
		}
	}
	return cycles
}
