package model

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
)

// A ContextKind says what limits the context of a call.
type ContextKind = flow.ContextKind

// The kinds of context.
const (
	UnknownContext = flow.UnknownContext
	NoContext      = flow.NoContext
	Background     = flow.Background
	Handler        = flow.Handler
	Inherited      = flow.Inherited
	Cancellable    = flow.Cancellable
	Deadline       = flow.Deadline
)

// A Call is an outbound operation, as seen from one function of this package.
type Call struct {
	Name     string // as a message calls it: "client.Do"
	Protocol catalog.Protocol
	Library  *catalog.Library // that makes the call; nil for an opaque or inferred one

	// Path holds the calls in this package that lead to the operation, outermost
	// first. If Direct, the last is the operation itself. It is empty for the
	// attempt of a Client that is judged where it is set up.
	Path   []*ast.CallExpr
	Direct bool
	// At is the call of Path that answers for a missing timeout.
	At *ast.CallExpr

	Timeout Answer // whether the client limits an attempt
	// Client is the literal, constructor call or variable declaration that made
	// the client, if there is just one and it is in this package.
	Client ast.Expr
	// ClientMaker names the function that made the client, in any package, or is "".
	ClientMaker string
	Context     ContextKind
	// ContextExpr is the call of Background, TODO or Request.Context that the
	// context comes from, if in this package.
	ContextExpr ast.Expr

	Loopback  bool // to a loopback host, a unix socket or over UDP
	Streaming bool // meant to stay open: a stream, watch or long poll
	Transfers bool // another package moves its body piece by piece

	Method     string   // "" if unknown
	MethodExpr ast.Expr // where the constant is written, or the call such as Post that implies it
	Endpoint   string   // the last segment of the URL's path, if that is a constant
	Funcs      []string // the function that chooses the method, then its callers
	Idempotent bool     // a directive, or all its callers, show that it is safe to repeat

	Request *ast.CallExpr // the call that builds the request, if in this package
	// Body is the expression that makes the body's reader, or declares the
	// variable or parameter that holds it, if in this package.
	Body ast.Expr

	written string // the operation, and the function that makes it
}

// Innermost returns the call in this package that is nearest to the operation, or nil.
func (c *Call) Innermost() *ast.CallExpr {
	if len(c.Path) == 0 {
		return nil
	}
	return c.Path[len(c.Path)-1]
}

func newCall(op *flow.Op) *Call {
	c := &Call{
		Name: op.Name, Protocol: op.Protocol, Library: op.Library,
		Path: op.At.Path(), Direct: op.At.Call() != nil && !op.Unfollowed, At: op.At.OwnCall().Call(),
		Timeout: answer(op.Limited, op.Unlimited), Client: op.Client.Expr(), Context: op.Context, ContextExpr: op.ContextAt.Expr(),
		Loopback: op.Local, Streaming: op.Streaming, Transfers: op.StreamsElsewhere(),
		Method: op.Method, MethodExpr: op.MethodAt.Expr(), Endpoint: op.Endpoint, Idempotent: op.Idempotent,
		Request: op.Request.Call(), Body: op.Body.Expr(), written: op.At.Func() + " " + op.Name,
	}
	if op.Client.Known() {
		c.ClientMaker = op.Client.Func()
	}
	c.rename(c.At)
	if c.Context == Handler && !op.ContextAt.Beside(op.At) {
		c.Context = Inherited
	}
	for _, name := range op.MethodAt.Funcs() {
		c.Funcs = append(c.Funcs, name[strings.LastIndex(name, ".")+1:])
	}
	return c
}

// rename names the operation after a call that leads to it, which is what the reader sees.
func (c *Call) rename(call *ast.CallExpr) {
	if call != nil {
		if _, literal := call.Fun.(*ast.FuncLit); !literal {
			c.Name = ir.CalleeText(call.Fun)
		}
	}
}

// agree keeps what c has in common with another way to the same operation.
func (c *Call) agree(d *Call) {
	if c.Timeout != d.Timeout {
		c.Timeout = Unknown
	}
	if c.Context != d.Context {
		c.Context = UnknownContext
	}
	if c.Client != d.Client {
		c.Client = nil
	}
	c.Loopback, c.Streaming = c.Loopback || d.Loopback, c.Streaming || d.Streaming
}

// sameCall reports whether two calls are written in the same place, and reached from the same one.
func (c *Call) sameCall(d *Call) bool {
	return c.written == d.written && c.At == d.At && c.Innermost() == d.Innermost()
}

// farthest is how many calls may lie between a Background context and its use.
// Beyond that it is simply the context of the program.
const farthest = 3

// ownsCall reports whether the explored function answers for the timeout of an operation.
func ownsCall(op *flow.Op) bool {
	return op.At.Own() ||
		op.Context == Background && op.ContextAt.Meets(op.At) && op.At.Depth()-op.At.OwnCall().Depth() <= farthest ||
		op.Context == NoContext && op.Request.Meets(op.At)
}

// ownCalls returns the calls whose timeouts the explored function answers for.
func ownCalls(exploration *flow.Exploration) []*Call {
	var calls []*Call
	var owned []bool
	for _, op := range exploration.Ops {
		if op.Protocol == catalog.Opaque || op.Unfollowed {
			continue
		}
		c := newCall(op)
		if i := slices.IndexFunc(calls, c.sameCall); i >= 0 {
			calls[i].agree(c)
		} else if c.At != nil {
			calls, owned = append(calls, c), append(owned, ownsCall(op))
		}
	}
	var own []*Call
	for i, c := range calls {
		if owned[i] {
			own = append(own, c)
		}
	}
	return own
}
