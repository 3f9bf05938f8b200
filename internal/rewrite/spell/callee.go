package spell

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// This file changes the function that an attempt calls, so that it tells the retry more.

// askCallee has a function that returns the status as a number return the server's wait too.
func (s Speller) askCallee(place paths.Place, a *model.Attempt) (Answer, bool) {
	decl := paths.Declaration(s.Pass, a.Entry)
	if decl == nil || !s.Holds(a.Entry) || decl.Name.IsExported() || s.Occurrences(decl.Name.Name) != 2 {
		return Answer{}, false
	}
	callee, editable := s.in(decl)
	assign, assigned := s.Parent(a.Entry).(*ast.AssignStmt)
	if !editable || !assigned || len(assign.Rhs) != 1 || place.Pos() < assign.End() {
		return Answer{}, false
	}
	stmt, last := s.Stmt(assign), len(assign.Lhs)-1
	scope := s.Parent(assign)
	if assign.Tok == token.ASSIGN {
		scope = s.Parent(stmt)
	}
	if last < 1 || place.Pos() > scope.End() || s.JumpsOver(stmt) || callee.Func(decl).ErrorResult() != last || !callee.returnWait(decl, last) {
		return Answer{}, false
	}
	name := s.Fresh(assign, "retryIn")
	if assign.Tok == token.ASSIGN {
		s.Lead(source.FirstLane, stmt, "var "+name+" "+s.At(stmt.Pos()).Ref("time.Duration"))
	}
	s.Insert(assign.Lhs[last].Pos(), name+", ")
	return Answer{Value: name}, true
}

// returnWait gives a function a result before its last, which is the server's wait wherever it returns the status.
func (s Speller) returnWait(decl *ast.FuncDecl, last int) (ok bool) {
	waits := make(map[*ast.ReturnStmt]string)
	for ret := range source.All[*ast.ReturnStmt](decl.Body) {
		if len(ret.Results) != last+1 {
			return false
		}
		waits[ret] = "0"
		if resp := s.response(ret.Results[last]); resp != nil && slices.ContainsFunc(ret.Results, func(e ast.Expr) bool { return s.Text(e) == resp.Name()+".StatusCode" }) {
			waits[ret], ok = s.RetryAfter(resp.Name()), true
		}
	}
	field := decl.Type.Results.List[len(decl.Type.Results.List)-1]
	if !ok || len(field.Names) > 1 {
		return false
	}
	s.Insert(field.Pos(), strings.Repeat("_ ", len(field.Names))+s.At(decl.Pos()).Ref("time.Duration")+", ")
	for ret, wait := range waits {
		s.Insert(ret.Results[last].Pos(), wait+", ")
	}
	return true
}

// MarkRetried has the function that an attempt calls mark the error of the call
// in it that retries by itself. It returns the type of the mark, or "" if it cannot.
func (s Speller) MarkRetried(a *model.Attempt) string {
	i := slices.Index(a.Path, a.Entry) + 1
	if i == 0 || i == len(a.Path) {
		return ""
	}
	inner, decl := a.Path[i], paths.Declaration(s.Pass, a.Entry)
	s, editable := s.in(inner)
	if !editable || decl == nil || s.Func(inner).Node != decl || s.called(decl, retriedError) ||
		slices.ContainsFunc(a.Inner, func(l model.Layer) bool { return l.Node != nil && l.Node != inner && source.Within(inner, l.Node) }) {
		return ""
	}
	for field := range source.All[*ast.SelectorExpr](decl) {
		if field.Sel.Name == "StatusCode" {
			return "" // it makes errors of failures that have been repeated, too
		}
	}
	err := s.passedUp(inner)
	if err == nil || !s.wrappable(err) {
		return ""
	}
	name := s.declare(retriedError)
	s.Insert(err.Pos(), "&"+name+"{")
	s.Insert(err.End(), "}")
	return "*" + name
}

// passedUp returns the error that a function returns at once if a call fails, or nil.
func (s Speller) passedUp(call *ast.CallExpr) ast.Expr {
	assign, ok := s.Parent(call).(*ast.AssignStmt)
	if !ok {
		return nil
	}
	next := s.Parent(assign)
	if cur, ok := s.Cursor(assign).NextSibling(); ok && s.Stmt(assign) == ast.Stmt(assign) {
		next = cur.Node()
	}
	test, ok := next.(*ast.IfStmt)
	if !ok || s.Text(test.Cond) != s.Text(assign.Lhs[len(assign.Lhs)-1])+" != nil" {
		return nil
	}
	returns := slices.Collect(source.All[*ast.ReturnStmt](test.Body))
	if len(returns) != 1 || len(returns[0].Results) == 0 || !s.Leaves(test.Body) {
		return nil
	}
	if err := returns[0].Results[len(returns[0].Results)-1]; paths.IsError(s.Info.TypeOf(err)) {
		return err
	}
	return nil
}

var retriedError = helper{
	slot:  5,
	names: []string{"retriedError", "exhaustedError"},
	doc:   "is the error of a call that has done its own retrying.",
	needs: func(a *model.Attempt) bool { return len(a.Inner) > 0 },
	code: func(_ source.Scope, name string) string {
		return fmt.Sprintf("type %s struct{ error }\n\nfunc (e *%[1]s) Unwrap() error { return e.error }", name)
	},
}
