package paths

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A Position says where a Place is in relation to its node.
type Position uint8

// The positions.
const (
	Before Position = iota // a statement of a block or case
	End                    // of a block or case
	Else                   // the else branch that an if statement lacks, or the default of a switch
	Test                   // the condition of an if statement, which can be added to

	jumped   // after a goto to a labelled statement
	returned // after the operands of a return statement
)

// A Place is somewhere that statements can be put.
type Place struct {
	At   Position
	Node ast.Node
}

// Pos returns a position whose scope is that of the place.
func (p Place) Pos() token.Pos {
	switch node := p.Node.(type) {
	case *ast.IfStmt:
		if p.At == Else || p.At == Test {
			return node.Cond.End() - 1
		}
	case *ast.SwitchStmt:
		if p.At == Else {
			return node.Body.Lbrace
		}
	case *ast.TypeSwitchStmt:
		if p.At == Else {
			return node.Body.Lbrace
		}
	case *ast.BlockStmt:
		if p.At == End {
			return node.Rbrace
		}
	}
	if p.At == End {
		return p.Node.End()
	}
	return p.Node.Pos()
}

// order returns where in the file code for the place is written.
func (p Place) order() token.Pos {
	if p.At == Else {
		return p.Node.End()
	}
	return p.Pos()
}

// A Step is a state at a place.
type Step struct {
	State
	Place Place
	// Failed reports that the attempt, or something after it, has failed.
	Failed bool
	// Repeats reports that the step can lead to another attempt.
	Repeats bool
	// Last reports that the next thing that happens is another attempt.
	Last bool

	next, previous []*Step
}

// Next returns the steps that can directly follow s.
func (s *Step) Next() []*Step { return s.next }

// A Graph holds the paths through a region.
type Graph struct {
	walker *walker
	places []Place
	steps  map[Place][]*Step
}

func (g *Graph) add(place Place, steps []*Step) {
	if g.steps[place] == nil {
		g.places = append(g.places, place)
	}
	g.steps[place] = steps
}

// At returns the steps at a place.
func (g *Graph) At(place Place) []*Step { return g.steps[place] }

// Only returns the steps that match.
func Only(steps []*Step, match func(*Step) bool) []*Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return !match(s) })
}

// Steps returns the steps that match.
func (g *Graph) Steps(match func(*Step) bool) []*Step {
	var steps []*Step
	for _, place := range g.places {
		for _, step := range g.steps[place] {
			if match(step) {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// Any reports whether some step matches.
func (g *Graph) Any(match func(*Step) bool) bool { return len(g.Steps(match)) > 0 }

// Places returns the places for statements that some path reaches, in source order.
func (g *Graph) Places() []Place {
	places := slices.DeleteFunc(slices.Clone(g.places), func(p Place) bool { return p.At > Else || len(g.steps[p]) == 0 })
	slices.SortStableFunc(places, func(a, b Place) int { return int(a.order() - b.order()) })
	return places
}

// Holder returns the variable, visible at a place, whose value matches on each of the steps. Of several it returns the last declared.
func (g *Graph) Holder(place Place, steps []*Step, match func(*types.Var, *Step) bool) *types.Var {
	return g.walker.Local(place.Pos(), func(v *types.Var) bool {
		return len(steps) > 0 && !slices.ContainsFunc(steps, func(s *Step) bool { return !match(v, s) })
	})
}

// Eval returns the value of e in a state.
func (g *Graph) Eval(e ast.Expr, s State) Value { return g.walker.eval(e, s) }

// Origins returns the expressions of this package that may have made an error,
// and those whose errors these quote. A nil one is not known.
func (g *Graph) Origins(err Value) []ast.Expr {
	origins := []ast.Expr{err.made}
	for i := 0; i < len(origins); i++ {
		also := g.walker.also[origins[i]]
		for _, other := range also {
			// Beside one that is known, an unknown error is the transport's.
			if origins[i] != nil && (other != nil || len(also) == 1) && !slices.Contains(origins, other) {
				origins = append(origins, other)
			}
		}
	}
	return origins
}

// After returns the steps that follow those at some places within one attempt, and those steps.
func (g *Graph) After(places ...Place) map[*Step]bool {
	from := g.Steps(func(s *Step) bool { return slices.Contains(places, s.Place) })
	return reach(from, func(s *Step) []*Step {
		return slices.DeleteFunc(slices.Clone(s.next), func(next *Step) bool { return s.Entry == nil && next.Entry != nil })
	})
}

// A Return is a return statement as one path reaches it.
type Return struct {
	*Step
	Stmt   *ast.ReturnStmt
	Values []Value
}

// Returns lists the ways in which the region, which is in a function of the given signature, returns.
func (g *Graph) Returns(signature *types.Signature) []Return {
	var returns []Return
	for _, step := range g.Steps(func(s *Step) bool { return s.Place.At == returned }) {
		stmt := step.Place.Node.(*ast.ReturnStmt)
		values := g.walker.values(stmt.Results, signature.Results().Len(), step.State)
		if len(stmt.Results) == 0 {
			for i := range values {
				values[i] = step.Of(signature.Results().At(i))
			}
		}
		returns = append(returns, Return{step, stmt, values})
	}
	return returns
}

// reach returns the given steps and all that can be reached from them.
func reach(from []*Step, neighbours func(*Step) []*Step) map[*Step]bool {
	seen := make(map[*Step]bool)
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if step := queue[0]; !seen[step] {
			seen[step] = true
			queue = append(queue, neighbours(step)...)
		}
	}
	return seen
}
