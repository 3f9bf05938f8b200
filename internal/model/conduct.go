package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
)

// The questions below are asked only by checks that are off by default, so
// what they need is worked out when they are first asked.

// A conduct is how a retry spends its time, and what it tells of that.
type conduct struct {
	timed Answer        // whether a deadline or a timer covers all attempts
	total time.Duration // its length, if that is a constant
	waits []time.Duration

	counts             bool // the wait depends on the number of attempts
	deaf               bool // nothing cuts some wait short
	uncappedRetryAfter bool // it waits for as long as the server likes
	told               bool // a log, a metric or a hook hears of a failure
}

func (s *Site) conduct() *conduct {
	if s.observed == nil {
		s.observed = ask(s, "conduct", observe)
		fn := s.model.holder(s.Node)
		if s.observed.timed == No && s.model.callersSetDeadline(fn, s.Node, s.model.timed, nil) {
			s.observed.timed = Yes
		}
	}
	return s.observed
}

// timed reports whether time limits a cycle, as one caller sees it.
func (m *Model) timed(c *flow.Cycle) bool {
	return all(candidates(c), func(op *flow.Op) bool {
		s := m.classify(c, op)
		return s.kind != retry || observe([]*classification{s}).timed != No
	})
}

func observe(classifications []*classification) *conduct {
	c := new(conduct)
	timed, unclear := false, false
	for _, s := range classifications {
		if s.op.Context == Deadline && !s.cycle.Holds(s.op.ContextAt) {
			timed, c.total = true, leastSet(c.total, s.op.Deadline)
		}
		unclear = unclear || s.op.Context == UnknownContext || s.cycle.Iterator != nil
		if use := s.cycle.Use; use != nil {
			b := policyBound(use)
			timed, c.total = timed || b.Budget, leastSet(c.total, b.Total)
			unclear = unclear || use.Policy.Budget.State == catalog.Hidden || use.Context == UnknownContext
			c.deaf = c.deaf || use.Context == NoContext && use.Protocol == catalog.Opaque
			_, hooked := use.Options[catalog.Notify]
			c.told = c.told || hooked || use.Context == UnknownContext
		}
		for i, path := range s.failures {
			limits := s.cycle.Limits(s.op, path)
			timed, unclear = timed || limits.Timed, unclear || limits.Obscure
			c.total, c.counts = leastSet(c.total, time.Duration(limits.Total)), c.counts || limits.Grows
			c.deaf, c.told = c.deaf || path.Wait.Deaf, c.told || path.Has(flow.Logged)
			c.uncappedRetryAfter = c.uncappedRetryAfter || path.Wait.Asked() && !path.Has(flow.Restrained) && (path.Wait.Deaf || !timed)
			for n, wait := range s.followed()[i].Waits {
				if n == len(c.waits) {
					c.waits = append(c.waits, 0)
				}
				c.waits[n] = max(c.waits[n], wait.Duration())
			}
		}
	}
	c.timed = answer(timed, !unclear)
	return c
}

// attemptLimit returns the constant time that one attempt has by itself, and whether all attempts have one context.
func (s *classification) attemptLimit() (limit time.Duration, sharesContext bool) {
	op := s.op
	sharesContext = !s.cycle.Holds(op.ContextAt)
	switch {
	case op.Limited && op.ClientLimit == 0:
		return 0, sharesContext
	case op.Context != Deadline || sharesContext:
		return op.ClientLimit, sharesContext
	case op.Deadline == 0:
		return 0, false
	}
	return op.Limit, false
}

// paces reports whether the cap, the budget and the waits are judged here.
func (s *Site) paces() bool { return s.OwnsSchedule && !s.Supervisor }

// Untimed reports whether the retry caps its attempts, but not its time. The
// time of a client is up to each of its calls.
func (s *Site) Untimed() bool {
	return s.paces() && s.Form != Client && s.Bound.Limit == Capped && s.conduct().timed == No
}

// Obedient reports whether the server can make the retry wait for any length of time.
func (s *Site) Obedient() bool {
	return s.paces() && s.Form != Client && s.conduct().uncappedRetryAfter
}

// Total returns the time that all attempts have together, or 0 if that is not a constant.
func (s *Site) Total() time.Duration { return s.conduct().total }

// Budget returns the least multiple of unit that leaves room for the first so
// many waits and for an attempt that times out, as far as those are constants.
func (s *Site) Budget(unit time.Duration, waits int) time.Duration {
	var need time.Duration
	for _, a := range s.Attempts {
		need = max(need, a.Limit)
	}
	known := s.conduct().waits
	for _, wait := range known[:min(waits, len(known))] {
		need += min(wait, 24*time.Hour)
	}
	return (need/unit + 1) * unit
}

// Starved reports whether one attempt can use up the time that all have together.
func (s *Site) Starved(a *Attempt) bool {
	if s.Supervisor || !a.OwnsTimeout || a.At == nil || a.Loopback || a.Streaming {
		return false
	}
	unlimited := a.Limit == 0 && a.Timeout == No && a.Context == Deadline && a.SharesContext
	return (unlimited || a.Limit > 0) && s.Total() > 0 && (unlimited || a.Limit >= s.Total())
}

// Exceeds reports whether the retry is capped at a constant above most.
func (s *Site) Exceeds(most int) bool {
	return s.paces() && s.Bound.Limit == Capped && (s.Bound.Attempts > most || s.Bound.Many)
}

// DeafWait reports whether a wait goes on after the context in scope has ended.
func (s *Site) DeafWait() bool {
	return s.paces() && s.Form != Client && s.hasContext() && s.conduct().deaf && (len(s.Delay.Waits) > 0 || !s.NoDelay())
}

// NoGrowth reports whether the waits have jitter, but stay as long as they were.
func (s *Site) NoGrowth() bool {
	// All of retryablehttp's own delay functions grow, and a stock delay is left alone.
	if use := s.Library; use != nil && (use.Policy.Stock.On() || use.Library == catalog.RetryableHTTP && len(s.Delay.Waits) == 0) {
		return false
	}
	remote := len(s.Attempts) == 0 || slices.ContainsFunc(s.Attempts, func(a *Attempt) bool { return !a.Loopback })
	return s.OwnsSchedule && remote && !s.triesTwice() && !s.NoDelay() && s.Delay.Jitter == Yes && s.Delay.Grows == No && !s.conduct().counts
}

// Unlogged reports whether nothing hears of the attempts that fail. Clients have logs of their own.
func (s *Site) Unlogged() bool {
	if !s.paces() || s.Form == Client || s.conduct().told {
		return false
	}
	for n := range ast.Preorder(s.repeated()) {
		switch n := n.(type) {
		case *ast.SendStmt:
			if n != s.Node {
				return false
			}
		case *ast.ExprStmt: // a logger of the author's own may end in a channel or a buffer
			if call, ok := n.X.(*ast.CallExpr); ok && catalog.Records(types.ExprString(call.Fun)) {
				return false
			}
		case *ast.IncDecStmt:
			if s.model.isMetric(n.X) {
				return false
			}
		case *ast.AssignStmt:
			if n.Tok == token.ADD_ASSIGN && s.model.isMetric(n.Lhs[0]) {
				return false
			}
		}
	}
	return true
}

// isMetric reports whether a number that is counted up outlasts the function.
func (m *Model) isMetric(x ast.Expr) bool {
	v := m.variable(x)
	return v == nil || v.Kind() == types.PackageVar
}

// variable returns the variable that n names, or nil.
func (m *Model) variable(n ast.Node) *types.Var {
	id, _ := n.(*ast.Ident)
	v, _ := m.info.ObjectOf(id).(*types.Var)
	return v
}

// hasContext reports whether the retry could name a context that can end, and
// that it is not meant to outlive.
func (s *Site) hasContext() bool {
	given := func(kinds ...ContextKind) bool {
		return slices.ContainsFunc(s.Attempts, func(a *Attempt) bool { return slices.Contains(kinds, a.Context) })
	}
	fn := s.model.enclosing(s.Node)
	if fn == nil || given(Background) {
		return false
	}
	for v := range fn.Params().Variables() {
		if v.Name() != "" && v.Name() != "_" && v.Type().String() == "context.Context" {
			return true
		}
	}
	for n := range ast.Preorder(s.Node) {
		if v := s.model.variable(n); v != nil && !v.IsField() && v.Kind() != types.PackageVar && (v.Pos() < s.Node.Pos() || v.Pos() < fn.body.Pos() && v.Pos() > fn.node.Pos()) {
			if t := v.Type().String(); t == "context.Context" || t == "*net/http.Request" && v.Kind() == types.ParamVar && given(Handler, Inherited) {
				return true
			}
		}
	}
	return false
}

// A scope is a declared function or a literal.
type scope struct {
	*types.Signature
	node ast.Node
	body *ast.BlockStmt
}

// enclosing returns the innermost function that is or holds n, or nil.
func (m *Model) enclosing(n ast.Node) (innermost *scope) {
	holder := m.holder(n)
	if holder == nil {
		return nil
	}
	for outer := range around(holder.Node, n) {
		if decl, ok := outer.(*ast.FuncDecl); ok {
			innermost = &scope{m.info.Defs[decl.Name].Type().(*types.Signature), decl, decl.Body}
		} else if lit, ok := outer.(*ast.FuncLit); ok {
			innermost = &scope{m.info.TypeOf(lit).(*types.Signature), lit, lit.Body}
		}
	}
	return innermost
}
