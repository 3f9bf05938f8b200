package model

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/reason"
)

// decideRequeue is [classification.decide] for the cycle of one item.
func (s *classification) decideRequeue() (cycleKind, reason.Code) {
	switch {
	case s.Cost == 0:
		return notRetry, ""
	case len(s.Paths) == 0 || len(s.failures) == 0 && s.SuccessEnds:
		return notRetry, reason.NotHandedBack
	case len(s.failures) == 0 || !s.SuccessEnds: // such as a connection that returns to its pool
		return notRetry, reason.AlwaysHandedBack
	}
	return retry, ""
}

// unasked reports whether a queue takes a failed item back by itself. The code then chooses
// neither what is repeated nor when, so it answers only for the retries that it adds.
func unasked(c *flow.Cycle) bool {
	return c.Consumer != nil && (c.Queue.ByError || c.Consumer.Ack != nil)
}

// leftToQueue reports whether the failures of a cycle go back on a queue's own schedule. A controller is
// meant to repeat all that it does until the world agrees, so what it repeats is not judged.
func leftToQueue(c *flow.Cycle) bool {
	return len(c.Handbacks) > 0 && all(c.Handbacks, func(h flow.Handback) bool { return h.Throttled })
}

// queueMayGiveUp reports whether a cycle may have a limit that is not in its code.
func queueMayGiveUp(c *flow.Cycle) bool {
	return c.Consumer != nil && (c.Queue.Limited || !c.Consumer.Tireless)
}

// retriedWithin reports whether a retry that the author chose lies between a cycle and its operation.
func (m *Model) retriedWithin(c *flow.Cycle, op *flow.Op) bool {
	return op.Retries > 0 || slices.ContainsFunc(op.Within(c), func(inner *flow.Cycle) bool {
		return (inner.Use == nil || !comesWithSDK(inner.Use.Library)) && m.classify(inner, op).kind == retry
	})
}

// comesWithSDK reports whether a library's retry is one that nobody chose: nearly every handler calls some SDK.
func comesWithSDK(lib *catalog.Library) bool { return lib.Protocol == catalog.Remote }

// describeRequeue makes a site a Requeue, if its failures go round by a queue or a goroutine.
func (s *Site) describeRequeue(c *flow.Cycle) {
	if len(c.Handbacks) == 0 || s.Supervisor {
		return
	}
	first := c.Handbacks[0].At
	h := &Handback{Consumer: c.Consumer, Scope: c.At.Node, Throttled: leftToQueue(c)}
	switch {
	case c.Consumer != nil:
		h.Via = c.Consumer.Name
	case c.Form == flow.Requeue:
		h.Via = "its channel"
	case first.Call() != nil && ir.CalleeText(first.Call().Fun) == "time.AfterFunc":
		h.Via = "time.AfterFunc"
	default:
		h.Via = "go"
	}
	if s.Requeue = h; s.Form != Helper {
		// A function that settles messages for many callers is no place to judge one of them.
		s.Form, s.Node = Requeue, cmp.Or(first.OwnCall().Node, s.Node)
	}
	if c.Consumer == nil {
		return
	}
	for _, one := range s.classifications() {
		h.addRetries(s.model, one)
	}
	for _, a := range s.Attempts {
		a.Inner = nil
		if h.Throttled {
			s.OwnsAttempts, a.OwnsMethod, a.OwnsBody, a.OwnsTimeout = false, false, false, false
		}
	}
}

// addRetries adds the outermost retry between a handler and one of its operations.
func (h *Handback) addRetries(m *Model, s *classification) {
	for _, layer := range m.layers(s, s.cycle.At) {
		if h.Scope == nil || layer.Library != nil && comesWithSDK(layer.Library.Library) {
			continue
		}
		at := layer.Node
		if _, isLoop := at.(ast.Stmt); !isLoop || !within(at, h.Scope) {
			path := s.op.At.Path()
			i := slices.IndexFunc(path, func(call *ast.CallExpr) bool {
				_, literal := call.Fun.(*ast.FuncLit)
				return !literal && within(call, h.Scope)
			})
			if i < 0 {
				return
			}
			at = path[i]
		}
		if !slices.ContainsFunc(h.Retries, func(r Redelivered) bool { return r.At == at }) {
			h.Retries = append(h.Retries, Redelivered{layer, at})
		}
		return
	}
}

// repeated returns the code that runs for each attempt, or the call that leads to it.
func (s *Site) repeated() ast.Node {
	if s.Form == Requeue {
		return cmp.Or(s.Requeue.Scope, s.Node)
	}
	return s.Node
}
