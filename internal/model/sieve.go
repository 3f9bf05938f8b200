package model

import (
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
)

// A sieve tells the cycles that are a retry of something when their function runs by itself.
// Wiring and callers change what one retries and how often, but make no retry of another loop.
type sieve struct {
	*Model
	atHome  *flow.Program
	names   map[*ir.Func]string
	retries map[*ir.Symbol]map[*ir.Func]bool // the code of each imported function that holds one
}

func (m *Model) newSieve() *sieve {
	w := &sieve{Model: m, atHome: m.program.AtHome(), retries: make(map[*ir.Symbol]map[*ir.Func]bool)}
	w.atHome.Sift(w.mayRetry)
	return w
}

func (w *sieve) mayRetry(c *flow.Cycle) bool {
	if c.Use != nil {
		return true
	}
	if c.At.Code().Node() != nil {
		return slices.ContainsFunc(w.sites, func(s *Site) bool { return s.cycle.node == c.At.Node && s.cycle.form == c.Form })
	}
	s := w.symbolOf(c.At.Code())
	if s == nil || c.Form == flow.Recursion && !slices.Contains(s.Refs, s.Name) {
		return false
	}
	if w.retries[s] == nil {
		j := w.judge(w.atHome)
		w.retries[s] = make(map[*ir.Func]bool)
		for _, c := range j.program.Explore(w.rootOf(s), flow.Shallow).Cycles {
			retries := func(op *flow.Op) bool { return j.classify(c, op).kind != notRetry }
			if c.Use == nil && c.At.Own() && (j.promising(c) || slices.ContainsFunc(candidates(c), retries)) {
				w.retries[s][c.At.Code()] = true
			}
		}
	}
	return w.retries[s][c.At.Code()]
}

func (w *sieve) rootOf(s *ir.Symbol) ir.Root {
	if i := slices.IndexFunc(w.functions, func(fn function) bool { return fn.Symbol == s }); i >= 0 {
		return w.functions[i].Root
	}
	return ir.Root{Symbol: s, Recursive: slices.Contains(s.Refs, s.Name)}
}

// symbolOf returns the symbol of the declaration that holds some code, or nil.
func (w *sieve) symbolOf(code *ir.Func) *ir.Symbol {
	if w.names[code] == "" {
		w.names = w.pkg.Names() // more has been lowered since
	}
	name, _, _ := strings.Cut(w.names[code], "$")
	return w.pkg.Symbol(name)
}
