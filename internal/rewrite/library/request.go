package library

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

var futileStatuses = outcome.Permanent.Intersect(outcome.Statuses)

// mustStep is step, but abandons the patch if there is no such statement.
func (e editor) mustStep(n ast.Node) ast.Stmt {
	stmt := e.step(n)
	if stmt == nil {
		e.Abandon()
		return &ast.BadStmt{From: n.Pos(), To: n.End()}
	}
	return stmt
}

// rank returns what tells the names for one call from those for the same library's calls above it in its function.
func (e editor) rank(c *model.Call) string {
	_, decl := e.declaration(c.Innermost())
	earlier := make(map[token.Pos]bool)
	for _, other := range e.calls() {
		if at := other.Innermost(); at != nil && other.Library == c.Library && source.Within(at, decl) && at.Lparen < c.Innermost().Lparen {
			earlier[at.Lparen] = true
		}
	}
	if len(earlier) == 0 {
		return ""
	}
	return number(len(earlier) + 1)
}

// newKey spells a random idempotency key.
func (e editor) newKey() string {
	switch {
	case e.AtLeast("go1.24"):
		return e.Call("crypto/rand.Text")
	case e.Imports("github.com/google/uuid"):
		return e.Call("github.com/google/uuid.New") + ".String()"
	case e.AtLeast("go1.22"):
		return e.Call("fmt.Sprintf", `"%016x%016x"`, e.Call("math/rand/v2.Uint64"), e.Call("math/rand/v2.Uint64"))
	case !e.AtLeast("go1.20"): // math/rand does not seed itself
		e.Abandon()
	}
	return e.Call("fmt.Sprintf", `"%016x%016x"`, e.Call("math/rand.Uint64"), e.Call("math/rand.Uint64"))
}

// errBefore returns the name for an error that is declared, with another variable, just before stmt.
func (e editor) errBefore(stmt ast.Stmt, otherwise string) string {
	scope := e.Pass.Pkg.Scope().Innermost(stmt.Pos())
	if err := e.Lookup(stmt.Pos(), "err"); err != nil && err.Parent() == scope && source.Is(err.Type(), "error") {
		return "err"
	}
	// A statement that declares err along with something else can share it.
	if assign, ok := stmt.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE && len(assign.Lhs) == 2 && len(e.Uses(stmt, e.Lookup(stmt.Pos(), "err"))) == 0 {
		if first, err := e.Var(assign.Lhs[0]), e.Var(assign.Lhs[1]); first != nil && first.Pos() == assign.Pos() && err != nil && err.Name() == "err" {
			return "err"
		}
	}
	return e.Fresh(stmt, otherwise)
}

// calls returns all the outbound calls of the package.
func (e editor) calls() []*model.Call {
	calls := slices.Clone(e.model.Calls())
	for _, s := range e.model.Sites() {
		for _, a := range s.Attempts {
			calls = append(calls, a.Call)
		}
	}
	return calls
}

// canLimitClient reports whether the client of a call is made in this file, and
// serves no call that a timeout would cut short: a stream, or one with a longer deadline.
func (e editor) canLimitClient(c *model.Call) bool {
	return c.Client != nil && e.Holds(c.Client) && !slices.ContainsFunc(e.calls(), func(other *model.Call) bool {
		return other.Client == c.Client && (other.Streaming || other.Context == model.Deadline && other.Innermost() != c.Innermost())
	})
}
