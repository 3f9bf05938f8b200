package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
)

// A cycleKind is what a cycle is, with respect to one of its operations.
type cycleKind uint8

const (
	notRetry cycleKind = iota
	retry
	supervisor
)

// A classification is the injection of one operation in one cycle.
type classification struct {
	cycle *flow.Cycle
	op    *flow.Op
	info  *types.Info
	flow.Injection
	kind  cycleKind
	cause reason.Code // why it is no retry

	// failures are the retry paths that run the same operation again, having seen it fail.
	failures, successes []flow.RetryPath
	schedules           []flow.Schedule // of the failures, once asked for
	rotates             bool            // the failures are [classification.rotations]
}

type injectionKey struct {
	cycle *flow.Cycle
	op    *flow.Op
}

func (m *Model) classify(cycle *flow.Cycle, op *flow.Op) *classification {
	s := m.classifications[injectionKey{cycle, op}]
	if s != nil {
		return s
	}
	if op.Reads {
		return &classification{cycle: cycle, op: op, cause: reason.ReadLoop}
	}
	s = &classification{cycle: cycle, op: op, info: m.info, Injection: cycle.InjectFaults(op)}
	s.SuccessEnds = (s.SuccessEnds || m.endsOnSuccess[s.call()]) && !m.runsItsCount(cycle.At.Node)
	for _, path := range s.Paths {
		if path.Outcomes.Meets(outcome.Success) {
			s.successes = append(s.successes, path)
		} else if path.Has(flow.Noticed) && !path.Moved {
			s.failures = append(s.failures, path)
		}
	}
	if len(s.failures) == 0 {
		s.failures = s.rotations()
		s.rotates = len(s.failures) > 0
	}
	// The statuses in an SDK's error are not followed, but a retry that looks for an overload in one repeats what the SDK does.
	if op.Protocol == catalog.Remote && s.seeksOverload() {
		s.Repeats = s.Repeats.Union(outcome.Error)
	}
	s.Repeats = s.Repeats.Intersect(outcomes(s.failures))
	// Only a retry that stops on some status shows that a callee which is out of sight makes errors of them.
	if unseen := op.Protocol == catalog.Opaque || op.Cutoff != ""; op.Wraps && unseen && outcome.Statuses.Without(outcomes(s.failures)).Empty() {
		s.Repeats = s.Repeats.Without(outcome.Statuses)
	}
	s.kind, s.cause = s.decide(func() bool {
		return slices.ContainsFunc(op.Within(cycle), func(inner *flow.Cycle) bool { return m.classify(inner, op).kind == retry })
	})
	m.classifications[injectionKey{cycle, op}] = s
	return s
}

// A retriedCall is a call that is written in a cycle, or in the function that is handed to it.
type retriedCall struct{ cycle, call ast.Node }

func (s *classification) call() retriedCall {
	function, _ := s.cycle.Supplier(s.op)
	return retriedCall{s.cycle.At.Node, s.op.Last.LeadingFrom(function).Node}
}

func outcomes(paths []flow.RetryPath) (set outcome.Set) {
	for _, path := range paths {
		set = set.Union(path.Outcomes)
	}
	return set
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// repaired reports whether a retry path singles out its failure and does something about it.
func repaired(path flow.RetryPath) bool {
	overload := outcome.Range(500, 599).Union(outcome.Of(408, 429, 4, 8, 14))
	return path.Named && path.Has(flow.Repaired) && !path.Outcomes.Meets(overload) || renews(path)
}

// seeksOverload reports whether the code looks for 429 or a 5xx status in an error or a reply's body.
func (s *classification) seeksOverload() bool { return s.Throttled || s.Overloaded }

// refused reports whether what sends a reply round is no answer that has yet to change, but a refusal in its body.
func (s *classification) refused(success flow.RetryPath) bool {
	return s.seeksOverload() || renews(success)
}

// renews reports whether a retry path takes an answer for a refusal, and logs in again. Some APIs refuse with status 200.
func renews(path flow.RetryPath) bool {
	return path.Has(flow.Renewed) && !path.Moved && !path.Wait.Seen() && !path.Outcomes.Meets(outcome.Transport)
}

// decide tells what the cycle is, and the cause if it is no retry. This is decided nowhere else.
func (s *classification) decide(retriedBeneath func() bool) (cycleKind, reason.Code) {
	reconnects, dispatches := s.reconnects(), s.dispatches()
	ends := s.SuccessEnds && !(reconnects && s.cycle.Forever) && !dispatches
	plain := slices.IndexFunc(s.successes, func(p flow.RetryPath) bool { return p.Outcomes.Meets(outcome.Of(200)) })
	opaque := s.op.Protocol == catalog.Opaque
	// A connect loop beneath a supervisor may take all its failures.
	delegates := len(s.failures) == 0 && reconnects && !s.SuccessEnds && retriedBeneath()
	switch {
	case s.cycle.Form == flow.Requeue:
		return s.decideRequeue()
	case len(s.failures) == 0 && !delegates:
		return notRetry, s.whyNoFailure()
	case s.cycle.Use != nil && (ends || s.cycle.Use.Retry.Trigger != catalog.NotDone):
		return retry, ""
	case opaque && s.asksYesOrNo():
		return notRetry, reason.Poll
	case ends && opaque && all(s.failures, repaired):
		return notRetry, reason.CompareAndSwap
	case ends && !opaque && plain >= 0 && s.Repeats.Empty() && !outcomes(s.failures).Meets(outcome.Transport) && !s.refused(s.successes[plain]):
		return notRetry, reason.Poll
	case ends && plain >= 0 && s.tolerates(s.successes[plain]):
		return notRetry, reason.Tolerated
	case ends && plain >= 0 && s.watches(s.successes[plain]):
		return notRetry, reason.Periodic
	case ends && plain >= 0 && s.cycle.Forever && s.receives(s.op):
		return supervisor, ""
	case ends && plain >= 0 && !s.receives(s.op) && s.receives(s.cycle.Ops[0]) && !slices.ContainsFunc(s.failures, pauses):
		return notRetry, reason.DifferentItems // the next attempt waits for another message
	case ends:
		return retry, ""
	case plain < 0 && s.op.Connects && s.cycle.Forever: // it holds the connection for good
		return supervisor, ""
	case plain < 0:
		return notRetry, reason.NeverSucceeds
	}

	// Success goes round too: through a list of items, or for the life of the process.
	success := s.successes[plain]
	switch schedule := s.cycle.Unroll(s.op, success, 0); {
	case finite(schedule) && !s.cycle.Forever && len(s.failures) > 0 && (success.Moved || slices.ContainsFunc(s.followed(), endless)):
		return retry, "" // only a success gets on to the next item
	case schedule.Attempts > 0, (schedule.Counted || schedule.Lost) && !s.cycle.Forever:
		return notRetry, reason.FixedRounds
	case s.iterates():
		return notRetry, reason.DifferentItems
	case s.keepsTime(success):
		return notRetry, reason.Periodic
	case reconnects, slices.ContainsFunc(s.failures, s.changesPace):
		return supervisor, ""
	case dispatches:
		return notRetry, reason.Dispatch
	}
	return notRetry, reason.Periodic
}

// tolerates reports whether the only failures that go round are named ones, such as the end of a
// stream, which go on just as a success does: at once, and to whatever that would have done next.
func (s *classification) tolerates(success flow.RetryPath) bool {
	return s.op.Protocol != catalog.HTTP && s.op.Protocol != catalog.GRPC && !success.Wait.Seen() &&
		all(s.failures, func(p flow.RetryPath) bool { return p.Named && !p.Wait.Seen() && !p.Wait.Perhaps })
}

// watches reports whether the cycle is a check that runs at its own pace for the life of the process.
// Some answer may end it, but nobody is waiting for that answer.
func (s *classification) watches(success flow.RetryPath) bool {
	samePace := all(s.failures, func(p flow.RetryPath) bool { return p.Wait.Same(success.Wait) })
	return s.cycle.Form == flow.Loop && s.cycle.Forever && s.cycle.Mute() && success.Wait.Seen() && !success.Wait.Sometimes && samePace && !s.op.Connects
}

// keepsTime reports whether one ticker begins each round, however the last one ended. A failure
// may slow it down, but its phase is the process's own, so an outage brings no clients into step.
func (s *classification) keepsTime(success flow.RetryPath) bool {
	return success.Wait.Ticks && len(s.failures) > 0 && all(s.failures, func(p flow.RetryPath) bool { return p.Wait.Ticks && len(p.Wait.Places) <= len(success.Wait.Places) })
}

// receives reports whether a loop takes what a server sends through op, and has no caller that waits for
// a result. Something that it receives may end it, but it is not there for that.
func (s *classification) receives(op *flow.Op) bool {
	call := op.Last.LeadingFrom(s.cycle.At).Call()
	return call != nil && s.cycle.Form == flow.Loop && s.cycle.Mute() && catalog.Receives(ir.CalleeText(call.Fun))
}

func pauses(p flow.RetryPath) bool { return p.Wait.Seen() }

// iterates reports whether the loop's condition advances an iterator, which will run out.
func (s *classification) iterates() bool {
	if loop, ok := s.cycle.At.Node.(*ast.ForStmt); ok {
		call, ok := loop.Cond.(*ast.CallExpr)
		return ok && catalog.Advances(ir.CalleeText(call.Fun))
	}
	return false
}

// asksYesOrNo reports whether the loop keeps only the boolean of a call, and drops its error.
func (s *classification) asksYesOrNo() bool {
	call := s.call()
	if call.cycle == nil || call.call == nil {
		return false
	}
	for n := range ast.Preorder(call.cycle) {
		if assign, ok := n.(*ast.AssignStmt); ok && len(assign.Lhs) == 2 && drops(assign, call.call) {
			return s.info.TypeOf(assign.Lhs[0]) == types.Typ[types.Bool]
		}
	}
	return false
}

// reconnects reports whether the operation opens a connection that is used, and then opened again.
func (s *classification) reconnects() bool {
	holds := func(p flow.RetryPath) bool { return p.Has(flow.Held) && !p.Moved }
	return (s.op.Protocol == catalog.Connect || s.op.Streaming) && !slices.ContainsFunc(s.successes, skipsOp) && slices.ContainsFunc(s.successes, holds)
}

// dispatches reports whether the cycle is working through commands: it may go round
// without its opaque call, and never waits for that call.
func (s *classification) dispatches() bool {
	return s.op.Protocol == catalog.Opaque && slices.ContainsFunc(s.successes, skipsOp) &&
		all(s.failures, func(p flow.RetryPath) bool { return !p.Wait.Seen() })
}

func skipsOp(p flow.RetryPath) bool { return p.Has(flow.SkippedOp) }

// whyNoFailure tells why no failure counts as repeated. It has no answer if the work was cut short.
func (s *classification) whyNoFailure() reason.Code {
	failed := slices.DeleteFunc(slices.Clone(s.Paths), func(p flow.RetryPath) bool { return p.Outcomes.Meets(outcome.Success) })
	switch {
	case s.Cost == 0:
		return ""
	case len(failed) == 0:
		return reason.StopsOnFailure
	case slices.ContainsFunc(failed, func(p flow.RetryPath) bool { return p.Moved }):
		return reason.DifferentItems
	}
	return reason.IgnoresFailure
}

func endless(c flow.Schedule) bool { return scheduleBound(c).Limit <= CancelOnly }

func finite(c flow.Schedule) bool { return c.Attempts > 0 || c.Counted }

// changesPace reports whether a failure is followed by another wait than a success.
func (s *classification) changesPace(failure flow.RetryPath) bool {
	skipsWait := func(l flow.RetryPath) bool {
		return !l.Has(flow.SkippedOp) && l.Wait.Sometimes && failure.Wait.Seen() && !failure.Wait.Sometimes
	}
	return !failure.Has(flow.Received) && all(s.successes, func(success flow.RetryPath) bool {
		switch {
		case !success.Outcomes.Meets(outcome.Of(200)):
			return true
		case success.Has(flow.SkippedOp):
			return !failure.Wait.Within(success.Wait) || slices.ContainsFunc(s.successes, skipsWait)
		case failure.Wait.Seen():
			return !failure.Wait.Same(success.Wait) || success.Wait.Sometimes && !failure.Wait.Sometimes
		}
		return success.Wait.Seen() && !success.Wait.Sometimes && !failure.Wait.Perhaps && !failure.Has(flow.Layered)
	})
}

func comeRoundAlike(a, b flow.RetryPath) bool { return a.Events == b.Events && a.Wait.Same(b.Wait) }

// followed returns the schedule of each failure.
func (s *classification) followed() []flow.Schedule {
	most := 0
	if use := s.cycle.Use; use != nil && use.Policy.Attempts.State == catalog.Constant {
		most = int(use.Policy.Attempts.Number)
	}
	for _, path := range s.failures[len(s.schedules):] {
		// A client may tell a dozen statuses apart far beneath the cycle. Where each round is dear, those that come round alike share a schedule.
		const dear = 10_000
		alike := func(other flow.RetryPath) bool {
			return comeRoundAlike(other, path) && other.Outcomes.Meets(outcome.Of(429)) == path.Outcomes.Meets(outcome.Of(429))
		}
		if i := slices.IndexFunc(s.failures[:len(s.schedules)], alike); i >= 0 && s.Cost > dear {
			s.schedules = append(s.schedules, s.schedules[i])
		} else {
			s.schedules = append(s.schedules, s.cycle.Unroll(s.op, path, most))
		}
	}
	return s.schedules
}
