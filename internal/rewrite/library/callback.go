package library

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A callback is a predicate or a delay function that the author gives to a library.
type callback struct {
	editor
	body   *source.Func // nil if others may use it, so that the fix puts a literal around it
	params *types.Tuple
}

// callback returns the function that x is or names.
func (e editor) callback(x ast.Expr) callback {
	c := callback{editor: e.in(x), params: e.Info.TypeOf(x).Underlying().(*types.Signature).Params()}
	if lit, ok := x.(*ast.FuncLit); ok {
		c.body = e.Func(lit)
	} else if id, ok := x.(*ast.Ident); ok && !id.IsExported() && e.Occurrences(id.Name) == 2 {
		if decl := source.Declaration(e.Pass, &ast.CallExpr{Fun: id}); decl != nil && e.Holds(decl) {
			c.body = e.Func(decl)
		}
	}
	if c.body != nil && len(c.body.Body.List) > 0 {
		c.editor, c.params = e.in(c.body.Body.List[0]), c.body.Signature.Params()
	}
	return c
}

// usualName returns the name that fixes give to a parameter.
func (c callback) usualName(i int) string {
	t := c.params.At(i).Type()
	switch name := typeName(t); {
	case name == nil:
		return "attempt"
	case name.Name() == "Duration":
		return []string{"minWait", "maxWait"}[min(i, 1)]
	default:
		return cmp.Or(map[string]string{"error": "err", "Context": "ctx", "Response": "resp"}[name.Name()], strings.ToLower(name.Name()))
	}
}

// param returns the name of the parameter that is usually called so, and gives it one if it has none.
func (c callback) param(usual string) string {
	i := 0
	for i < c.params.Len() && c.usualName(i) != usual {
		i++
	}
	if i == c.params.Len() {
		c.Abandon()
		return usual
	}
	v := c.params.At(i)
	if c.body == nil {
		return usual
	} else if v.Name() != "" && v.Name() != "_" {
		return v.Name()
	}
	name := c.FreshIn(c.body.Node, usual)
	for j, field := range c.body.Type.Params.List {
		if len(field.Names) == 0 { // either all have names or none has
			c.Insert(field.Pos(), c.FreshIn(c.body.Node, c.usualName(j))+" ")
		}
		if k := slices.IndexFunc(field.Names, func(id *ast.Ident) bool { return id.Pos() == v.Pos() }); k >= 0 {
			c.Replace(field.Names[k], name)
		}
	}
	return name
}

// forward puts a literal in the place of the shared function x. Body spells its statements, given the call of x.
func (c callback) forward(x ast.Expr, body func(call string) string) {
	var names []string
	for i := range c.params.Len() {
		names = append(names, c.usualName(i))
	}
	header, call := c.Forward(x, names...)
	c.Replace(x, source.Block(header, body(call)))
}

// guard has the callback x begin with a statement.
func (e editor) guard(x ast.Expr, spell func(callback) string) {
	if x == nil {
		e.refuseShared()
		return
	}
	c := e.callback(x)
	if c.body == nil {
		c.forward(x, func(call string) string { return spell(c) + "\nreturn " + call })
	} else if code := spell(c); !c.unfold(source.Nest(code) + "\n") {
		e.Prepend(c.body.Body, code)
	}
}

// unfold gives a body on one line lines of its own, with some before them. It reports whether it did.
func (c callback) unfold(first string) bool {
	body := c.body.Body
	if c.LineStart(body.Lbrace) != c.LineStart(body.Rbrace) {
		return false
	}
	c.Replace(source.Span(body.Lbrace, body.List[0].Pos()), "{\n"+first+"\t")
	c.Replace(source.Span(body.List[len(body.List)-1].End(), body.End()), "\n}")
	return true
}

// hasOwnDelay reports whether a function of the author's computes the waits.
func (e editor) hasOwnDelay() bool {
	x := e.use.Options[catalog.DelayFunc]
	return x != nil && e.symbol(x) == ""
}

// rewriteDelay passes each result of the author's delay function through the helpers.
// Both pacing and Retry-After come here, and make the same edit.
func (e editor) rewriteDelay() {
	x := e.option(catalog.DelayFunc)
	if x == nil {
		e.refuseShared()
		return
	}
	c := e.callback(x)
	if c.body == nil {
		if e.site.NoDelay() || e.Info.TypeOf(x).Underlying().(*types.Signature).Results().Len() > 1 {
			e.refuseShared()
		}
		c.forward(x, func(call string) string { return "return " + c.delay(call, false) })
		return
	}
	c.unfold("")
	for ret := range source.All[*ast.ReturnStmt](c.body.Body) {
		if len(ret.Results) != c.body.Signature.Results().Len() {
			e.Abandon()
			return
		}
		wait := ret.Results[0]
		n, constant := e.Int(wait)
		switch text := e.Text(wait); {
		case constant && n < 0: // a library's sign for "as usual"
		case c.isServers(ret):
		case constant && n == 0 && e.parts.Has(pacing):
			e.Replace(wait, c.delay(e.Duration(e.Settings.Policy.BaseDelay), true))
		default:
			e.Replace(wait, c.delay(text, constant && !e.IsUntyped(wait)))
		}
	}
}

// delay spells a wait with what the fix adds to it. Only a constant one is made to grow.
func (c callback) delay(wait string, constant bool) string {
	if constant && c.mustGrow() && slices.Contains(c.use.Retry.DelayArgs, catalog.AttemptOperand) {
		wait = c.helper("CapDelay", wait+"<<"+c.param("attempt"), c.ceiling())
	} else if c.parts.Has(change.Ceiling) {
		wait = c.helper("CapDelay", wait, c.ceiling())
	}
	if c.parts.Has(pacing) {
		wait = c.helper("Jitter", wait)
	}
	if c.parts.Has(change.RetryAfter) {
		wait = c.helper("RetryAfter", c.response(), wait)
	}
	return wait
}

// response spells the *http.Response that the callback is given, which may be nil.
func (c callback) response() string {
	if c.use.Name == catalog.RestyV2.Name {
		return c.param("resp") + ".RawResponse"
	}
	return c.param("resp")
}

// isServers reports whether a delay function returns early with the wait that the server asked for.
func (c callback) isServers(ret *ast.ReturnStmt) bool {
	branch := slices.IndexFunc(c.body.Body.List, func(stmt ast.Stmt) bool { return stmt != ret && source.Within(ret, stmt) })
	return branch >= 0 && strings.Contains(strings.ReplaceAll(c.Text(c.body.Body.List[branch]), "-", ""), "RetryAfter")
}
