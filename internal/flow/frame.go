package flow

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/ir"
)

// A frame is one call of a function. Its id is the same in every run.
type frame struct {
	fn     *ir.Func
	id     id
	module string

	parent  *frame
	depth   int
	call    *call  // nil if nothing was seen to call it
	closure *value // the func value that was called, if any

	args       []*value
	recursion  *Cycle   // that it heads, should it call itself
	again      bool     // it is that second call
	sending    *sending // what a transport or an interceptor is passing on
	idempotent bool
}

// A StackPos is a piece of code, as one exploration reached it.
type StackPos struct {
	Node  ast.Node // nil if it is in another package
	frame *frame   // nil if it ran before the explored function
}

// Expr returns the expression at the place, or nil.
func (p StackPos) Expr() ast.Expr {
	e, _ := p.Node.(ast.Expr)
	return e
}

// Call returns the call at the place, or nil.
func (p StackPos) Call() *ast.CallExpr {
	call, _ := p.Node.(*ast.CallExpr)
	return call
}

// Known reports whether the exploration saw the place.
func (p StackPos) Known() bool { return p.frame != nil }

// Own reports whether the place is in the explored function or one of its literals.
func (p StackPos) Own() bool { return p.frame != nil && p.frame.home().parent == nil }

// Meets reports whether it takes the explored function to bring p and q
// together: no function that it calls has both beneath it.
func (p StackPos) Meets(q StackPos) bool {
	return p.frame != nil && q.frame != nil && StackPos{frame: common(p.frame, q.frame)}.Own()
}

// Beside reports whether p and q are in the same call of the same function.
func (p StackPos) Beside(q StackPos) bool {
	return p.frame != nil && q.frame != nil && p.frame.id == q.frame.id
}

// InTransit reports whether the place is in code that passes an operation on.
func (p StackPos) InTransit() bool { return p.frame != nil && p.frame.sending != nil }

// Depth returns the number of calls from the explored function to the place.
func (p StackPos) Depth() int { return p.frame.depth }

// Func returns the name of the function that holds the place, such as "store.Get".
func (p StackPos) Func() string { return p.frame.fn.Name }

// Funcs returns the names of the functions that lead to the place, innermost first.
func (p StackPos) Funcs() []string {
	var names []string
	for f := p.frame; f != nil; f = f.parent {
		names = append(names, f.fn.Name)
	}
	return names
}

// Path returns the calls in this package that lead to the place, outermost
// first. It ends with the place itself if that is such a call.
func (p StackPos) Path() []*ast.CallExpr {
	var path []*ast.CallExpr
	for ; p.frame != nil; p = p.caller() {
		if call := p.Call(); call != nil && !slices.Contains(path, call) {
			path = append(path, call)
		}
	}
	slices.Reverse(path)
	return path
}

// caller returns the call of the function that holds the place.
func (p StackPos) caller() StackPos {
	if p.frame.call == nil {
		return StackPos{}
	}
	return p.frame.call.place()
}

// LeadingFrom returns the call, in the function that holds q, that is or leads
// to p. It returns the zero StackPos if there is none.
func (p StackPos) LeadingFrom(q StackPos) StackPos {
	for p.frame != nil && !p.Beside(q) {
		p = p.caller()
	}
	return p
}

// OwnCall returns the last call in the explored function that is or leads to the place.
func (p StackPos) OwnCall() StackPos {
	for p.frame != nil && !p.Own() {
		p = p.caller()
	}
	return p
}

// Departure returns the call with which the way to the place leaves the explored function's module.
func (p StackPos) Departure() StackPos {
	root := p.frame
	for root.parent != nil {
		root = root.parent
	}
	for p.frame != nil && p.frame.module != root.module {
		p = p.caller()
	}
	return p
}

// home returns the frame of the function in which the code of f is written.
func (f *frame) home() *frame {
	for f.closure != nil && f.closure.fn != nil && f.closure.at.frame != nil {
		f = f.closure.at.frame
	}
	return f
}

// running reports whether fn is the function of f or of one of its callers.
func (f *frame) running(fn *ir.Func) bool { return f != nil && (f.fn == fn || f.parent.running(fn)) }

func common(a, b *frame) *frame {
	for a.id != b.id {
		if a.depth < b.depth {
			a, b = b, a
		}
		a = a.parent
	}
	return a
}

func (f *frame) beneath(g *frame) bool { return common(f, g).id == g.id }
