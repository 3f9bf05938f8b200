package paths

import (
	"go/ast"
	"maps"
	"slices"
)

// classify decides which steps repeat and which have failed.
func (g *Graph) classify() {
	all := g.Steps(func(*Step) bool { return true })
	for _, step := range all {
		// A test of the outcome that cannot be decided is taken to let a success out.
		step.Last = step.Last && (!step.doubt || step.erred || step.Outcome.failure())
	}
	for step := range reach(g.Steps(func(s *Step) bool { return s.Last }), func(s *Step) []*Step { return s.previous }) {
		step.Repeats = true
	}

	routes := g.routes()
	failed := make(map[attempted]bool)
	for _, step := range all {
		key := attempted{step.Entry, step.Outcome}
		if _, ok := failed[key]; !ok {
			failed[key] = routes.failed(key)
		}
		step.Failed = failed[key]
	}

	// Another error is a failure too, unless its path joins that of a success.
	succeeds := func(s *Step) bool { return s.Entry != nil && !s.Rounded && !s.erred && !s.Failed && s.Repeats }
	joins := g.Steps(func(s *Step) bool { return s.erred && !s.Failed && slices.ContainsFunc(g.steps[s.Place], succeeds) })
	harmless := reach(joins, func(s *Step) []*Step {
		return slices.DeleteFunc(slices.Concat(s.previous, s.next), func(s *Step) bool { return !s.erred })
	})
	for _, step := range all {
		step.Failed = step.Failed || step.erred && !harmless[step]
		if step.doubt && !step.Failed && !step.Repeats {
			g.steps[step.Place] = slices.DeleteFunc(g.steps[step.Place], func(s *Step) bool { return s == step && s.Place.At != returned })
		}
	}
}

// attempted is one outcome of one call.
type attempted struct {
	entry *ast.CallExpr
	Outcome
}

// routes holds the places through which each outcome goes round with no further error.
type routes map[attempted]map[Place]bool

func (g *Graph) routes() routes {
	found := make(routes)
	ends := g.Steps(func(s *Step) bool { return s.Last && !s.erred })
	for step := range reach(ends, func(s *Step) []*Step {
		return slices.DeleteFunc(slices.Clone(s.previous), func(before *Step) bool { return before.Entry != s.Entry })
	}) {
		key := attempted{step.Entry, step.Outcome}
		if found[key] == nil {
			found[key] = make(map[Place]bool)
		}
		found[key][step.Place] = true
	}
	return found
}

// failed reports whether the code takes an outcome for a failure. It does not
// for a status that it ignores, and does for the 200 where it accepts only 201.
func (r routes) failed(key attempted) bool {
	like := func(status int) bool {
		return maps.Equal(r[key], r[attempted{key.entry, Outcome{Status: status}}])
	}
	switch {
	case key.Status == 0 || r[key] == nil:
		return key.failure()
	case like(200) && like(201) && like(202) && like(204):
		return false
	}
	return key.failure() || like(400) || like(500)
}
