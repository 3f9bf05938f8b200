package model

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/outcome"
)

// Many functions can see one retry, by calling it. Each part of it is judged
// from just one of them: the function that has the last word on that part.

// ownsSchedule reports whether the bound and delay are judged from the explored function.
func (m *Model) ownsSchedule(c *flow.Cycle) bool {
	turned := func(p flow.StackPos) bool { return p.Meets(c.At) }
	switch {
	case c.Form == flow.Client:
		return c.Ops[0].Synthetic && slices.ContainsFunc(c.Use.Scheduled(), flow.StackPos.Own)
	case c.Hook:
		return c.At.Node != nil
	case c.At.Own(), c.Form == flow.Library && slices.ContainsFunc(c.Use.Scheduled(), turned):
		return true
	case c.Module == m.pkg.Module || beneathTransport(c):
		return false
	}
	// A helper of another module is judged at the call that leaves this one with a closure.
	supplied := func(op *flow.Op) bool { _, handed := c.Supplier(op); return handed != c.At }
	return c.At.Departure().Own() && slices.ContainsFunc(c.Ops, supplied)
}

// beneathTransport reports whether the way to a cycle leads through a RoundTrip method, which answers for it.
func beneathTransport(c *flow.Cycle) bool { return c.Transport.Known() && !c.Transport.Own() }

// ownership tells which parts of an attempt are judged from the explored function.
type ownership struct{ outcomes, method, body, timeout bool }

func (m *Model) owns(c *flow.Cycle, op *flow.Op) (o ownership) {
	_, handed := c.Supplier(op)
	o.outcomes = handed.Meets(c.At)
	if c.Form == flow.Client || c.Hook {
		o.outcomes = m.ownsSchedule(c)
	}
	if op.Synthetic || beneathTransport(c) && c.Module == m.pkg.Module {
		return o
	}
	owns := func(p flow.StackPos) bool {
		if c.Form == flow.Client {
			return p.Meets(c.At) || c.Use.Made.Own()
		}
		if _, factory := c.SupplierOf(p); c.Holds(p) && factory != c.At {
			return factory.Meets(c.At)
		}
		return o.outcomes && (c.Holds(p) || !p.Known()) || p.Meets(c.At)
	}
	o.method = isWrite(op) && owns(op.MethodAt)
	// A helper that is given a reader is judged for it by itself.
	o.body = op.Body.Known() && owns(op.Body) && (c.Form == flow.Client || o.outcomes || op.Request.Meets(c.At))
	o.timeout = c.Form == flow.Client && c.At.Own() || c.Form != flow.Client && (o.outcomes || op.Request.Own() && c.Holds(op.Request))
	return o
}

// promising reports whether a cycle may be a retry of a call that was not followed.
// Most are not, and that can be told without running the call.
func (m *Model) promising(c *flow.Cycle) bool {
	return slices.ContainsFunc(candidates(c), func(op *flow.Op) bool {
		if unasked(c) { // only a retry beneath it matters
			return op.Unfollowed && op.MayRetry && c.At.Own()
		}
		if !op.Unfollowed || !m.ownsSchedule(c) && m.owns(c, op) == (ownership{}) {
			return false
		}
		s := m.classify(c, op)
		if call := s.call(); s.kind == retry && s.SuccessEnds && call.cycle != nil && call.call != nil {
			m.endsOnSuccess[call] = true
		}
		return s.kind != notRetry || c.At.Own() && s.maySpin() && !spin(c, op).Outcomes.Empty() ||
			s.SuccessEnds && slices.ContainsFunc(s.Paths, func(l flow.RetryPath) bool { return l.Has(flow.Noticed) && l.Outcomes.Meets(outcome.Failure) })
	})
}

// site returns what the explored function answers for in a cycle, or nil.
func (m *Model) site(c *flow.Cycle) *Site {
	if c.Form == flow.Loop && m.runsItsCount(c.At.Node) { // it is no retry, and all that it calls may be costly to follow
		return nil
	}
	return m.withSpin(m.retrySite(c), c)
}

// retrySite is [Model.site] for what is a retry or a supervisor.
func (m *Model) retrySite(c *flow.Cycle) *Site {
	s := &Site{Name: c.Name, Transport: c.Transport.Known(), OwnsSchedule: m.ownsSchedule(c), Library: libraryUse(c.Use)}
	var classifications []*classification
	for _, op := range candidates(c) {
		o := m.owns(c, op)
		if !s.OwnsSchedule && o == (ownership{}) || unasked(c) && !m.retriedWithin(c, op) {
			continue
		}
		if classification := m.classify(c, op); classification.kind != notRetry {
			classifications, s.connects = append(classifications, classification), s.connects || op.Connects
			s.OwnsAttempts, s.Supervisor = s.OwnsAttempts || o.outcomes, s.Supervisor || classification.kind == supervisor
		}
	}
	if len(classifications) == 0 || s.Supervisor && m.endsInOutage(c) || !s.place(c) {
		return nil
	}
	for _, classification := range classifications {
		if o := m.owns(c, classification.op); o.outcomes == s.OwnsAttempts {
			s.addAttempt(m.attempt(classification, o))
		}
	}
	s.restOn(m, classifications)
	s.describeRequeue(c)
	// A schedule is costly to follow, and matters to a caller only if there is something to report.
	layered := slices.ContainsFunc(s.Attempts, func(a *Attempt) bool { return len(a.Inner) > 0 })
	if s.OwnsSchedule || layered || c.Use != nil || slices.ContainsFunc(s.Attempts, (*Attempt).suspect) {
		s.Bound, s.Delay = bound(m.paced(classifications)), delay(m.paced(classifications))
	} else {
		s.Bound.Limit = UnknownLimit
	}
	return s
}

// paced adds the classification of the iterator that drives a loop.
func (m *Model) paced(classifications []*classification) (own []*classification, iterator *classification) {
	if c := classifications[0].cycle.Iterator; c != nil {
		iterator = m.classify(c, c.Ops[0])
	}
	return classifications, iterator
}

// place gives a site its form and its nodes. It reports whether the package has any.
func (s *Site) place(c *flow.Cycle) bool {
	s.Node = c.At.Node
	switch {
	case c.Form == flow.Client && c.Ops[0].Synthetic:
		s.Form, s.Node = Client, c.Use.Made.OwnCall().Node
		if turned := slices.DeleteFunc(c.Use.Scheduled(), func(p flow.StackPos) bool { return !p.Own() }); s.Node == nil && len(turned) > 0 {
			s.Node = turned[0].Node
		}
	case c.Form == flow.Client:
		s.Form, s.Node = Client, c.At.OwnCall().Node
	case !c.At.Own() && !c.Hook:
		s.Form, s.Node, s.Written = Helper, c.At.OwnCall().Node, c.At.Node
	case c.Form == flow.Library:
		s.Form = Library
	case c.Form == flow.Recursion:
		s.Form = Recursion
	case c.Goto():
		s.Form = Goto
	}
	for _, p := range c.Reentries {
		if n := cmp.Or(p.Node, p.LeadingFrom(c.At).Node); n != nil && !slices.Contains(s.Reentries, n) {
			s.Reentries = append(s.Reentries, n)
		}
	}
	return s.Node != nil
}

// same reports whether two sites are one retry, reached on two paths.
func (s *Site) same(t *Site) bool {
	return s.Node == t.Node && s.Name == t.Name && s.Written == t.Written && s.OwnsSchedule == t.OwnsSchedule &&
		(s.OwnsSchedule || slices.EqualFunc(s.Attempts, t.Attempts, func(a, b *Attempt) bool { return a.sameCall(b.Call) && a.MethodExpr == b.MethodExpr }))
}

func libraryUse(u *flow.Use) *LibraryUse {
	if u == nil {
		return nil
	}
	use := &LibraryUse{Library: u.Library, Policy: u.Policy, Options: make(map[catalog.ConfigKey]ast.Expr), Made: u.Made.Expr()}
	for configKey, at := range u.Options {
		if at.Expr() != nil {
			use.Options[configKey] = at.Expr()
		}
	}
	use.Makers = make(map[string]ast.Expr)
	for symbol, at := range u.Makers {
		if at.Expr() != nil {
			use.Makers[symbol] = at.Expr()
		}
	}
	return use
}
