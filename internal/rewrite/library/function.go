package library

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A callback is a function that the author gives to a library: a predicate or a delay.
type callback struct {
	editor
	*source.Func
	wanted []string // names for its parameters
}

// body returns the function that x is or names, if only this retry uses it. Otherwise it returns nil.
func (e editor) body(x ast.Expr) *source.Func {
	if x == nil || !e.Holds(x) {
		return nil
	}
	switch x := x.(type) {
	case *ast.FuncLit:
		return e.Func(x)
	case *ast.Ident:
		obj := e.Info.Uses[x]
		if obj == nil || obj.Pkg() != e.Pass.Pkg || x.IsExported() || len(e.Uses(e.Syntax, obj)) != 1 {
			return nil
		}
		for n := range ast.Preorder(e.Syntax) {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if n.Name.Pos() == obj.Pos() && n.Body != nil && e.Occurrences(x.Name) == 2 {
					return e.Func(n)
				}
			case *ast.FuncLit:
				if v := e.variable(n); v != nil && v == obj {
					return e.Func(n)
				}
			}
		}
	}
	return nil
}

// param returns the name of a parameter, and gives it one if it has none.
func (c callback) param(i int) string {
	v := c.Signature.Params().At(i)
	if v.Name() != "" && v.Name() != "_" {
		return v.Name()
	}
	name := c.Fresh(c.Body, c.wanted[i])
	if len(c.Uses(c.Body, c.Lookup(c.Body.Pos(), c.wanted[i]))) == 0 && c.Info.Scopes[c.Func.Type].Lookup(c.wanted[i]) == nil {
		name = c.wanted[i]
	}
	for j, field := range c.Func.Type.Params.List {
		if len(field.Names) == 0 { // either all have names or none has
			c.Insert(field.Pos(), c.wanted[j]+" ")
		}
		for _, id := range field.Names {
			if id.Pos() == v.Pos() {
				c.Replace(id, name)
			}
		}
	}
	return name
}

// prelude has the callback x run some statements first. One that others may
// use is wrapped in a new function. Code is given the names of the parameters.
func (e editor) prelude(x ast.Expr, wanted []string, code func(e editor, param func(int) string) string) {
	if x == nil || !e.Holds(x) {
		e.Abandon()
		return
	}
	if fn := e.body(x); fn != nil {
		c := callback{e.at(fn.Body.Lbrace + 1), fn, wanted}
		if statements := code(c.editor, c.param); len(fn.Body.List) > 0 && e.LineStart(fn.Body.Lbrace) == e.LineStart(fn.Body.Rbrace) {
			e.Replace(source.Span(fn.Body.Lbrace, fn.Body.List[0].Pos()), "{\n"+source.Nest(statements)+"\n\t")
			e.Replace(source.Span(fn.Body.List[len(fn.Body.List)-1].End(), fn.Body.End()), "\n}")
		} else {
			e.Prepend(fn.Body, statements)
		}
		return
	}
	e = e.in(x)
	signature, ok := e.Info.TypeOf(x).Underlying().(*types.Signature)
	if !ok {
		e.Abandon()
		return
	}
	names := slices.Clone(wanted)
	for i, name := range names {
		if obj := e.Lookup(x.Pos(), name); obj != nil && len(e.Uses(x, obj)) > 0 {
			names[i] = e.Fresh(x, name)
		}
	}
	statements := code(e, func(i int) string { return names[i] })
	e.wrap(x, e.header(signature, names)+" {\n"+source.Nest(statements)+"\n\treturn ", method("", names...)+"\n}")
}

// header spells the start of a function literal.
func (e editor) header(signature *types.Signature, names []string) string {
	var params, results []string
	for i, name := range names {
		t := signature.Params().At(i).Type()
		if i+1 < len(names) && types.Identical(t, signature.Params().At(i+1).Type()) {
			params = append(params, name)
		} else {
			params = append(params, name+" "+e.Type(t))
		}
	}
	for v := range signature.Results().Variables() {
		results = append(results, e.Type(v.Type()))
	}
	result := strings.Join(results, ", ")
	if len(results) > 1 {
		result = "(" + result + ")"
	}
	return "func(" + strings.Join(params, ", ") + ") " + result
}

func (e editor) hasOwnDelayFunc() bool {
	x := e.use.Options[catalog.DelayFunc]
	return x != nil && e.symbol(x) == ""
}

// mustKeepDelayFunc reports whether the author's delay function holds something that the library's could not.
func (e editor) mustKeepDelayFunc(p plan) bool {
	x := e.knob(catalog.DelayFunc)
	if x == nil || !e.hasOwnDelayFunc() || p.NoDelay() {
		return false
	}
	fn := e.body(x)
	return p.Delay.First == 0 || fn != nil && (len(fn.Body.List) > 1 || !e.expendable(fn.Body))
}

// addJitter makes the last result of the author's delay function grow and vary.
// The others are special cases, such as the server's own wait.
func (e editor) addJitter(p plan, attemptParam int) {
	fn := e.body(e.knob(catalog.DelayFunc))
	if fn == nil {
		e.Abandon()
		return
	}
	last, ok := fn.Body.List[len(fn.Body.List)-1].(*ast.ReturnStmt)
	if !ok || len(last.Results) != 1 {
		e.Abandon()
		return
	}
	c, wait := callback{e.in(last), fn, []string{"attempt", "_", "attempt", "_"}}, last.Results[0]
	before, after := c.jittered()
	if e.endsFixed(p, fn, attemptParam) && c.HasBuiltin("min") && source.Is(e.Info.TypeOf(wait), "time.Duration") {
		after = "<<min(" + c.param(attemptParam) + ", 3)" + after
		if _, ok := wait.(*ast.BinaryExpr); ok {
			before, after = before+"(", ")"+after
		}
	}
	e.wrap(wait, before, after)
}

// endsFixed reports whether the last result of a delay function is the same for every attempt.
func (e editor) endsFixed(p plan, fn *source.Func, attemptParam int) bool {
	last := fn.Body.List[len(fn.Body.List)-1]
	return p.Delay.Grows == model.No && len(e.Uses(last, fn.Signature.Params().At(attemptParam))) == 0
}

// jittered spells what goes around a duration to lengthen it at random, up to twice.
func (e editor) jittered() (before, after string) {
	random := "math/rand.Float64"
	if e.AtLeast("go1.22") && !e.Imports("math/rand") {
		random = "math/rand/v2.Float64"
	}
	return e.Ref("time.Duration") + "((1 + " + e.Call(random) + ") * float64(", "))"
}
