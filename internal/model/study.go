package model

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A nature is what a cycle is, with respect to one of its operations.
type nature uint8

const (
	lookAlike nature = iota
	retry
	supervisor
)

// A study is the trial of one operation in one cycle.
type study struct {
	cycle *flow.Cycle
	op    *flow.Op
	flow.Trial
	nature nature

	// failures are the laps that run the same operation again, having seen it fail.
	failures, successes []flow.Lap
	courses             []flow.Course // of the failures, once asked for
}

type trialKey struct {
	cycle *flow.Cycle
	op    *flow.Op
}

func (m *Model) study(cycle *flow.Cycle, op *flow.Op) *study {
	s := m.studies[trialKey{cycle, op}]
	if s != nil {
		return s
	}
	s = &study{cycle: cycle, op: op, Trial: cycle.Try(op)}
	s.SuccessEnds = s.SuccessEnds || m.glanced[s.call()]
	for _, lap := range s.Laps {
		if lap.Outcomes.Meets(outcome.Success) {
			s.successes = append(s.successes, lap)
		} else if lap.Has(flow.Noticed) && !lap.Moved {
			s.failures = append(s.failures, lap)
		}
	}
	s.Repeats, s.nature = s.Repeats.Intersect(outcomes(s.failures)), s.classify()
	m.studies[trialKey{cycle, op}] = s
	return s
}

// A retriedCall is a call that is written in a cycle, or in the function that is handed to it.
type retriedCall struct{ cycle, call ast.Node }

func (s *study) call() retriedCall {
	function, _ := s.cycle.Supplier(s.op)
	return retriedCall{s.cycle.At.Node, s.op.Last.LeadingFrom(function).Node}
}

func outcomes(laps []flow.Lap) (set outcome.Set) {
	for _, lap := range laps {
		set = set.Union(lap.Outcomes)
	}
	return set
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// repaired reports whether a lap singles out its failure and does something about it.
func repaired(lap flow.Lap) bool {
	overload := outcome.Range(500, 599).Union(outcome.Of(408, 429, 4, 8, 14))
	return lap.Named && lap.Has(flow.Repaired) && !lap.Outcomes.Meets(overload)
}

// classify decides whether the cycle is a retry. This is decided nowhere else.
func (s *study) classify() nature {
	reconnects := (s.op.Protocol == catalog.Connect || s.op.Streaming) && all(s.successes, func(l flow.Lap) bool { return !l.Has(flow.Strayed) }) &&
		slices.ContainsFunc(s.successes, func(l flow.Lap) bool { return l.Has(flow.Held) && !l.Moved })
	// A loop that may go round without an opaque call, and never waits for it, is working through commands or items.
	dispatches := s.op.Protocol == catalog.Opaque && slices.ContainsFunc(s.successes, func(l flow.Lap) bool { return l.Has(flow.Strayed) }) &&
		all(s.failures, func(l flow.Lap) bool { return !l.Wait.Seen() })
	ends := s.SuccessEnds && !(reconnects && s.cycle.Forever) && !dispatches
	plain := slices.IndexFunc(s.successes, func(l flow.Lap) bool { return l.Outcomes.Meets(outcome.Of(200)) })
	switch {
	case len(s.failures) == 0 && (!reconnects || s.SuccessEnds):
		return lookAlike
	case s.cycle.Use != nil && (ends || s.cycle.Use.Retry.Trigger != catalog.NotDone):
		return retry
	case ends && s.op.Protocol == catalog.Opaque && all(s.failures, repaired):
		return lookAlike // compare and swap
	case ends && s.op.Protocol != catalog.Opaque && s.Repeats.Empty() && !outcomes(s.failures).Meets(outcome.Transport) && plain >= 0:
		return lookAlike // a poll, which a failure may well end
	case ends:
		return retry
	case plain < 0 && s.op.Connects && s.cycle.Forever: // it holds the connection for good
		return supervisor
	case plain < 0:
		return lookAlike
	}

	// Success goes round too: through a list of items, or for the life of the process.
	switch course := s.cycle.Follow(s.op, s.successes[plain], 0); {
	case finite(course) && !s.cycle.Forever && len(s.failures) > 0 && (s.successes[plain].Moved || slices.ContainsFunc(s.followed(), endless)):
		return retry
	case course.Attempts > 0, (course.Counted || course.Lost) && !s.cycle.Forever:
		return lookAlike
	case reconnects, slices.ContainsFunc(s.failures, s.changesPace):
		return supervisor
	}
	return lookAlike
}

func endless(c flow.Course) bool { return courseBound(c).Limit <= CancelOnly }

func finite(c flow.Course) bool { return c.Attempts > 0 || c.Counted }

// changesPace reports whether a failure is followed by another wait than a success.
func (s *study) changesPace(failure flow.Lap) bool {
	skipsWait := func(l flow.Lap) bool {
		return !l.Has(flow.Strayed) && l.Wait.Sometimes && failure.Wait.Seen() && !failure.Wait.Sometimes
	}
	return !failure.Has(flow.Received) && all(s.successes, func(success flow.Lap) bool {
		switch {
		case !success.Outcomes.Meets(outcome.Of(200)):
			return true
		case success.Has(flow.Strayed):
			return !failure.Wait.Within(success.Wait) || slices.ContainsFunc(s.successes, skipsWait)
		case failure.Wait.Seen():
			return !failure.Wait.Same(success.Wait) || success.Wait.Sometimes && !failure.Wait.Sometimes
		}
		return success.Wait.Seen() && !success.Wait.Sometimes && !failure.Wait.Perhaps && !failure.Has(flow.Layered)
	})
}

// followed returns the course of each failure.
func (s *study) followed() []flow.Course {
	most := 0
	if use := s.cycle.Use; use != nil && use.Policy.Attempts.State == catalog.Constant {
		most = int(use.Policy.Attempts.Number)
	}
	for _, lap := range s.failures[len(s.courses):] {
		s.courses = append(s.courses, s.cycle.Follow(s.op, lap, most))
	}
	return s.courses
}
