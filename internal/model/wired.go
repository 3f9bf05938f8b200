package model

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/flow"
)

// A WiredKind is a part of a call or a retry that the wiring can put at fault.
type WiredKind uint8

// The kinds.
const (
	Layered          WiredKind = iota // a retry lies beneath another
	NoTimeout                         // nothing limits a call, or an attempt
	Unkeyed                           // a write is repeated; whether a header is a key is up to the settings
	RepeatsPermanent                  // a permanent failure is repeated
	Unbounded                         // a retry has no cap and no budget
	Undelayed                         // a failure is repeated at once
)

// A Wired is a fault that only the wiring shows: no function that it runs through
// has it by itself, and one function of this package puts the parts together.
type Wired struct {
	Kind WiredKind
	// At is the argument, field value or constructor call that completes the fault.
	At ast.Expr
	// Also holds other arguments that have the same cause.
	Also []ast.Expr

	Call *Call
	// Sender is the function that makes the request.
	Sender Declaration
	// Site and Attempt are nil for a call that is not retried. They answer for
	// all their parts, and Site.Node is At.
	Site    *Site
	Attempt *Attempt
	// Layers holds the retry itself and, if the kind is Layered, those beneath it.
	Layers []WiredLayer

	// Default names the default that takes away the timeout, the cap or the delay, or is "".
	Default string
	// Figure is the expression in this package that passes that figure, if there is one.
	Figure ast.Expr

	client ast.Expr // that makes the client of the call, if it is in sight
}

// A Declaration names a function of any package.
type Declaration struct {
	Package string // its import path
	Name    string // "Do", or "Client.Do"
}

// A WiredLayer is a retry as it is wired.
type WiredLayer struct {
	Layer
	// Func is the function that holds the retry, or hands its work to a helper.
	Func Declaration
	Pos  token.Pos // of the retry, or near it; it may be in another package
	// Default names what gives the count, such as "default of flag -retries". It is "" for a constant.
	Default string
	// Count is the expression in this package that passes the count, if there is one.
	Count ast.Expr
}

// Wired returns the faults of one kind that only the wiring shows, one for each cause.
func (m *Model) Wired(kind WiredKind) []*Wired {
	m.once.Do(m.build)
	return slices.DeleteFunc(slices.Clone(m.wired), func(w *Wired) bool { return w.Kind != kind })
}

// IncompleteWiring returns the declarations that a limit on work kept from running all that they build.
func (m *Model) IncompleteWiring() []Incomplete {
	m.once.Do(m.build)
	return m.unwired
}

// IsWired reports whether the site stands for a retry elsewhere, at the argument that puts it at fault.
func (s *Site) IsWired() bool {
	return slices.ContainsFunc(s.model.wired, func(w *Wired) bool { return w.Site == s })
}

// dropSwitchedOff removes the retries of private functions to which every caller passes a policy of one attempt.
func (m *Model) dropSwitchedOff() {
	m.sites = slices.DeleteFunc(m.sites, func(s *Site) bool {
		if s.Form != Helper || s.OwnsSchedule || !slices.ContainsFunc(s.Attempts, (*Attempt).suspect) {
			return false
		}
		refs, complete := m.references(m.holder(s.Node))
		return complete && all(refs, func(ref reference) bool { return m.triesOnce(ref.in, s) })
	})
}

// triesOnce reports whether a caller reaches the operations of a site, and none of them through its retry.
func (m *Model) triesOnce(caller *function, s *Site) bool {
	code, reached := s.classifications()[0].cycle.At.Code(), false
	for _, op := range m.thorough(caller).Ops {
		if !slices.ContainsFunc(op.At.Path(), func(call *ast.CallExpr) bool { return call == s.Node }) {
			continue
		}
		repeats := func(c *flow.Cycle) bool { return c.At.Code() == code && len(m.classify(c, op).Paths) > 0 }
		if reached = true; slices.ContainsFunc(op.Within(nil), repeats) {
			return false
		}
		// A call that was not followed may hold the retry.
		if op.Unfollowed && !slices.ContainsFunc(s.classifications(), func(c *classification) bool { return c.op.Instr() == op.Instr() }) {
			return false
		}
	}
	return reached && !m.thorough(caller).TooLarge()
}
