package call

import (
	"cmp"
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
	if t == nil || source.IsTuple(t) {
		return false
	}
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

// isPost reports whether a call builds and sends a POST in one, so that no header can be added to it.
func (e editor) isPost(call *ast.CallExpr) bool {
	switch strings.Replace(e.Callee(call), "(*net/http.Client)", "net/http", 1) {
	case "net/http.Post", "net/http.PostForm":
		return len(call.Args) > 1
	}
	return false
}

// spellOut turns a call of Get, Head, Post or PostForm into one of Do, with a context unless ctx is "".
// If more is set, it spells further statements for the request with a name.
func (e editor) spellOut(call *ast.CallExpr, ctx string, more func(req string) string) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	stmt := e.Step(call)
	if !ok || stmt == nil || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return !e.Movable(arg, stmt.Pos()) }) || len(e.Comments(call)) > 0 {
		e.Abandon()
		return
	}
	s, method, contentType, body := e.At(stmt.Pos()), strings.TrimSuffix(selector.Sel.Name, "Form"), "", "nil"
	if method == "Post" {
		contentType, body = e.Block(call.Args[1]), e.Block(call.Args[len(call.Args)-1])
	}
	if selector.Sel.Name == "PostForm" {
		if source.Member(e.Info.TypeOf(call.Args[1]), "Encode") == nil {
			body = s.Ref("net/url.Values") + "(" + body + ")"
		}
		contentType, body = `"application/x-www-form-urlencoded"`, s.Call("strings.NewReader", body+".Encode()")
	}
	earlier := 0
	for other := range source.All[*ast.CallExpr](e.Parent(e.Stmt(stmt))) {
		if (e.isPost(other) || ctx != "" && catalog.ContextSibling(e.Callee(other)) == catalog.ContextSibling("net/http.Get")) && other.Pos() < call.Pos() {
			earlier++
		}
	}
	req, err := e.numbered(call, earlier, "req", strings.ToLower(method)+"Req"), "err"
	if !e.declarable(stmt, err) {
		err = e.Fresh(stmt, "reqErr")
	}
	e.sendInstead(call, req)

	build, args := "net/http.NewRequest", []string{s.Ref("net/http.Method" + method), e.Block(call.Args[0]), body}
	if ctx != "" {
		build, args = build+"WithContext", append([]string{ctx}, args...)
	}
	// Where a return would skip something, the error goes the way of the call's own.
	returns, exit := e.mayReturn(call), "return nil, "+err
	if returns {
		exit = s.Fail(e.Func(stmt), source.Because(err))
	}
	code := source.Format(req+", "+err+" := "+s.Call(build, args...)) + "\n" + source.Block("if "+err+" != nil", exit)
	if contentType != "" {
		code += "\n" + req + `.Header.Set("Content-Type", ` + contentType + ")"
	}
	if more != nil {
		code += "\n" + more(req)
	}
	if returns {
		e.Lead(keyLane, stmt, code)
		return
	}
	e.Wrap(call, "func()"+s.Results(source.Results(e.Info, call))+" {\n"+source.Nest(code)+"\n\treturn ", "\n}()")
}

// sendInstead makes a call send a request, through the client that it had.
func (e editor) sendInstead(call *ast.CallExpr, req string) {
	send, selector := "Do("+req+")", call.Fun.(*ast.SelectorExpr)
	if e.Info.Selections[selector] == nil {
		// The timeout's fix replaces the "http" of http.Post, so the two cannot be made apart.
		for _, c := range e.unlimited(call) {
			if c.Innermost() == call && e.TakesLong(c) == nil && !e.Removes(selector.X) {
				e.atTarget(c, editor.limitAnswer)
				e.atTarget(c, editor.copyClient)
			}
		}
		if !e.Removes(selector.X) {
			send = "DefaultClient." + send
		}
	}
	e.Replace(source.Span(selector.Sel.Pos(), call.End()), send)
}

// mayReturn reports whether the function of a call can return an error there, and skip no fallback or release.
func (e editor) mayReturn(call *ast.CallExpr) bool {
	fn, loop := e.Func(call), e.loop(call)
	for other := range source.All[*ast.CallExpr](fn.Body) {
		_, deferred := e.Parent(other).(*ast.DeferStmt)
		name := cmp.Or(source.CalleeName(other), ast.NewIdent("")).Name
		releases := catalog.Releases(name) && !deferred && !strings.Contains(e.Text(other), "Body") // that is not open yet
		isOther := func(c *model.Call) bool { return c.At == other }
		afterLoop := loop != nil && other.Pos() > loop.End()
		if releases || afterLoop && (source.Declaration(e.Fixer.Pass, other) != nil || slices.ContainsFunc(e.Model.Calls(), isOther)) {
			return false
		}
	}
	return fn.ErrorResult() >= 0
}

func isLoop(n ast.Node) bool {
	switch n.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return true
	}
	return false
}
