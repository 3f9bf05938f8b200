package model

import (
	"maps"
	"slices"

	"github.com/retryvet/retryvet/internal/flow"
)

// A sequence is the routes of one entry to one dependency. Some may be taken
// one after the other while it fails, and then their requests add up.
type sequence struct {
	pathFinder
	routes     []*flow.Route
	paths      map[*flow.Route]*Path // of all the function's routes that have one
	successors flow.Successors
	whole      bool // the successors are all there
}

// addUp merges the paths that follow each other into the first of them.
func (c pathFinder) addUp(routes []*flow.Route, paths map[*flow.Route]*Path) {
	for len(routes) > 0 {
		s, first := sequence{pathFinder: c, paths: paths}, routes[0]
		routes = slices.DeleteFunc(slices.Clone(routes), func(r *flow.Route) bool {
			alike := r.Alike(first) && sameHost(r, first)
			if alike {
				s.routes = append(s.routes, r)
			}
			return alike
		})
		if len(s.routes) > 1 && len(s.withPaths()) > 0 {
			s.successors, s.whole = flow.Outage(s.routes)
			s.addAttemptsApart()
			s.addCallsInARow()
		}
	}
}

func (s sequence) withPaths() []*flow.Route {
	return slices.DeleteFunc(slices.Clone(s.routes), func(r *flow.Route) bool { return s.paths[r] == nil })
}

// addAttemptsApart counts an attempt that is written before or after its loop as one of the loop's.
func (s sequence) addAttemptsApart() {
	for _, r := range s.withPaths() {
		for side := range 2 {
			for _, q := range s.routes {
				pair := [2]*flow.Route{r, r}
				pair[side] = q
				if wait, ok := s.successors[pair]; ok && s.paths[r] != nil && s.absorb(r, q, wait) {
					break
				}
			}
		}
	}
}

// absorb adds q to the attempts of r, if all that it lacks is a retry loop of a function that it runs through.
func (s sequence) absorb(r, q *flow.Route, between flow.Wait) bool {
	stages, others := s.paths[r].Stages, s.stages(q)
	i := sharedStages(stages, others)
	if i == len(stages) || stages[i].Kind != Retry || stages[i].scope == nil || !slices.EqualFunc(stages[i+1:], others[i:], Stage.writtenAlike) {
		return false
	}
	if loop := stages[i].scope.Cycle; loop.Form != flow.Loop || !q.Last.LeadingFrom(loop.At).Known() {
		return false
	}
	if stages[i].Bound.Attempts > 0 {
		stages[i].Bound.Attempts++
	}
	stages[i].Waits.add(between, 1)
	delete(s.paths, q)
	return true
}

// addCallsInARow gives paths that are written alike a stage for the most of them that can follow each other.
func (s sequence) addCallsInARow() {
	for rest := s.withPaths(); len(rest) > 0; {
		p, row := s.paths[rest[0]], make(map[*flow.Route]bool)
		shared, fork := len(p.Stages), len(p.Calls)-1
		for _, r := range rest {
			if q := s.paths[r]; p.writtenAlike(q) {
				row[r], shared = true, min(shared, sharedStages(p.Stages, q.Stages))
				if q != p {
					fork = min(fork, sharedPrefix(p.Calls, q.Calls, func(a, b Location) bool { return a.CodeID == b.CodeID }))
				}
			}
		}
		first := rest[0]
		rest = slices.DeleteFunc(rest, func(r *flow.Route) bool { return row[r] })

		stage := Stage{Kind: Sequence, Name: p.Calls[fork].Holder, Location: p.Calls[fork], Bound: Bound{Limit: Capped, Attempts: s.longest(row)}}
		if !s.whole && stage.Bound.Attempts < len(row) {
			stage.Bound.Attempts = 0
		} else if stage.Bound.Attempts == 1 {
			continue
		}
		stage.Waits.add(s.successors.Wait(), max(stage.Bound.Attempts-1, 0))
		p.Stages = slices.Insert(p.Stages, shared, stage)
		maps.DeleteFunc(s.paths, func(r *flow.Route, _ *Path) bool { return row[r] && r != first })
	}
}

// longest returns the most routes of a row that one run can take.
func (s sequence) longest(row map[*flow.Route]bool) int {
	counts := make([]int, len(s.routes)) // of the runs that end with each route
	for i, r := range s.routes {
		for j, q := range s.routes[:i] {
			if _, ok := s.successors[[2]*flow.Route{q, r}]; ok {
				counts[i] = max(counts[i], counts[j])
			}
		}
		if row[r] {
			counts[i]++
		}
	}
	return slices.Max(counts)
}

// sharedStages returns how many stages two paths run through together.
func sharedStages(a, b []Stage) int {
	return sharedPrefix(a, b, func(s, t Stage) bool {
		return s.scope == t.scope && s.deadline == t.deadline && (s.scope != nil || s.Kind == TimeLimit)
	})
}

func sharedPrefix[T any](a, b []T, same func(T, T) bool) (n int) {
	for n < min(len(a), len(b)) && same(a[n], b[n]) {
		n++
	}
	return n
}

func (s Stage) writtenAlike(t Stage) bool {
	return s.Kind == t.Kind && s.CodeID == t.CodeID && s.Bound == t.Bound && s.Waits == t.Waits
}

func (p *Path) writtenAlike(q *Path) bool {
	return p.Limit == q.Limit && p.Timeout == q.Timeout && p.Context == q.Context && slices.EqualFunc(p.Stages, q.Stages, Stage.writtenAlike) &&
		slices.EqualFunc(p.Guards, q.Guards, func(g, h Guard) bool { return g.CodeID == h.CodeID })
}
