package paths

import (
	"maps"
	"slices"
)

// A Cover is a choice of places, of which each wanted path to another attempt passes just one.
type Cover struct {
	graph  *Graph
	want   func(*Step) bool
	passed []Place
	// Places are those that Offer accepted.
	Places []Place
}

// Cover begins a cover of the repeating paths whose steps are wanted. The
// paths through the given places count as covered already.
func (g *Graph) Cover(want func(*Step) bool, covered ...Place) *Cover {
	return &Cover{graph: g, want: func(s *Step) bool { return s.Repeats && want(s) }, passed: slices.Clone(covered)}
}

// Offer takes, in order, each suitable place that covers some path and none for a second time.
func (c *Cover) Offer(places []Place, suitable func(Place) bool) *Cover {
	taken := c.onCoveredPaths()
	for _, place := range places {
		steps := c.wanted(c.graph.steps[place])
		if len(steps) > 0 && !slices.ContainsFunc(steps, func(s *Step) bool { return taken[s] }) && suitable(place) {
			c.passed = append(c.passed, place)
			c.Places = append(c.Places, place)
			taken = c.onCoveredPaths()
		}
	}
	return c
}

// Complete reports whether every wanted path is covered.
func (c *Cover) Complete() bool {
	return len(c.unguarded(c.open(c.graph.Steps(func(s *Step) bool { return s.Last })))) == 0
}

// unguarded returns the steps that some wanted path reaches without passing a place that is taken.
func (c *Cover) unguarded(steps []*Step) []*Step {
	starts := c.open(c.graph.Steps(func(step *Step) bool {
		return len(step.previous) == 0 || slices.ContainsFunc(step.previous, func(s *Step) bool { return !c.continues(s, step) })
	}))
	reached := reach(starts, func(s *Step) []*Step { return c.open(s.next) })
	return Only(steps, func(s *Step) bool { return reached[s] })
}

func (c *Cover) open(steps []*Step) []*Step { return slices.DeleteFunc(c.wanted(steps), c.covered) }

// continues reports whether a wanted step goes on with the same attempt as the one before it.
func (c *Cover) continues(previous, step *Step) bool {
	return c.want(previous) && previous.Entry == step.Entry
}

func (c *Cover) wanted(steps []*Step) []*Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return !c.want(s) })
}

func (c *Cover) covered(s *Step) bool { return slices.Contains(c.passed, s.Place) }

// onCoveredPaths returns the steps of the wanted paths through the places that are taken.
func (c *Cover) onCoveredPaths() map[*Step]bool {
	covered := c.wanted(c.graph.Steps(c.covered))
	steps := reach(covered, func(s *Step) []*Step { return c.wanted(s.next) })
	maps.Copy(steps, reach(covered, func(s *Step) []*Step { return c.wanted(s.previous) }))
	return steps
}

// Guards reports whether the wanted paths through a place all pass one that is taken, before or after it.
func (c *Cover) Guards(place Place) bool {
	for step := range reach(c.unguarded(c.open(c.graph.steps[place])), func(s *Step) []*Step { return c.open(s.next) }) {
		if step.Last {
			return false
		}
	}
	return true
}
