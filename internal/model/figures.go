package model

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// Following one costly retry on each of hundreds of paths would take minutes. If on
// so many in a row from one entry it cannot be counted, it is unknown on the rest of those.
const (
	mostUncounted = 4
	costly        = 2_000 // steps of one injection
)

// A Source says where a figure comes from. The zero Source stands for a constant in the code.
type Source struct {
	Text string // "default of flag -retries"
	// Setting is the name by which a user can give the value, if there is one.
	Setting string `json:",omitzero"`
	// Symbol names in full a field or variable whose value no wiring has shown.
	Symbol string `json:",omitzero"`
}

// AsSet ends the text of a source whose value was given.
const AsSet = ", as set"

// DependencySource stands for a retry inside a dependency that the catalog does not describe.
var DependencySource = Source{Text: "the dependency's source"}

func newSource(s *flow.Source) Source {
	switch {
	case s == nil:
		return Source{}
	case s.Set:
		return Source{s.String() + AsSet, s.Name, s.Symbol}
	}
	return Source{s.String(), s.Name, s.Symbol}
}

func attemptsSource(cycle *flow.Cycle, attempts int) Source {
	if attempts == 0 {
		unset := cycle.Unset()
		// The work in the loop compares figures too, such as a status, so only a name tells the cap.
		for _, fits := range []func(string) bool{catalog.TunesRetries, catalog.NamesLimit} {
			if i := slices.IndexFunc(unset, func(s *flow.Source) bool { return fits(s.Name) }); i >= 0 {
				return newSource(unset[i])
			}
		}
		return Source{}
	}
	if s := cycle.Source(attempts); s != nil || cycle.Use == nil {
		return newSource(s)
	}
	_, setsAttempts := cycle.Use.Options[catalog.Attempts]
	_, setsRetries := cycle.Use.Options[catalog.Retries]
	_, setsConfig := cycle.Use.Options[catalog.Config]
	if setsAttempts || setsRetries || setsConfig || attempts != int(cycle.Use.Policy.Attempts.Number) {
		return Source{}
	}
	return Source{Text: "library default"}
}

// A count is the attempts that a setting was seen to allow a retry.
type count struct {
	setting  string
	attempts int
}

// figures returns the bound and the waits of the retry at a spot.
func (c pathFinder) figures(at ir.CodeID, s *classification) (Bound, Waits) {
	watched := c.uncounted != nil && s.Cost > costly
	// What has capped a retry on one path caps it on all, and spares following it again.
	for _, earlier := range c.counted[at] {
		if source := s.cycle.Source(earlier.attempts); watched && source != nil && source.Name == earlier.setting {
			return Bound{Limit: Capped, Attempts: earlier.attempts}, Waits{Unknown: true}
		}
	}
	if watched && c.uncounted[at] >= mostUncounted {
		return Bound{Limit: UnknownLimit}, Waits{Unknown: true}
	}
	s = s.abridged()
	b := bound(c.paced([]*classification{s}))
	if watched && b.uncounted() {
		c.uncounted[at]++
	} else if watched {
		c.uncounted[at] = 0
	}
	if source := s.cycle.Source(b.Attempts); c.counted != nil && b.Attempts > 0 && source != nil {
		if n := (count{source.Name, b.Attempts}); !slices.Contains(c.counted[at], n) {
			c.counted[at] = append(c.counted[at], n)
		}
	}
	return b, waits(s, b.Attempts)
}

func (b Bound) uncounted() bool { return b.Attempts == 0 && b.Limit > CancelOnly }

// abridged spares following each entry of a long table of statuses, once the first shows
// that the count cannot be told. It keeps 429, and one failure for each way of going round.
func (s *classification) abridged() *classification {
	const long = 6
	if len(s.failures) <= long || len(s.schedules) > 0 {
		return s
	}
	short := *s
	short.failures = s.failures[:1:1]
	if !bound([]*classification{&short}, nil).uncounted() {
		return s
	}
	for _, path := range s.failures {
		alike := func(kept flow.RetryPath) bool { return comeRoundAlike(kept, path) }
		if path.Outcomes.Meets(outcome.Of(429)) || !slices.ContainsFunc(short.failures, alike) {
			short.failures = append(short.failures, path)
		}
	}
	return &short
}
