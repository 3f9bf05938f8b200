// Package reason says why retryvet could not tell something, or would not do it.
package reason

import (
	"fmt"
	"go/ast"
	"go/token"
)

// A Code names a kind of reason. It is stable, so programs may compare it.
type Code string

// A Reason is the cause of one unknown, verdict or refusal.
type Reason struct {
	Code Code
	Pos  token.Pos // of the code that shows it, if that is in the package
	Text string    // a clause in a user's words, to follow "because"
}

// New returns a reason that points at a node, which may be nil.
func New(code Code, at ast.Node, format string, args ...any) *Reason {
	r := &Reason{Code: code, Text: fmt.Sprintf(format, args...)}
	if at != nil {
		r.Pos = at.Pos()
	}
	return r
}
