package loop

import (
	"fmt"
	"slices"

	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A checkpoint is where a failure is counted, and where the retry decides
// whether to go on and how long to wait. Each failure passes one, as late as
// can be, so that the author's logs and exits come first.
type checkpoint struct {
	place paths.Place
	cond  string // tells the failures from what else passes; "" if nothing does
	wait  *wait  // the author's, if it is here

	adds   *step // the first step of a wait that is added here
	bumps  bool  // the author's counter is incremented here
	breaks bool  // the last attempt of a counted loop leaves here

	count, body, otherwise string // its code
}

func (p *plan) placeCheckpoints() {
	wanted := p.failing
	if !p.caps && !p.parts.Has(Backoff|Budget|Grow|Keep|Log) {
		wanted = func(s *paths.Step) bool { return p.failing(s) && p.asking(s) != nil }
	}
	waitAt := make(map[paths.Place]*wait)
	var waits []paths.Place
	for _, w := range p.waits {
		if !p.isShared(w) {
			waitAt[before(w.host)] = w
			waits = append(waits, before(w.host))
		}
	}
	latest := p.latest()
	waited := p.afterWaits()

	var cover *paths.Cover
	for _, needsCause := range []bool{p.caps || p.parts.Has(Budget|Keep|Log), false} {
		suits := func(pure bool) func(paths.Place) bool {
			return func(place paths.Place) bool {
				cond, ok := p.tells(place)
				return ok && (cond == "" || !pure) && p.canAsk(place) && (!needsCause || p.knowsCause(place))
			}
		}
		unwaited := slices.DeleteFunc(slices.Clone(latest), waited)
		for _, pure := range []bool{true, false} {
			cover = p.graph.Cover(wanted).Offer(waits, suits(true)).Offer(unwaited, suits(pure)).Offer(latest, suits(pure))
			if p.complete = cover.Complete(); p.complete {
				break
			}
		}
		if p.complete {
			break
		}
	}
	p.require(p.complete || !p.caps && !p.parts.Has(RetryAfter|Budget))
	for _, place := range cover.Places {
		c := &checkpoint{place: place, wait: waitAt[place]}
		c.cond, _ = p.tells(place)
		if c.wait != nil && (c.cond != "" || c.wait.length == nil || c.wait.host != c.wait.stmt && p.caps) {
			c.wait = nil
		}
		p.checkpoints = append(p.checkpoints, c)
	}
}

// latest returns the places of the retry, last first.
func (r *retry) latest() []paths.Place {
	places := slices.DeleteFunc(r.graph.Places(), func(place paths.Place) bool { return place.Pos() < r.round[0].Pos() })
	slices.Reverse(places)
	return places
}

// afterWaits returns a test for the places that some path reaches only after it has waited.
func (r *retry) afterWaits() func(paths.Place) bool {
	waited := make(map[paths.Place]bool)
	for _, w := range r.waits {
		for s := range r.graph.After(w.place()) {
			waited[s.Place] = waited[s.Place] || !s.Rounded && s.Entry != nil && (s.Place != w.place() || w.host != w.stmt)
		}
	}
	return func(place paths.Place) bool { return waited[place] }
}

// tells returns the condition that holds at a place for the failures that go round, and for nothing else.
func (r *retry) tells(place paths.Place) (cond string, ok bool) {
	steps := r.graph.At(place)
	failures := paths.Only(steps, r.failing)
	others := paths.Only(steps, func(s *paths.Step) bool { return !r.failing(s) })
	if !slices.ContainsFunc(failures, func(s *paths.Step) bool { return !s.Rounded }) {
		return "", false
	}
	if len(others) == 0 {
		return "", true
	}
	if slices.ContainsFunc(others, func(s *paths.Step) bool { return s.Failed || s.Entry == nil }) {
		return "", false
	}
	errs := paths.Only(failures, func(s *paths.Step) bool { return s.Outcome.Status == 0 })
	err := r.errorAt(place, failures)
	if err == nil {
		err = r.errorAt(place, errs)
	}
	if err == nil || slices.ContainsFunc(others, func(s *paths.Step) bool { return s.Of(err).Kind != paths.Nil }) {
		return "", false
	}
	rest := paths.Only(failures, func(s *paths.Step) bool { return !s.Of(err).NonNil() })
	if len(rest) == 0 {
		return err.Name() + " != nil", true
	}
	resp := r.responseAt(place, append(rest, others...))
	if resp == nil || !source.Is(resp.Type(), "*net/http.Response") {
		return "", false
	}
	return fmt.Sprintf("%s != nil || %s.StatusCode >= 400", err.Name(), resp.Name()), true
}
