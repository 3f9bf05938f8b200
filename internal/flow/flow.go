// Package flow runs the register code of package ir on values that it only
// partly knows.
//
// A [Exploration] runs one function with unknown arguments, following its calls, and
// lists the operations that it meets and the cycles that hold them. A cycle can
// then be run with injected faults: it runs again while one operation fails in every way that it
// can, and tells which failures come round and what happens on the way.
//
// Paths are merged wherever they meet. A value that differs between them becomes
// a union, which remembers the condition of each member. Nothing here knows what
// counts as a retry or as a fault.
package flow

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow/bdd"
	"github.com/retryvet/retryvet/internal/ir"
)

// A Program is a package, and what has been worked out about its code.
// It is not safe for concurrent use.
type Program struct {
	*ir.Package
	atHome   bool              // see [Program.AtHome]
	plain    *Program          // that a wired one was made from
	mayRetry func(*Cycle) bool // nil if any cycle may

	Steps int // how many instructions have been run in all

	layouts  map[*ir.Func]*layout
	targets  map[*ir.Callee]*target
	origins  map[string]*value
	keyNames map[string]bool
	filled   map[id]string // the field that each random value was first stored in
	settings *settings     // nil unless it runs code as it is wired
}

// NewProgram returns the program of a package.
func NewProgram(pkg *ir.Package) *Program {
	return &Program{
		Package: pkg, layouts: make(map[*ir.Func]*layout), targets: make(map[*ir.Callee]*target),
		origins: make(map[string]*value), keyNames: make(map[string]bool), filled: make(map[id]string),
	}
}

// An Exploration is what one function does, itself and through its calls.
type Exploration struct {
	Ops    []*Op
	Cycles []*Cycle // those that hold an operation
	// Listeners are the loops that hold none, but read from a connection.
	Listeners []*Cycle
	gaveUp    bool
}

// TooLarge reports whether the function was given up on, at once or in its injections so far.
func (s *Exploration) TooLarge() bool {
	return s.gaveUp || len(s.Cycles) > 0 && s.Cycles[0].m.gaveUp
}

// Rest frees what only speeds up further injections.
func (s *Exploration) Rest() {
	if len(s.Cycles) > 0 {
		s.Cycles[0].m.Shrink()
	}
}

// A Depth says which calls an exploration follows to their operations, besides those
// in which the explored function may have a say.
type Depth uint8

// The depths.
const (
	Shallow  Depth = iota // in cycles, those that tell more of a failure than an error
	InCycles              // all in cycles
	Everywhere
)

// Explore runs a function of the package.
func (p *Program) Explore(root ir.Root, depth Depth) *Exploration {
	m := p.newMachine()
	m.reach, m.recursive = depth, root.Recursive
	m.start(root.Symbol)
	m.runUncalled()
	m.sendThroughConfigured()
	return m.exploration()
}

// exploration returns what the machine has met.
func (m *machine) exploration() *Exploration {
	if m.exhausted() {
		return &Exploration{gaveUp: true}
	}
	s := &Exploration{Ops: m.ops}
	for _, op := range m.ops {
		for c := range op.enclosing() {
			if len(c.Ops) == 0 {
				s.Cycles = append(s.Cycles, c)
			}
			c.Ops = append(c.Ops, op)
		}
	}
	for _, c := range m.listeners {
		if len(c.Ops) == 0 {
			s.Listeners = append(s.Listeners, c)
		}
	}
	s.Ops = slices.DeleteFunc(s.Ops, func(op *Op) bool { return op.Synthetic })
	return s
}

// A machine runs one function, and the injections of its cycles.
type machine struct {
	*Program
	conds
	steps  int
	total  int  // of the runs before this one
	depth  int  // of the calls in progress
	gaveUp bool // some injection was too large

	reach     Depth
	recursive bool     // the explored function is a cycle itself
	within    *Cycle   // the innermost one around the code that is running
	spread    StackPos // for Op.Spread
	loops     int      // how many loops are running, other than one under injection
	widened   bool     // a loop is on its last pass, to find its exits
	hangUp    bool     // on that pass, the connection that it serves is lost

	ops        []*Op
	listeners  []*Cycle // the loops that read from a connection
	embedded   int      // how many calls went to an embedded database, and so are no ops
	uncalled   []pendingClosure
	called     map[*ir.Func]bool
	configured []configured
	wiring     wiring

	injection *injection // nil in an exploration
	visits    []Visit    // of the injection, if the code has points
	tracer    *tracer    // nil unless it is making a trace
	watcher   *watcher   // nil unless it is finding an origin
}

func (p *Program) newMachine() *machine {
	return &machine{Program: p, conds: bdd.New[id, predicate](mostWork), called: make(map[*ir.Func]bool)}
}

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
		v.at = StackPos{f.fn.Param(i), f}
		if class == ir.Request {
			v.taint |= method
			v.served = f.fn.Handler
		} else if name, ok := v.at.Node.(*ast.Ident); ok && class == ir.String && catalog.NamesMethod(name.Name) {
			v.taint |= method
		}
		args = append(args, v)
	}
	return args
}

// A pendingClosure is a function literal of the explored function, and the state that made it.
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
				m.forget(st, closure.elems[j], summary{taint: setting})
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

	deeds *deeds // once asked for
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
