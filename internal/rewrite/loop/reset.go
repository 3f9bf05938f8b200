package loop

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
)

// reset starts the count again after a success, or after a connection that lasted.
func (p *plan) reset(assignment string) {
	if p.needsTimedReset() {
		began := p.local("began", "started")
		at := p.at(p.top())
		p.require(p.complete && p.counter.kind != parameter)
		p.put(p.top(), opening, began+" := "+at.Call("time.Now"))
		for _, c := range p.checkpoints {
			at := p.at(c.place)
			cond := at.Call("time.Since", began) + " > " + at.Duration(healthyFor)
			steps := p.graph.At(c.place)
			failures := paths.Only(steps, func(s *paths.Step) bool { return s.Failed })
			if err := p.errorAt(c.place, failures); err != nil && len(failures) < len(steps) {
				cond = err.Name() + " == nil || " + cond
			}
			c.count = lines(when(cond, assignment), c.count)
		}
		return
	}
	places, complete := p.successes()
	p.require(complete || !p.caps)
	for _, place := range places {
		p.put(place, counting, assignment)
	}
	for _, c := range p.checkpoints {
		if c.cond != "" && p.polls() {
			c.otherwise = assignment
		}
	}
}

// successes returns places that only successes pass on their way round, as
// early as no failure can follow, and whether each passes one or a checkpoint.
func (p *plan) successes() (places []paths.Place, complete bool) {
	var checked []paths.Place
	for _, c := range p.checkpoints {
		checked = append(checked, c.place)
	}
	succeeds := func(s *paths.Step) bool { return s.Entry != nil && !s.Rounded && !p.failing(s) }
	pure := func(place paths.Place) bool {
		for s := range p.graph.After(place) {
			if p.failing(s) || s.Place == place && !succeeds(s) {
				return false
			}
		}
		return true
	}
	all := p.graph.Places()
	cover := p.graph.Cover(func(s *paths.Step) bool { return s.Entry != nil && !p.failing(s) }, checked...).
		Offer(all, func(place paths.Place) bool { return place.At != paths.Else && pure(place) }).Offer(all, pure)
	return cover.Places, cover.Complete()
}

// needsTimedReset reports whether a supervisor has no success by which to know that it was healthy.
func (p *plan) needsTimedReset() bool {
	if !p.site.Supervisor || p.loop == nil {
		return false
	}
	if p.blind {
		return true
	}
	if p.graph.Any(func(s *paths.Step) bool { return s.Last && s.Entry != nil && !s.Failed }) {
		return false
	}
	connects := p.graph.Any(func(s *paths.Step) bool { return s.Entry != nil && !s.Failed && !s.Repeats })
	return !connects || slices.ContainsFunc(p.site.Attempts, func(a *model.Attempt) bool { return a.Protocol == catalog.Opaque })
}
