package call

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// defaultClient returns the "http" of http.Get or the "http.DefaultClient" of its Do, or nil for any other call.
func (e editor) defaultClient(call *ast.CallExpr) ast.Expr {
	selector, qualified := call.Fun.(*ast.SelectorExpr)
	switch e.Callee(call) {
	case "net/http.Get", "net/http.Head", "net/http.Post", "net/http.PostForm":
		if !qualified {
			return call.Fun
		}
		return selector.X
	}
	if qualified && e.isDefaultClient(selector.X) {
		return selector.X
	}
	return nil
}

func (e editor) isDefaultClient(x ast.Expr) bool {
	if selector, ok := x.(*ast.SelectorExpr); ok {
		x = selector.Sel
	}
	v := e.Var(x)
	return v != nil && v.Name() == "DefaultClient" && v.Pkg().Path() == "net/http"
}

// replaceDefaultClient sends a call through a client that all such calls of its function share.
func (e editor) replaceDefaultClient(call *ast.CallExpr) {
	if e.defaultClient(call) == nil {
		return
	}
	calls := slices.DeleteFunc(e.rivals(call), func(c *ast.CallExpr) bool { return e.defaultClient(c) == nil })
	stmt, old, method := e.commonStart(calls), e.defaultClient(call), ""
	if old == call.Fun { // net/http is imported with a dot
		method = "." + e.Text(old)
	}
	if stmt == nil {
		e.Replace(old, "("+e.newClient(call, call)+")"+method)
		return
	}
	name := e.Fresh(call, "client", "httpClient")
	code := name + " := " + e.newClient(stmt, calls...)
	if e.changesDefaultClient() {
		s := e.At(stmt.Pos())
		code = name + " := *" + s.Ref("net/http.DefaultClient") + "\n" + name + ".Timeout = " + s.Duration(e.timeout(calls...))
	}
	e.Lead(timeoutLane, stmt, code)
	e.Replace(old, name+method)
}

func (e editor) newClient(at ast.Node, calls ...*ast.CallExpr) string {
	s := e.At(at.Pos())
	return "&" + s.Ref("net/http.Client") + "{Timeout: " + s.Duration(e.timeout(calls...)) + "}"
}

// changesDefaultClient reports whether the package configures http.DefaultClient, so that a new client would differ from it.
func (e editor) changesDefaultClient() bool {
	if !e.Names("DefaultClient") {
		return false
	}
	for _, file := range e.Fixer.Pass.Files {
		if strings.HasSuffix(e.Fixer.Pass.Fset.File(file.Pos()).Name(), "_test.go") {
			continue
		}
		for n := range ast.Preorder(file) {
			targets, _ := sides(n)
			for _, target := range targets {
				if field, ok := target.(*ast.SelectorExpr); ok && (e.isDefaultClient(field) || e.isDefaultClient(field.X)) {
					return true
				}
			}
		}
	}
	return false
}

// commonStart returns the last statement, outside loops, before which a declaration is in scope for all the calls.
func (e editor) commonStart(calls []*ast.CallExpr) ast.Stmt {
	var first ast.Node = calls[0]
	if loop := e.loop(first); loop != nil {
		first = loop
	}
	for stmt := e.Stmt(first); stmt != nil; stmt = e.Stmt(e.Parent(stmt)) {
		if source.Within(calls[len(calls)-1], e.Parent(stmt)) && !e.JumpsOver(stmt) {
			return stmt
		}
	}
	return nil
}
