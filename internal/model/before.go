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
}

func (m *Model) statesOf(s *Site) map[point][]State {
	if m.marked == nil {
		m.marked = &marked{flow.NewProgram(m.pkg.WithPoints()), make(map[*Site]map[point][]State)}
	}
	states, known := m.marked.states[s]
	if known {
		return states
	}
	states = make(map[point][]State)
	m.marked.states[s] = states
	roots := m.marked.program.Roots()
	i := slices.IndexFunc(roots, func(root ir.Root) bool { return within(s.Node, root.Node) })
	if i < 0 {
		return states
	}
	// What the callees do can be too much to follow, and their results still tell most.
	for _, depth := range []flow.Depth{flow.InCycles, flow.Shallow} {
		for _, c := range m.marked.program.Explore(roots[i], depth).Cycles {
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
