// Package flow runs the register code of package ir on values that it only
// partly knows.
//
// A [Survey] runs one function with unknown arguments, following its calls, and
// lists the operations that it meets and the cycles that hold them. A cycle can
// then be tried: it runs again while one operation fails in every way that it
// can, and tells which failures come round and what happens on the way.
//
// Paths are merged wherever they meet. A value that differs between them becomes
// a union, which remembers the condition of each member. Nothing here knows what
// counts as a retry or as a fault.
package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// Limits of the work, in instructions run and conditions built.
const (
	followSteps = 40_000    // after these a survey follows no more calls
	originSteps = 3_000     // nor does the run of a function that sets a field
	trialSteps  = 200_000   // after these a trial gives up
	mostSteps   = 2_000_000 // after these a survey does
	totalSteps  = 8_000_000 // after these, in all the trials of one function, the rest give up
	mostWork    = 150_000   // or after building so many conditions
	deepest     = 14        // calls
)

// A Program is a package, and what has been worked out about its code.
// It is not safe for concurrent use.
type Program struct {
	*ir.Package
	layouts  map[*ir.Func]*layout
	targets  map[*ir.Callee]*target
	origins  map[string]*value
	keyNames map[string]bool
	filled   map[id]string // the field that each random value was first stored in
}

// NewProgram returns the program of a package.
func NewProgram(pkg *ir.Package) *Program {
	return &Program{pkg, make(map[*ir.Func]*layout), make(map[*ir.Callee]*target), make(map[string]*value), make(map[string]bool), make(map[id]string)}
}

// A Survey is what one function does, itself and through its calls.
type Survey struct {
	Ops    []*Op
	Cycles []*Cycle // those that hold an operation
	gaveUp bool
}

// TooLarge reports whether the function was given up on, at once or in its trials so far.
func (s *Survey) TooLarge() bool { return s.gaveUp || len(s.Cycles) > 0 && s.Cycles[0].m.overdrawn() }

// Rest frees what only speeds up further trials.
func (s *Survey) Rest() {
	if len(s.Cycles) > 0 {
		s.Cycles[0].m.conds.chosen = make(map[uint64]cond)
	}
}

// A Depth says which calls a survey follows to their operations, besides those
// in which the surveyed function may have a say.
type Depth uint8

// The depths.
const (
	Glance   Depth = iota // in cycles, those that tell more of a failure than an error
	InCycles              // all in cycles
	Everywhere
)

// Survey runs a function of the package.
func (p *Program) Survey(root ir.Root, depth Depth) *Survey {
	m := p.newMachine()
	m.reach, m.recursive = depth, root.Recursive
	m.start(root.Symbol)
	m.runUncalled()
	m.sendThroughConfigured()
	if m.exhausted() {
		return &Survey{gaveUp: true}
	}
	s := &Survey{Ops: m.ops}
	for _, op := range m.ops {
		for c := range op.enclosing() {
			if len(c.Ops) == 0 {
				s.Cycles = append(s.Cycles, c)
			}
			c.Ops = append(c.Ops, op)
		}
	}
	s.Ops = slices.DeleteFunc(s.Ops, func(op *Op) bool { return op.Imagined })
	return s
}

// A machine runs one function, and the trials of its cycles.
type machine struct {
	*Program
	conds
	steps int
	total int // of the runs before this one
	depth int // of the calls in progress

	reach     Depth
	recursive bool   // the surveyed function is a cycle itself
	within    *Cycle // the innermost one around the code that is running
	spread    Place  // for Op.Spread
	loops     int    // how many loops are running, other than one on trial
	hasty     bool   // a loop is on its last pass, to find its exits
	hangUp    bool   // on that pass, the connection that it serves is lost

	ops        []*Op
	embedded   int // how many calls went to an embedded database, and so are no ops
	uncalled   []pendingClosure
	called     map[*ir.Func]bool
	configured []configured

	trial   *trial   // nil in a survey
	tracer  *tracer  // nil unless it is making a trace
	watcher *watcher // nil unless it is finding an origin
}

func (p *Program) newMachine() *machine {
	return &machine{Program: p, conds: newConds(), called: make(map[*ir.Func]bool)}
}

func (m *machine) exhausted() bool {
	return m.steps > mostSteps || m.trial != nil && m.steps > trialSteps || m.spent() || m.overdrawn()
}

func (m *machine) overdrawn() bool { return m.total > totalSteps }

// start runs a function with unknown arguments.
func (m *machine) start(s *ir.Symbol) []result {
	fn := s.Func()
	if fn == nil {
		return nil
	}
	f := &frame{fn: fn, id: nameID(s.Name), module: s.Module, idempotent: s.Idempotent}
	return m.enter(&state{cond: always}, f, parameters(f), nil)
}

// parameters returns what a function that anyone may call is given.
func parameters(f *frame) []*value {
	var args []*value
	for i, class := range f.fn.Params {
		v := unknownValue(class, f.id.with(^id(i)), setting) // apart from the ids of instructions
		v.at = Place{f.fn.Param(i), f}
		if class == ir.Request {
			v.deps |= method
			v.served = f.fn.Handler
		}
		args = append(args, v)
	}
	return args
}

// A pendingClosure is a function literal of the surveyed function, and the state that made it.
type pendingClosure struct {
	closure *value
	st      *state
}

// runUncalled runs the function literals that were only stored or handed on.
func (m *machine) runUncalled() {
	for i := 0; i < len(m.uncalled); i++ {
		closure, st := m.uncalled[i].closure, m.uncalled[i].st
		if m.called[closure.fn] {
			continue
		}
		for j, capture := range closure.fn.Captures {
			if capture.Varies && capture.Class != ir.Context { // one is derived, not replaced
				m.forget(st, closure.elems[j], summary{deps: setting})
			}
		}
		maker := closure.at.frame
		f := &frame{fn: closure.fn, id: closure.id, parent: maker, depth: maker.depth + 1, closure: closure, module: maker.module}
		m.enter(st, f, parameters(f), closure.elems)
	}
}

// A target is what the catalog and the symbols say of a callee.
type target struct {
	lib    *catalog.Library
	row    catalog.Row
	symbol *ir.Symbol
	id     id
}

func (p *Program) targetOf(c *ir.Callee) *target {
	t := p.targets[c]
	if t == nil {
		t = &target{symbol: p.Symbol(c.Symbol()), id: nameID(c.Symbol())}
		t.lib, t.row = c.Row()
		p.targets[c] = t
	}
	return t
}
