package model

import (
	"go/ast"
	"go/token"
	"slices"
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
