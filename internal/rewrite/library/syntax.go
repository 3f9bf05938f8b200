package library

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// member returns what the library, at the version in use, declares under a name, or nil.
func (e editor) member(name string) types.Object {
	seen := make(map[*types.Package]bool)
	for queue := e.Pass.Pkg.Imports(); len(queue) > 0; queue = queue[1:] {
		if pkg := queue[0]; catalog.Find(pkg.Path()) == e.use.Library && pkg.Scope().Lookup(name) != nil {
			return pkg.Scope().Lookup(name)
		} else if !seen[pkg] {
			seen[pkg], queue = true, append(slices.Clip(queue), pkg.Imports()...)
		}
	}
	return nil
}

// ref spells a member of the library.
func (e editor) ref(name string) string {
	obj := e.member(name)
	if obj == nil {
		e.refuse(reason.NoOption, "this version of %s has no %s", e.use.Name, name)
		return name
	}
	return e.Ref(obj.Pkg().Path() + "." + name)
}

// fn spells a call of one of the library's functions.
func (e editor) fn(name string, args ...string) string { return method(e.ref(name), args...) }

// helper spells a call of one of retryvet's helpers.
func (e editor) helper(name string, args ...string) string {
	return method(helper.Ref(e.Scope, e.Settings, name), args...)
}

func method(name string, args ...string) string {
	if len(args) > 1 {
		return name + "(" + source.Compact(strings.Join(args, ", ")) + ")"
	}
	return name + "(" + strings.Join(args, "") + ")"
}

// symbol returns the name of the library function that x calls or names, or of the library type of which it is a literal.
func (e editor) symbol(x ast.Node) string {
	var obj types.Object
	switch x := x.(type) {
	case *ast.CallExpr:
		if x != nil {
			obj = typeutil.Callee(e.Info, x)
		}
	case *ast.CompositeLit, *ast.UnaryExpr:
		obj = typeName(e.Info.TypeOf(x.(ast.Expr)))
	case *ast.SelectorExpr:
		obj = e.Info.Uses[x.Sel]
	}
	if !catalogued(obj) {
		return ""
	}
	return obj.Name()
}

func (e editor) is(x ast.Node, symbols ...string) bool { return slices.Contains(symbols, e.symbol(x)) }

func catalogued(obj types.Object) bool {
	return obj != nil && obj.Pkg() != nil && !catalog.Standard(obj.Pkg().Path()) && catalog.Find(obj.Pkg().Path()) != nil
}

// typeName returns the declaration of t, or of what it points to, or nil.
func typeName(t types.Type) types.Object {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj()
	}
	return nil
}

// signature returns that of what a call calls, which for a conversion is empty.
func (e editor) signature(call *ast.CallExpr) *types.Signature {
	signature, _ := e.Info.TypeOf(call.Fun).Underlying().(*types.Signature)
	return cmp.Or(signature, new(types.Signature))
}

// receiver returns what a method is called on.
func receiver(call *ast.CallExpr) ast.Expr {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		return selector.X
	}
	return call.Fun
}

// holder returns the variable or field that a statement of its own sets to x, with that statement.
func (e editor) holder(x ast.Expr) (string, ast.Stmt) {
	assign, ok := e.Parent(x).(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 || !e.IsPure(assign.Lhs[0]) || e.Stmt(x) != assign || !types.Identical(e.Info.TypeOf(assign.Lhs[0]), e.Info.TypeOf(x)) {
		return "", nil
	}
	return e.Text(assign.Lhs[0]), assign
}

// declaration returns the top-level function or variable that holds n, and its name.
func (e editor) declaration(n ast.Node) (name *ast.Ident, decl ast.Node) {
	for outer := range e.Enclosing(n) {
		switch outer := outer.(type) {
		case *ast.FuncDecl:
			name, decl = outer.Name, outer
		case *ast.ValueSpec:
			name, decl = outer.Names[0], outer
		}
	}
	return name, decl
}

// repeats reports whether n may run many times for each time that once does.
func (e editor) repeats(n, once ast.Node) bool {
	for outer := range e.Enclosing(n) {
		if source.Within(once, outer) {
			break
		}
		switch outer.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.FuncLit:
			return true
		}
	}
	return false
}

// lead puts statements before the one that evaluates n.
func (e editor) lead(n ast.Node, lines ...string) {
	if stmt := e.Step(n); stmt != nil {
		e.Lead(source.SecondLane, stmt, strings.Join(lines, "\n"))
	} else {
		e.Abandon()
	}
}

// name returns a fresh name that the fix of no other call of the same function in this one will choose.
func (e editor) name(wanted string) string {
	_, decl := e.declaration(e.node)
	rank := 1
	for n := range ast.Preorder(decl) {
		if call, ok := n.(*ast.CallExpr); ok && e.call != nil && call.Lparen < e.call.Lparen && e.isLike(call) {
			rank++
		}
	}
	if rank > 1 {
		wanted += strconv.Itoa(rank)
	}
	return e.Fresh(e.node, wanted)
}

// isLike reports whether a call may be another retry or request such as this one.
func (e editor) isLike(call *ast.CallExpr) bool {
	_, row := ir.RowOf(e.Info, call)
	return row.Role == catalog.Run || row.Role == catalog.Send || e.Callee(call) == e.Callee(e.call)
}

// replace puts code in the place of x, unless that would lose a comment.
func (e editor) replace(x ast.Expr, code string) {
	if len(e.Comments(x)) > 0 {
		e.Abandon()
	}
	if call, ok := e.Parent(x).(*ast.CallExpr); ok && (len(call.Args) > 1 || call != e.call && source.Within(call, e.node)) {
		code = source.Compact(code)
	}
	e.Replace(x, code)
}

// chain calls more methods on x, each on a line if its own chain is written so.
func (e editor) chain(x ast.Expr, methods ...string) {
	dot, depth := ".", ""
	if next, ok := e.Parent(x).(*ast.SelectorExpr); ok && e.LineStart(next.Sel.Pos()) != e.LineStart(x.End()) {
		dot, depth = ".\n", strings.TrimPrefix(e.Indent(next.Sel.Pos()), e.Indent(x.End()))
	} else if call, ok := x.(*ast.CallExpr); ok && e.LineStart(source.CalleeName(call).Pos()) != e.LineStart(call.Pos()) {
		dot = ".\n"
	}
	e.Insert(x.End(), strings.ReplaceAll(dot+strings.Join(methods, dot), "\n", "\n"+depth))
}

// cut deletes r, unless that would lose a comment.
func (e editor) cut(r analysis.Range) {
	if len(e.Comments(r)) > 0 {
		e.Abandon()
	}
	e.Replace(r, "")
}
