package library

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// An editor writes one fix to one use of a library. Where it cannot do what it
// is asked, it abandons its patch, so that a dialect reads as the edit that it makes.
type editor struct {
	*Fixer
	source.Scope
	use  *model.LibraryUse
	call *ast.CallExpr // that starts the retry, or sends; nil for a literal
	node ast.Node
	pos  token.Pos // where the code that it spells is put
}

// in returns an editor for code that is put at n.
func (e editor) in(n ast.Node) editor { return e.at(n.Pos()) }

func (e editor) at(pos token.Pos) editor {
	e.Scope, e.pos = e.At(pos), pos
	return e
}

// fn spells a call of one of the library's functions.
func (e editor) fn(name string, args ...string) string {
	return e.Call(e.use.Paths[0]+"."+name, tight(args)...)
}

// ref spells a member of the library.
func (e editor) ref(name string) string { return e.Ref(e.use.Paths[0] + "." + name) }

// member returns what the library, at the version in use, declares under a name, or nil.
func (e editor) member(name string) types.Object {
	seen := make(map[*types.Package]bool)
	for queue := e.Pass.Pkg.Imports(); len(queue) > 0; queue = queue[1:] {
		if pkg := queue[0]; pkg.Path() == e.use.Paths[0] {
			return pkg.Scope().Lookup(name)
		} else if !seen[pkg] {
			seen[pkg], queue = true, append(slices.Clip(queue), pkg.Imports()...)
		}
	}
	return nil
}

// symbol returns the name of the function that x calls or names, or of the type
// of which it is a literal, if that is a catalogued library's.
func (e editor) symbol(x ast.Node) string {
	var obj types.Object
	switch x := x.(type) {
	case *ast.CallExpr:
		if x != nil {
			obj = typeutil.Callee(e.Info, x)
		}
	case *ast.CompositeLit:
		obj = typeName(e.Info.TypeOf(x))
	case *ast.UnaryExpr:
		return e.symbol(x.X)
	case *ast.SelectorExpr:
		obj = e.Info.Uses[x.Sel]
	case *ast.Ident:
		obj = e.Info.Uses[x]
	}
	if obj == nil || obj.Pkg() == nil || catalog.Standard(obj.Pkg().Path()) || catalog.Find(obj.Pkg().Path()) == nil {
		return ""
	}
	return obj.Name()
}

func (e editor) is(x ast.Node, symbols ...string) bool { return slices.Contains(symbols, e.symbol(x)) }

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

// literal returns the composite literal that x is or points to, or nil.
func literal(x ast.Expr) *ast.CompositeLit {
	if address, ok := x.(*ast.UnaryExpr); ok {
		x = address.X
	}
	lit, _ := x.(*ast.CompositeLit)
	return lit
}

// argument returns the argument of the call for a parameter whose type has a name, or nil.
func (e editor) argument(typ string) ast.Expr {
	if e.call == nil {
		return nil
	}
	params := e.Info.TypeOf(e.call.Fun).Underlying().(*types.Signature).Params()
	for i, arg := range e.call.Args[:min(len(e.call.Args), params.Len())] {
		if name := typeName(params.At(i).Type()); name != nil && name.Name() == typ && name.Pkg() != nil && catalog.Find(name.Pkg().Path()) != nil {
			return arg
		}
	}
	return nil
}

// duration returns the value of a constant duration, and -1 for anything else.
func (e editor) duration(x ast.Expr) time.Duration {
	if n, ok := e.Int(x); ok {
		return time.Duration(max(n, 0))
	}
	return -1
}

// knob returns the expression that sets a knob, if the fix may change it.
func (e editor) knob(k catalog.ConfigKey) ast.Expr {
	if x := e.use.Options[k]; e.owns(x) {
		return x
	}
	return nil
}

// value returns the expression that sets a knob, if the fix may put another in its place.
// A knob that a constructor presets has none.
func (e editor) value(k catalog.ConfigKey) ast.Expr {
	x := e.knob(k)
	if x == nil || !e.expendable(x) {
		return nil
	}
	if _, basic := e.Info.TypeOf(x).Underlying().(*types.Basic); !basic {
		return nil
	}
	return x
}

// owns reports whether x is in the file, and a change to it would reach nothing but this retry and its like.
func (e editor) owns(x ast.Expr) bool {
	if x == nil || !e.Holds(x) {
		return false
	}
	sharers := 0
	for _, s := range e.model.Sites() {
		if s.Library != nil && s.OwnsSchedule && uses(s.Library, x) {
			if sharers++; !e.alike(s) {
				return false
			}
		}
	}
	name, decl := e.declaration(x)
	return dialects[e.use.Library].client || source.Within(e.node, decl) ||
		!name.IsExported() && e.Occurrences(name.Name) <= 1+max(sharers, 1) && !e.isStored(x)
}

func uses(use *model.LibraryUse, x ast.Expr) bool {
	if lit := literal(x); lit != nil {
		x = lit
	}
	return slices.Contains(slices.AppendSeq(slices.Collect(maps.Values(use.Options)), maps.Values(use.Makers)), x)
}

// alike reports whether another retry needs what this one does.
func (e editor) alike(other *model.Site) bool {
	return !slices.ContainsFunc(e.model.Sites(), func(s *model.Site) bool {
		return s.Node == e.node && s.OwnsSchedule && e.plan(s).faults != e.plan(other).faults
	})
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

// isStored reports whether x is in a function that returns something else, and so keeps it in a field or variable.
func (e editor) isStored(x ast.Expr) bool {
	fn := e.Func(x)
	if fn == nil {
		return false
	}
	for result := range fn.Signature.Results().Variables() {
		t := result.Type()
		if list, ok := t.(*types.Slice); ok {
			t = list.Elem()
		}
		if name := typeName(t); name != nil && name.Pkg() != nil && !catalog.Standard(name.Pkg().Path()) && catalog.Find(name.Pkg().Path()) != nil {
			return false
		}
	}
	return true
}

// expendable reports whether x can go without losing a comment, or leaving a local variable unused.
// What kept holds stays.
func (e editor) expendable(x ast.Node, kept ...ast.Expr) bool {
	for n := range ast.Preorder(x) {
		id, _ := n.(*ast.Ident)
		v, ok := e.Info.Uses[id].(*types.Var)
		if !ok || v.Kind() != types.LocalVar || x.Pos() <= v.Pos() && v.Pos() < x.End() {
			continue
		}
		if !slices.ContainsFunc(e.Uses(e.Syntax, v), func(use *ast.Ident) bool {
			stays := slices.ContainsFunc(kept, func(k ast.Expr) bool { return k != nil && source.Within(use, k) })
			return stays || !source.Within(use, x) && !slices.Contains(e.Assigned(e.Parent(use)), v)
		}) {
			return false
		}
	}
	return len(e.Comments(x)) == 0
}

// put replaces a value, spaced as gofmt would have it there.
func (e editor) put(x ast.Expr, code string) {
	if call, ok := e.Parent(x).(*ast.CallExpr); ok && (len(call.Args) > 1 || e.isAmongArguments(call)) {
		code = compact(code)
	}
	e.Replace(x, code)
}

func (e editor) isAmongArguments(n ast.Node) bool {
	for outer := range e.Enclosing(e.Parent(n)) {
		switch outer := outer.(type) {
		case *ast.CallExpr:
			if len(outer.Args) > 1 && n.Pos() > outer.Lparen {
				return true
			}
		case ast.Stmt, *ast.CompositeLit:
			return false
		}
	}
	return false
}

func compact(product string) string { return strings.ReplaceAll(product, " * ", "*") }

// tight spaces the products in a list of arguments as gofmt does.
func tight(args []string) []string {
	if len(args) < 2 {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if !strings.Contains(arg, "\n") {
			args[i] = compact(arg)
		}
	}
	return args
}

// wrap puts code on both sides of x.
func (e editor) wrap(x ast.Expr, before, after string) {
	e.Insert(x.Pos(), before)
	e.Insert(x.End(), after)
}

// addOptions adds arguments to the end of a variadic call.
func (e editor) addOptions(call *ast.CallExpr, options ...string) {
	switch {
	case len(options) == 0:
	case call == nil || !e.Holds(call) || !e.Info.TypeOf(call.Fun).Underlying().(*types.Signature).Variadic():
		e.Abandon()
	case call.Ellipsis.IsValid():
		e.wrap(call.Args[len(call.Args)-1], "append(", ", "+strings.Join(tight(append(options, ""))[:len(options)], ", ")+")")
	default:
		e.extend(call.Args, call.Rparen, tight(append(options, ""))[:len(options)])
	}
}

// addFields adds fields, given as "Name: value", to a literal.
func (e editor) addFields(lit *ast.CompositeLit, fields ...string) {
	if lit == nil || !e.Holds(lit) || slices.ContainsFunc(lit.Elts, func(x ast.Expr) bool { _, keyed := x.(*ast.KeyValueExpr); return !keyed }) {
		e.Abandon()
	} else if len(fields) > 0 {
		e.extend(lit.Elts, lit.Rbrace, fields)
	}
}

// extend adds items to a list that ends at closing, each on a line if the list is written so.
func (e editor) extend(list []ast.Expr, closing token.Pos, items []string) {
	if len(list) == 0 {
		e.Insert(closing, strings.Join(items, ", "))
		return
	}
	last := list[len(list)-1]
	if e.LineStart(closing) == e.LineStart(last.End()) {
		e.Insert(last.End(), ", "+strings.Join(items, ", "))
		return
	}
	// The closing bracket has a line of its own, one level further out.
	var lines string
	for _, item := range items {
		lines += source.Nest(item) + ",\n"
	}
	e.Replace(source.Span(closing, closing), lines)
}

// chain calls more methods on x, each on a line if its own chain is written so.
func (e editor) chain(x ast.Expr, methods ...string) {
	if len(methods) == 0 {
		return
	}
	if x == nil || !e.Holds(x) {
		e.Abandon()
		return
	}
	dot, depth := ".", ""
	if next, ok := e.Parent(x).(*ast.SelectorExpr); ok && e.LineStart(next.Sel.Pos()) != e.LineStart(x.End()) {
		dot, depth = ".\n", strings.TrimPrefix(e.Indent(next.Sel.Pos()), e.Indent(x.End()))
	} else if call, ok := x.(*ast.CallExpr); ok && e.LineStart(source.CalleeName(call).Pos()) != e.LineStart(call.Pos()) {
		dot = ".\n"
	}
	e.Insert(x.End(), strings.ReplaceAll(dot+strings.Join(methods, dot), "\n", "\n"+depth))
}

func method(name string, args ...string) string {
	return name + "(" + strings.Join(tight(args), ", ") + ")"
}

// step returns the statement that evaluates n once, before it runs any other, if
// variables can be declared before it. Otherwise it returns nil.
func (e editor) step(n ast.Node) ast.Stmt {
	stmt := e.Stmt(n)
	if stmt == nil || e.JumpsOver(stmt) {
		return nil
	}
	switch s := stmt.(type) {
	case *ast.AssignStmt, *ast.DeclStmt, *ast.ExprStmt, *ast.ReturnStmt:
		return s
	case *ast.IfStmt:
		if n.End() < s.Body.Pos() {
			return s
		}
	}
	return nil
}

// lead puts statements just before stmt. It replaces a character, so that they
// land once however many fixes share them.
func (e editor) lead(stmt ast.Stmt, lines ...string) {
	if stmt == nil {
		e.Abandon()
		return
	}
	if stmt == e.dropping() { // see tell
		e.Insert(stmt.Pos(), strings.Join(lines, "\n")+"\n")
		return
	}
	first, size := utf8.DecodeRuneInString(e.Text(stmt))
	e.Replace(source.Span(stmt.Pos(), stmt.Pos()+token.Pos(size)), strings.Join(lines, "\n")+"\n"+string(first))
}

// name returns a fresh name that no other retry in the same function will choose.
func (e editor) name(wanted string) string {
	_, decl := e.declaration(e.node)
	earlier := make(map[ast.Node]bool)
	for _, s := range e.model.Sites() {
		if s.Library != nil && s.Form != model.Client && source.Within(s.Node, decl) && s.Node.Pos() < e.node.Pos() {
			earlier[s.Node] = true
		}
	}
	if len(earlier) > 0 {
		wanted += number(len(earlier) + 1)
	}
	return e.Fresh(e.node, wanted, "new"+strings.ToUpper(wanted[:1])+wanted[1:])
}

// inLoop reports whether one call of its function can run n many times, and x only once.
// A nil x stands for the start of the function.
func (e editor) inLoop(n, x ast.Node) bool {
	for outer := range e.Enclosing(n) {
		if x != nil && source.Within(x, outer) {
			return false
		}
		switch outer.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return true
		case *ast.FuncLit:
			return x != nil
		}
	}
	return false
}

func block(header string, body ...string) string {
	return header + " {\n" + source.Nest(strings.Join(body, "\n")) + "\n}"
}
