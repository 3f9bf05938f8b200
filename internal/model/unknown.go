package model

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
)

// UnknownBound returns why it is unknown when the retry gives up, or nil if that is known.
func (s *Site) UnknownBound() *reason.Reason {
	for _, c := range s.classifications() {
		if len(c.failures) == 0 || bound(s.model.paced([]*classification{c})).Limit != UnknownLimit {
			continue
		}
		switch use := c.cycle.Use; {
		case slices.ContainsFunc(c.followed(), func(schedule flow.Schedule) bool { return schedule.Lost }):
			return reason.New(reason.WorkLimit, s.Node, "the limit on work was reached while its attempts were counted")
		case queueMayGiveUp(c.cycle):
			return reason.New(reason.QueueDecides, s.Node, "the settings of %s decide how often a message comes back", c.cycle.Consumer.Name)
		case use != nil && policyBound(use).Limit == UnknownLimit:
			return reason.New(reason.HiddenPolicy, s.Node, "the policy or the context that %s is given is made out of sight", use.Name)
		}
		return reason.New(reason.UnclearExit, s.Node, "one way out depends on a call that cannot be seen into, or on a variable that other code may change")
	}
	return nil
}

// UnknownWait returns why the site's delay does not tell whether the waits have jitter, or whether there are any, or else nil.
func (s *Site) UnknownWait(d Delay) *reason.Reason {
	if d.Jitter != Unknown || !d.Immediate.Empty() {
		return nil
	}
	var at ast.Node = s.Node
	if len(d.Waits) > 0 {
		at = d.Waits[0]
	}
	for _, c := range s.classifications() {
		some := func(holds func(flow.Wait) bool) bool {
			return slices.ContainsFunc(c.failures, func(p flow.RetryPath) bool { return holds(p.Wait) })
		}
		switch use := c.cycle.Use; {
		case some(flow.Wait.Answered):
			return reason.New(reason.ServerWait, at, "the wait is taken from the answer")
		case some(flow.Wait.Foreign):
			return reason.New(reason.ComputedWait, at, "the wait comes from the clock, or from a call that cannot be seen into")
		case c.cycle.Consumer != nil:
			return reason.New(reason.QueueDecides, at, "the settings of %s decide when an item comes back", c.cycle.Consumer.Name)
		case use != nil && use.Policy.Stock.On():
			return reason.New(reason.ComputedWait, at, "the waits are the default ones of %s, which are not judged", use.Name)
		case use != nil:
			return reason.New(reason.HiddenPolicy, at, "the policy that %s is given is made out of sight", use.Name)
		case some(func(w flow.Wait) bool { return w.Perhaps }):
			return reason.New(reason.UnseenWait, at, "a channel, or a call that cannot be seen into, may take time between two attempts")
		}
	}
	return nil
}

// UnknownFailures returns why it is unknown which failures are repeated, or nil if that is known.
func (a *Attempt) UnknownFailures() *reason.Reason {
	var at ast.Node
	if a.Entry != nil {
		at = a.Entry
	}
	switch {
	case a.Protocol == catalog.Opaque && !a.MayRepeat.Meets(outcome.Statuses):
		return reason.New(reason.UnknownCallee, at, "%s is a func value or an interface's method, and no wiring shows what it calls", a.Name)
	case !a.MayRepeat.Without(a.Repeats).Empty():
		return reason.New(reason.UndecidedTest, at, "a test of how %s failed reads an error's text, a setting or a call that cannot be seen into", a.Name)
	}
	return nil
}
