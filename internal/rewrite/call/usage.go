package call

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A usage says what becomes of the results of a call that still need its
// connection, as a response does until its body is read.
type usage struct {
	holders []*types.Var    // the variables that hold such a result, or a part of one
	escapes bool            // it may be used after the function has returned
	streams bool            // it is read piece by piece, or by code that cannot be seen
	returns []*ast.CallExpr // that get it from the function, which has no other callers
}

// moves reports whether reading the results may take any time.
func (u usage) moves() bool { return u.escapes || u.streams }

// lasts reports whether the results need their context for longer than a deadline in their function would give.
func (u usage) lasts() bool { return u.moves() || len(u.returns) > 0 }

func (f Fixer) usage(call *ast.CallExpr) (u usage) {
	file := source.Open(f.Pass, call)
	if file == nil {
		return usage{escapes: true}
	}
	tracker{&u, file, file.Func(call), call}.follow(call)
	return u
}

// A tracker follows a result through one function.
type tracker struct {
	*usage
	*source.File
	fn     *source.Func
	origin ast.Node // where the function gets it
}

// follow notes where the value of x goes.
func (t tracker) follow(x ast.Expr) {
	if !readsLater(t.Info.TypeOf(x), make(map[types.Type]bool)) {
		return
	}
	if t.fn == nil || t.outlasts(x) {
		t.escapes = true
		return
	}
	switch parent := t.Parent(x).(type) {
	case *ast.SendStmt:
		t.escapes = true
	case *ast.ReturnStmt:
		calls := t.Callers(t.fn)
		t.escapes = t.escapes || len(calls) == 0
		for _, call := range calls {
			if file := source.Open(t.Pass, call); !slices.Contains(t.returns, call) {
				t.returns = append(t.returns, call)
				tracker{t.usage, file, file.Func(call), call}.follow(call)
			}
		}
	case *ast.KeyValueExpr:
		t.follow(t.Parent(parent).(ast.Expr))
	case *ast.CallExpr:
		t.consume(parent, x)
		t.follow(parent)
	case ast.Expr:
		t.follow(parent)
	case *ast.AssignStmt, *ast.ValueSpec:
		for _, target := range targetsOf(t.File, x) {
			if t.Text(target) != "_" && readsLater(t.Info.TypeOf(target), make(map[types.Type]bool)) && !isAssigned(t.File, x) {
				t.hold(t.Var(target))
			}
		}
	}
}

func (t tracker) hold(v *types.Var) {
	if v == nil || !declaredIn(v, t.fn.Node) || v.Kind() == types.ResultVar {
		t.escapes = true
	} else if !slices.Contains(t.holders, v) {
		t.holders = append(t.holders, v)
		for _, use := range t.Uses(t.fn.Body, v) {
			t.follow(use)
		}
	}
}

// consume notes what a call does with x, which is an argument or its method.
func (t tracker) consume(call *ast.CallExpr, x ast.Expr) {
	decl, i := source.Declaration(t.Pass, call), slices.Index(call.Args, x)
	if decl != nil && i >= 0 {
		if file := source.Open(t.Pass, decl); file != nil && !file.Func(decl).Signature.Variadic() {
			tracker{t.usage, file, file.Func(decl), decl}.hold(file.Func(decl).Signature.Params().At(i))
			return
		}
	}
	name := source.CalleeName(call)
	drains := i == 1 && (strings.HasSuffix(t.Text(call.Args[0]), ".Discard") || isInMemory(t.Info.TypeOf(call.Args[0])))
	t.streams = t.streams || !drains && (name == nil || !catalog.ReadsAtOnce(name.Name) || t.isPiecemeal(call))
}

// isPiecemeal reports whether a call reads in a loop of its own that does more than collect rows.
func (t tracker) isPiecemeal(call *ast.CallExpr) bool {
	for n := range t.Enclosing(call) {
		if loop, ok := n.(*ast.ForStmt); ok && !source.Within(t.origin, loop) {
			for other := range source.All[*ast.CallExpr](loop) {
				name := t.Callee(other)
				collects := name == "append" || strings.HasSuffix(name, "Rows).Next") || strings.HasSuffix(name, "Rows).Scan") || strings.HasSuffix(name, ".Close")
				if !collects && !t.IsPure(other) && !t.MakesError(other) {
					return true
				}
			}
		}
	}
	return false
}

// outlasts reports whether x is in a goroutine, or in a function literal that is not just deferred.
func (t tracker) outlasts(x ast.Expr) bool {
	for n := range t.Enclosing(x) {
		switch n := n.(type) {
		case *ast.GoStmt:
			return true
		case *ast.FuncLit:
			if _, deferred := t.Parent(t.Parent(n)).(*ast.DeferStmt); !deferred || n == t.fn.Node {
				return n != t.fn.Node
			}
		}
	}
	return false
}

// readsLater reports whether a value of type t may go on using the connection of the call that made it.
func readsLater(t types.Type, seen map[types.Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	holds := func(v *types.Var) bool { return readsLater(v.Type(), seen) }
	if tuple, ok := t.(*types.Tuple); ok {
		return slices.ContainsFunc(slices.Collect(tuple.Variables()), holds)
	}
	// An error, a message, a connection, an SQL result and a Redis reply only look as if they might.
	for _, method := range []string{"Error", "ProtoMessage", "RemoteAddr", "RowsAffected", "Val"} {
		if _, ok := source.Member(t, method).(*types.Func); ok {
			return false
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), holds)
	case *types.Interface:
		return u.NumMethods() > 0
	case *types.Chan, *types.Signature:
		return true
	case interface{ Elem() types.Type }:
		return readsLater(u.Elem(), seen)
	}
	return false
}
