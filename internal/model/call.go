package model

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/catalog"
)

// A ContextKind says what limits the context of a call.
type ContextKind uint8

// The kinds of context.
const (
	UnknownContext ContextKind = iota
	NoContext                  // the call takes none, or its request was given none
	Background                 // context.Background or TODO, with no deadline added
	Handler                    // the context of the request that a handler serves
	Inherited                  // from a caller
	Deadline                   // it has a deadline
)

// A Call is an outbound operation, as seen from one function of this package.
type Call struct {
	Name     string // as a message calls it: "client.Do"
	Protocol catalog.Protocol
	Library  *catalog.Library // that makes the call; nil for an opaque or inferred one

	// Path holds the calls in this package that lead to the operation, outermost
	// first. If Direct, the last is the operation itself.
	Path   []*ast.CallExpr
	Direct bool
	// At is the call of Path that answers for a missing timeout.
	At *ast.CallExpr

	Timeout Answer // whether the client limits an attempt
	// Client is the literal, constructor call or variable declaration that made
	// the client, if there is just one and it is in this package.
	Client  ast.Expr
	Context ContextKind
	// ContextExpr is the call of Background, TODO or Request.Context that the
	// context comes from, if in this package.
	ContextExpr ast.Expr

	Loopback  bool // to a loopback host, a unix socket or over UDP
	Streaming bool // meant to stay open: a stream, watch or long poll

	Method     string   // "" if unknown
	MethodExpr ast.Expr // where the constant is written, or the call such as Post that implies it
	Endpoint   string   // the last segment of the URL's path, if that is a constant
	Funcs      []string // the names of the functions that choose the method and send it
	Idempotent bool     // a directive says that it is safe to repeat

	Request *ast.CallExpr // the call that builds the request, if in this package
	// Body is the expression that makes the body's reader, or declares the
	// variable or parameter that holds it, if in this package.
	Body ast.Expr
}

// Innermost returns the call in this package that is nearest to the operation.
func (c *Call) Innermost() *ast.CallExpr { return c.Path[len(c.Path)-1] }
