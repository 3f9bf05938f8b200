package call

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// isRequest reports whether t is *http.Request, or a library's request with the same Header field.
func isRequest(t types.Type) bool {
	header, ok := source.Member(t, "Header").(*types.Var)
	return ok && source.Is(header.Type(), "net/http.Header") && source.Member(t, "Method") != nil
}

func (e editor) buildsRequest(x ast.Expr) bool {
	name := e.Callee(x)
	return name == "net/http.NewRequest" || name == "net/http.NewRequestWithContext"
}

// derivedFrom returns the request that x clones or gives a context, or nil.
func (e editor) derivedFrom(x ast.Expr) ast.Expr {
	switch e.Callee(x) {
	case "(*net/http.Request).Clone", "(*net/http.Request).WithContext":
		if method, ok := ast.Unparen(x).(*ast.CallExpr).Fun.(*ast.SelectorExpr); ok {
			return method.X
		}
	}
	return nil
}

// request returns the request that a call is given, without any Clone or WithContext, or nil.
func (e editor) request(call *ast.CallExpr) ast.Expr {
	req := e.argument(call, isRequest)
	for req != nil && e.derivedFrom(req) != nil {
		req = e.derivedFrom(req)
	}
	if address, ok := req.(*ast.UnaryExpr); ok && e.root(req) != nil {
		return address.X
	}
	return req
}

// original follows a local copy of a request back to the one that it was made from.
func (e editor) original(req ast.Expr) ast.Expr {
	value := e.definition(req)
	if star, ok := value.(*ast.StarExpr); ok {
		return e.original(star.X)
	}
	if call, ok := value.(*ast.CallExpr); ok {
		if from := e.derivedFrom(call); from != nil {
			return e.original(from)
		}
		if len(call.Args) == 1 && e.request(call) != nil && e.root(e.request(call)) != nil { // cloneRequest(req)
			return e.original(e.request(call))
		}
	}
	return req
}

// construction returns the expression that first gives the local variable req a value, or nil.
func (e editor) construction(req ast.Expr) ast.Expr {
	v := e.Var(req)
	if v == nil || v.Kind() != types.LocalVar {
		return nil
	}
	var built ast.Expr
	for _, id := range e.assignments(v) {
		value := e.valueOf(id)
		switch {
		case value == nil || e.derivedFrom(value) != nil && e.Var(e.derivedFrom(value)) == v:
		case built != nil:
			return nil
		default:
			built = value
		}
	}
	return built
}

// hasFixedMethod reports whether the method of a request does not depend on who calls its function.
func (e editor) hasFixedMethod(req ast.Expr, a *model.Attempt) bool {
	v := e.Var(e.original(req))
	return v != nil && slices.ContainsFunc(e.assignments(v), func(id *ast.Ident) bool {
		built, ok := e.valueOf(id).(*ast.CallExpr)
		if !ok || a.MethodExpr == nil || e.Stmt(built) == nil || !source.Within(req, e.Parent(e.Stmt(built))) {
			return false
		}
		// A helper that is not given the method may have its own.
		decl := e.declaration(built)
		return slices.Contains(built.Args, a.MethodExpr) || decl != nil && source.Within(a.MethodExpr, decl)
	})
}

// declaration returns the function in this file that a call runs, or nil.
func (e editor) declaration(call *ast.CallExpr) *ast.FuncDecl {
	return e.declarationOf(source.CalleeName(call))
}

func (e editor) declarationOf(name *ast.Ident) *ast.FuncDecl {
	if callee, ok := e.Info.Uses[name].(*types.Func); ok {
		for _, decl := range e.Syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Name.Pos() == callee.Pos() && fn.Body != nil {
				return fn
			}
		}
	}
	return nil
}

// isPost reports whether a call builds and sends a POST in one, so that no header can be added to it.
func (e editor) isPost(call *ast.CallExpr) bool {
	switch strings.Replace(e.Callee(call), "(*net/http.Client)", "net/http", 1) {
	case "net/http.Post", "net/http.PostForm":
		return len(call.Args) > 1
	}
	return false
}

// spellOut turns a call of Get, Head, Post or PostForm into one of Do, with a
// context unless ctx is "". It returns the statements that must build the
// request first, in which check deals with the error, and the request's name.
func (e editor) spellOut(post *ast.CallExpr, stmt ast.Stmt, ctx string, check func(ast.Stmt, string) string) (code, req string) {
	selector, ok := post.Fun.(*ast.SelectorExpr)
	if !ok || slices.ContainsFunc(post.Args, func(arg ast.Expr) bool { return !e.Movable(arg, stmt.Pos()) }) || len(e.Comments(post)) > 0 {
		e.Abandon()
		return "", ""
	}
	s, method, contentType, body := e.At(stmt.Pos()), strings.TrimSuffix(selector.Sel.Name, "Form"), "", "nil"
	if method == "Post" {
		contentType, body = e.Block(post.Args[1]), e.Block(post.Args[len(post.Args)-1])
	}
	if selector.Sel.Name == "PostForm" {
		if source.Member(e.Info.TypeOf(post.Args[1]), "Encode") == nil {
			body = s.Ref("net/url.Values") + "(" + body + ")"
		}
		contentType, body = `"application/x-www-form-urlencoded"`, s.Call("strings.NewReader", body+".Encode()")
	}
	earlier := 0
	for call := range source.All[*ast.CallExpr](e.Parent(e.Stmt(stmt))) {
		if (e.isPost(call) || ctx != "" && catalog.ContextSibling(e.Callee(call)) == catalog.ContextSibling("net/http.Get")) && call.Pos() < post.Pos() {
			earlier++
		}
	}
	req, err := e.numbered(post, earlier, "req", strings.ToLower(method)+"Req"), e.errName(stmt, "reqErr")

	send := "Do(" + req + ")"
	if client := e.defaultClient(post); client != nil {
		// The timeout's fix replaces the "http" of http.Post, so the two cannot be made apart.
		if slices.ContainsFunc(e.unlimited(), func(c *model.Call) bool { return c.Innermost() == post }) {
			e.replaceDefaultClient(post)
		} else if !e.isDefaultClient(client) {
			send = "DefaultClient." + send
		}
	}
	e.Replace(source.Span(selector.Sel.Pos(), post.End()), send)
	build, args := "net/http.NewRequest", []string{s.Ref("net/http.Method" + method), e.Block(post.Args[0]), body}
	if ctx != "" {
		build, args = build+"WithContext", append([]string{ctx}, args...)
	}
	code = source.Format(req+", "+err+" := "+s.Call(build, args...)) + "\n" + check(stmt, err) + "\n"
	if contentType != "" {
		code += req + `.Header.Set("Content-Type", ` + contentType + ")\n"
	}
	return code, req
}
