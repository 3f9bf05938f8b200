package call

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

func isReader(t types.Type) bool {
	read, ok := source.Member(t, "Read").(*types.Func)
	return ok && read.Signature().Params().Len() == 1 && read.Signature().Results().Len() == 2
}

// readers returns the places where an attempt hands on the body that all attempts share.
func (r retry) readers() (uses []ast.Expr) {
	if r.node == nil {
		return nil
	}
	for n := range ast.Preorder(r.Decl(r.node)) {
		x, ok := n.(ast.Expr)
		if !ok {
			continue
		}
		v := r.root(x)
		if !source.Within(x, r.region) || !r.outlives(v) || v.Pkg() != r.Fixer.Pass.Pkg || r.readerParameter(x) == nil {
			continue
		}
		if len(uses) == 0 && r.isSent(x) && !r.assignedIn(v, source.Span(r.region.Pos(), x.Pos())) || len(uses) > 0 && r.Text(x) == r.Text(uses[0]) {
			uses = append(uses, x)
		}
	}
	return uses
}

// readerParameter returns the interface as which x is passed to a function, if that is a reader.
func (e editor) readerParameter(x ast.Expr) *types.Interface {
	call, ok := e.Parent(x).(*ast.CallExpr)
	if !ok {
		return nil
	}
	signature, ok := e.Info.TypeOf(call.Fun).(*types.Signature)
	i := slices.Index(call.Args, x)
	if !ok || i < 0 || i >= signature.Params().Len() || !isReader(signature.Params().At(i).Type()) {
		return nil
	}
	reader, _ := signature.Params().At(i).Type().Underlying().(*types.Interface)
	return reader
}

// isSent reports whether the function that is given x sends it, or makes a request or another reader of it.
func (r retry) isSent(x ast.Expr) bool {
	call := r.Parent(x).(*ast.CallExpr)
	return call == r.path[0] || call.Pos() < r.path[0].End() && slices.ContainsFunc(source.Results(r.Info, call), func(t types.Type) bool {
		return isRequest(t) || isReader(t)
	})
}

// otherUses returns where the code touches the variable of a reader, other than to send, measure or close it.
func (r retry) otherUses(reader ast.Expr) (uses []ast.Expr) {
	name, sent := r.Text(source.WithoutAddress(reader)), r.readers()
	for _, id := range r.Uses(r.Syntax, r.root(reader)) {
		var x ast.Expr = id
		for selector, ok := r.Parent(x).(*ast.SelectorExpr); ok && r.Text(x) != name; selector, ok = r.Parent(x).(*ast.SelectorExpr) {
			x = selector
		}
		if r.Text(x) != name || slices.ContainsFunc(sent, func(use ast.Expr) bool { return source.Within(x, use) }) {
			continue
		}
		if call := callOn(r.File, x); call == nil || !slices.Contains([]string{"Close", "Stat", "Name", "Len", "Size"}, source.CalleeName(call).Name) {
			uses = append(uses, x)
		}
	}
	return uses
}

// isMadeHere reports whether the reader is a local variable that nothing has read before the retry.
func (r retry) isMadeHere(reader ast.Expr) bool {
	if _, ok := r.definition(reader).(*ast.CallExpr); !ok {
		return false
	}
	return !slices.ContainsFunc(r.otherUses(reader), func(use ast.Expr) bool {
		parent, _ := r.Parent(use).(*ast.CallExpr)
		return use.Pos() < r.region.Pos() && (parent == nil || !r.buildsRequest(parent))
	})
}

// canStayFull reports whether no code counts on a buffer being emptied by the request that sends it.
func (r retry) canStayFull(buffer ast.Expr) bool {
	others, v := r.otherUses(buffer), r.root(buffer)
	if slices.ContainsFunc(others, func(use ast.Expr) bool {
		call := callOn(r.File, use)
		return call != nil && r.Callee(call) == "(*bytes.Buffer).Reset"
	}) {
		return true
	}
	if r.start == nil || v.Kind() != types.LocalVar || r.Var(source.WithoutAddress(buffer)) == nil {
		return false
	}
	loop := r.loop(r.start)
	return (loop == nil || declaredIn(v, loop)) && !slices.ContainsFunc(others, func(use ast.Expr) bool {
		call := callOn(r.File, use)
		return use.Pos() > r.region.Pos() && (call == nil || source.CalleeName(call).Name != "String")
	})
}
