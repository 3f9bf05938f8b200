package model

import (
	"slices"

	"github.com/retryvet/retryvet/internal/flow"
)

// The questions below find the code that answers for a fault which shows in several places.

// Holder names the function that holds the retry or sets its client up, as "pkg.F". It is "" if that is unknown.
func (s *Site) Holder() string { return s.holder }

// UserOf names the function whose work a layer beneath the retry repeats. That
// is the layer itself, unless it is a helper to which another function hands that work.
func (s *Site) UserOf(layer Layer) string {
	for _, outer := range s.classifications() {
		for _, c := range outer.op.Within(outer.cycle) {
			if _, handed := c.Supplier(outer.op); c.Name == layer.Name && handed != c.At && handed.Known() && !handed.Own() {
				return handed.Func()
			}
		}
	}
	return layer.Name
}

// GivenCap returns the attempts that a caller gives a helper by an argument, a policy or a default.
// It returns 0 if they are unknown, or if the helper fixes them itself and so answers for them.
func (s *Site) GivenCap() int {
	if s.Form != Helper || s.OwnsSchedule || s.Supervisor {
		return 0
	}
	m := s.model
	m.mu.Lock()
	defer m.mu.Unlock()
	given := bound(m.paced(s.classifications())).Attempts
	if given == 0 {
		return 0
	}
	for _, c := range s.classifications()[0].cycle.Alone() {
		fixes := func(op *flow.Op) bool { return bound(m.paced([]*classification{m.classify(c, op)})).Attempts == given }
		if slices.ContainsFunc(candidates(c), fixes) {
			return 0
		}
	}
	return given
}
