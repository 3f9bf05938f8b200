package model

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
)

// A State is what holds at a statement after an attempt has ended in some ways.
type State struct {
	flow.Visit
	Attempt *Attempt
}

// StatesBefore returns the states in which control reaches a statement of a block between
// two attempts. There are none if the retry was too much work to follow.
func (s *Site) StatesBefore(stmt ast.Stmt) []State { return s.model.statesOf(s)[point{stmt, false}] }

// StatesAfter is like [Site.StatesBefore], for the states in which the statement ends and the next begins.
func (s *Site) StatesAfter(stmt ast.Stmt) []State { return s.model.statesOf(s)[point{stmt, true}] }

type point struct {
	stmt  ast.Stmt
	after bool
}

// marked is the package once more, with its statements marked.
type marked struct {
	program *flow.Program
	states  map[*Site]map[point][]State
	roots   map[ast.Node]ir.Root

	// The sites of one function are asked about in a row, so only its explorations are kept.
	explored ast.Node
	cycles   map[flow.Depth][]*flow.Cycle
}

func (m *marked) cyclesOf(fn ast.Node, depth flow.Depth) []*flow.Cycle {
	if m.explored != fn {
		m.explored, m.cycles = fn, make(map[flow.Depth][]*flow.Cycle)
	}
	root, lowered := m.roots[fn]
	if _, known := m.cycles[depth]; lowered && !known {
		m.cycles[depth] = m.program.Explore(root, depth).Cycles
	}
	return m.cycles[depth]
}

func (m *Model) statesOf(s *Site) map[point][]State {
	if m.marked == nil {
		m.marked = &marked{program: flow.NewProgram(m.pkg.WithPoints()), states: make(map[*Site]map[point][]State), roots: make(map[ast.Node]ir.Root)}
		for _, root := range m.marked.program.Roots() {
			m.marked.roots[root.Node] = root
		}
	}
	states, known := m.marked.states[s]
	if known {
		return states
	}
	states = make(map[point][]State)
	m.marked.states[s] = states
	fn := m.holder(s.Node)
	if fn == nil {
		return states
	}
	// What the callees do can be too much to follow, and their results still tell most.
	for _, depth := range []flow.Depth{flow.InCycles, flow.Shallow} {
		for _, c := range m.marked.cyclesOf(fn.Node, depth) {
			if s.cycle.is(keyOf(c)) && follow(c, s.Attempts, states) {
				return states
			}
		}
	}
	return states
}

// A cycleKey tells a cycle from all others, in any run of its function.
type cycleKey struct {
	form flow.Form
	name string
	node ast.Node
	path []*ast.CallExpr
}

func keyOf(c *flow.Cycle) cycleKey { return cycleKey{c.Form, c.Name, c.At.Node, c.At.Path()} }

func (a cycleKey) is(b cycleKey) bool {
	return a.form == b.form && a.name == b.name && a.node == b.node && slices.Equal(a.path, b.path)
}

// follow fills in the states after each attempt, or none, and reports which.
func follow(c *flow.Cycle, attempts []*Attempt, states map[point][]State) bool {
	ops := candidates(c)
	for _, a := range attempts {
		i := slices.IndexFunc(ops, func(op *flow.Op) bool { return slices.Equal(op.At.Path(), a.Path) })
		if i < 0 {
			i = slices.IndexFunc(ops, func(op *flow.Op) bool { return slices.Contains(op.At.Path(), a.Entry) })
		}
		var visits []flow.Visit
		if i >= 0 {
			visits = c.Visits(ops[i])
		}
		if len(visits) == 0 {
			clear(states)
			return false
		}
		for _, v := range visits {
			at := point{v.Point.Stmt, v.Point.After}
			states[at] = append(states[at], State{v, a})
		}
	}
	return true
}
