package model

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
)

// A WiredCap is a count of attempts that a retry gets from an argument, a field or a default.
type WiredCap struct {
	// At is the expression that first passes the count on, or else the retry or the call that leads to it.
	At       ast.Node
	Retry    string // the function or library that repeats
	Attempts int
	// Default names the setting behind the count, such as "default of flag -retries". It is "" for a constant.
	Default string
}

// WiredCaps returns the caps that this package gives to retries, other than those that its sites show by themselves.
func (m *Model) WiredCaps() (caps []WiredCap) {
	m.once.Do(m.build)
	if m.pkg == nil {
		return nil
	}
	program := m.newWirer().asWired
	for _, fn := range m.functions {
		if !m.maySetCap(fn) {
			continue
		}
		judge, ways := m.judge(program), make(map[uint64]bool)
		for run := range program.Runs(fn.Root) {
			clear(judge.classifications)
			for _, retries := range judge.retriesOf(run.Exploration, ways) {
				for _, s := range retries {
					if c, ok := m.wiredCap(s.cycle, bound(judge.paced([]*classification{s})).Attempts); ok && s.kind == retry && !slices.Contains(caps, c) {
						caps = append(caps, c)
					}
				}
			}
			run.Rest()
		}
	}
	return caps
}

// maySetCap spares the functions that only call others, which a run as wired would follow everywhere.
func (m *Model) maySetCap(fn function) bool {
	decl, _ := fn.Node.(*ast.FuncDecl)
	wrapsHelper := decl != nil && fn.Reaches(ir.Repeats) && m.takesOperation(decl)
	uncounted := func(s *Site) bool { return !s.OwnsSchedule || s.Bound.Attempts == 0 && s.Bound.Limit > CancelOnly }
	return fn.Wires || wrapsHelper || slices.ContainsFunc(m.SitesIn(fn.Node), uncounted)
}

func (m *Model) wiredCap(c *flow.Cycle, attempts int) (_ WiredCap, ok bool) {
	figure, ok := c.Cap(attempts)
	shown := func(s *Site) bool { return s.OwnsSchedule && s.Name == c.Name && s.Bound.Attempts == attempts }
	if !ok || attempts == 0 || slices.ContainsFunc(m.sites, shown) {
		return WiredCap{}, false
	}
	found := WiredCap{Retry: c.Name, Attempts: attempts, Default: defaultOf(figure)}
	if count := passed(figure); count != nil {
		found.At = count
		return found, true
	}
	// Nothing here passes the default on, so it is for the package that uses the retry to answer for it.
	found.At = cmp.Or(c.At.Node, c.At.OwnCall().Node)
	return found, slices.ContainsFunc(m.sites, func(s *Site) bool { return s.Node == found.At })
}
