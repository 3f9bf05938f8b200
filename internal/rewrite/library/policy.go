package library

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// option returns the last argument of the call that is a call of the library's function, or nil.
func (e editor) option(name string) *ast.CallExpr {
	if e.call != nil {
		for _, arg := range slices.Backward(e.call.Args) {
			if call, ok := arg.(*ast.CallExpr); ok && e.is(call, name) {
				return call
			}
		}
	}
	return nil
}

// variable returns the local variable that is set to x, or nil.
func (e editor) variable(x ast.Expr) *types.Var {
	var v *types.Var
	switch parent := e.Parent(x).(type) {
	case *ast.AssignStmt:
		if i := slices.Index(parent.Rhs, x); i >= 0 {
			v = e.Var(parent.Lhs[i])
		}
	case *ast.ValueSpec:
		if i := slices.Index(parent.Values, x); i >= 0 {
			v = e.Var(parent.Names[i])
		}
	}
	if v == nil || v.Kind() != types.LocalVar {
		return nil
	}
	return v
}

// escapes reports whether a policy that is made at x may serve several retries at once:
// the retry is in a function literal that x is outside of.
func (e editor) escapes(x ast.Expr) bool {
	_, decl := e.declaration(x)
	return source.Within(e.node, decl) && e.Func(e.node).Node != e.Func(x).Node
}

// declare gives a new policy a statement and a name just before the retry, and
// returns that name. Where no statement can stand, it returns the code itself.
func (e editor) declare(comment, policy string) string {
	stmt := e.step(e.node)
	if base := e.use.Options[catalog.Base]; stmt == nil || base != nil && e.Holds(base) && e.Movable(base, e.pos) && !e.Movable(base, stmt.Pos()) {
		return policy
	}
	name := e.name("policy")
	e.lead(stmt, strings.TrimPrefix(comment+"\n", "\n")+name+" := "+policy)
	return name
}

// supplant puts a policy that is built at the call, with code on both sides, in the place of one from elsewhere.
// If that was the last use of a variable, the variable goes too.
func (e editor) supplant(old ast.Expr, policy, before, after string) {
	comment, retired := "", false
	if e.step(e.node) != nil {
		comment, retired = e.retire(old)
	}
	if !retired && !e.expendable(old, e.use.Options[catalog.Base]) {
		e.Abandon()
	}
	e.Replace(old, before+e.declare(comment, policy)+after)
}

// discard puts code in the place of x, unless that would lose something.
func (e editor) discard(x ast.Expr, code string) {
	if !e.expendable(x) {
		e.Abandon()
	}
	e.Replace(x, code)
}

// retire deletes the variable that x names, if x is its only use and it holds a
// plain policy. It returns the comment on it.
func (e editor) retire(x ast.Expr) (comment string, ok bool) {
	v := e.Var(x)
	if v == nil || v.Exported() || !e.owns(e.use.Made) || len(e.Uses(e.Syntax, v)) != 1 {
		return "", false
	}
	var decl ast.Node
	for outer := range e.Enclosing(e.use.Made) {
		if assigned := e.Assigned(outer); len(assigned) == 1 && assigned[0] == v {
			decl = outer
		}
	}
	if spec, ok := decl.(*ast.ValueSpec); ok && len(e.Parent(spec).(*ast.GenDecl).Specs) == 1 {
		decl = e.Parent(spec)
	}
	if decl == nil || !e.expendable(decl, e.use.Options[catalog.Base]) {
		return "", false
	}
	whole := e.Whole(decl)
	var comments []string
	for _, c := range e.Comments(whole) {
		comments = append(comments, c.Text)
	}
	if v.Kind() == types.PackageVar && strings.TrimSpace(e.Text(source.Span(whole.End(), min(whole.End()+2, e.Syntax.FileEnd)))) == "" {
		whole = source.Span(whole.Pos(), min(whole.End()+1, e.Syntax.FileEnd)) // the blank line below it
	}
	e.Delete(whole)
	return strings.Join(comments, "\n"), true
}

// oneAttempt returns the off switch of a library whose option counts attempts.
func oneAttempt(option string) func(editor) {
	return func(e editor) {
		e.addOptions(e.optionsCall(), e.options(e.apply([]change{{catalog.Attempts, option, "1"}}))...)
	}
}

// optionsCall returns the call that takes the library's options, or nil.
func (e editor) optionsCall() *ast.CallExpr {
	if e.call != nil && e.Info.TypeOf(e.call.Fun).Underlying().(*types.Signature).Variadic() {
		return e.call
	}
	if made, ok := e.use.Made.(*ast.CallExpr); ok && e.owns(made) {
		return made
	}
	return nil
}
