package library

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// An endless retry returns only after a success, so its author may ignore its
// error. Once it has a cap, that would turn a failure into a success.

// mustTell reports whether a plan gives a cap to a retry whose error is ignored.
func (e editor) mustTell(p plan) bool {
	return p.cap && p.Unbounded() && p.Form != model.Client && e.dropping() != nil
}

// dropping returns the statement that runs the retry and ignores all its results, or nil.
func (e editor) dropping() ast.Stmt {
	if e.call == nil {
		return nil
	}
	results, stmt := paths.Results(e.Info, e.call), e.Stmt(e.call)
	if len(results) == 0 || !source.Is(results[len(results)-1], "error") || e.Parent(e.call) != stmt {
		return nil
	}
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		return stmt
	case *ast.AssignStmt:
		if len(stmt.Rhs) == 1 && !slices.ContainsFunc(stmt.Lhs, func(x ast.Expr) bool { return e.Text(x) != "_" }) {
			return stmt
		}
	}
	return nil
}

// tell has the function give up, in its own way, on the error that it ignored.
func (e editor) tell() {
	stmt, fn := e.dropping(), e.Func(e.call)
	failure, list := source.Because("err").Prefixed("giving up"), source.List(e.Parent(stmt))
	exit := e.Fail(fn, failure)
	if fn.Signature.Results().Len() == 0 && list[len(list)-1] == stmt && (e.Parent(stmt) == ast.Node(fn.Body) || e.inLoop(stmt, nil)) {
		exit = strings.TrimSuffix(exit, "\nreturn")
	} else if e.inLoop(stmt, nil) && fn.ErrorResult() < 0 || slices.ContainsFunc(list[slices.Index(list, stmt)+1:], e.signals) {
		e.Abandon() // to return would drop the next items, or leave someone waiting
	}

	head := "if " + strings.Repeat("_, ", len(paths.Results(e.Info, e.call))-1) + "err := "
	if end := e.call.Pos(); stmt.Pos() < end {
		e.Replace(source.Span(stmt.Pos(), end), head)
	} else {
		first, size := utf8.DecodeRuneInString(e.Text(stmt))
		e.Replace(source.Span(end, end+token.Pos(size)), head+string(first))
	}
	// The closing bracket may be on a line of the arguments, which is indented further.
	if e.Indent(stmt.End()) != e.Indent(stmt.Pos()) {
		e.Insert(stmt.End(), "; err != nil {\n"+exit)
		e.Line(stmt.End(), e.Indent(stmt.Pos())+"}")
	} else {
		e.Insert(stmt.End(), block("; err != nil", exit))
	}
}

// signals reports whether a statement lets another goroutine go on.
func (e editor) signals(stmt ast.Stmt) bool {
	expr, ok := stmt.(*ast.ExprStmt)
	if !ok {
		_, sends := stmt.(*ast.SendStmt)
		return sends
	}
	call, ok := expr.X.(*ast.CallExpr)
	return ok && (e.Callee(call) == "close" || e.CalleePackage(call) == "sync")
}
