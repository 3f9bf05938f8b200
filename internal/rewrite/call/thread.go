package call

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// thread passes a key down a chain of calls to a goal, and returns its name there.
// A function that has other callers passes something otherwise for them; optional then reports that the key can be that.
func (r retry) thread(key, otherwise string, chain []*ast.CallExpr, goal ast.Node) (_ string, optional bool) {
	scope := r.region
	for i, call := range chain {
		inScope := func(later *ast.CallExpr) bool { return source.Within(later, scope) }
		if source.Within(goal, scope) || slices.ContainsFunc(chain[i+1:], inScope) {
			continue // it leads back to a function literal, which sees the key
		}
		caller, ok := r.inFileOf(call)
		if !ok {
			break
		}
		callee, fn, shared := caller.callee(call)
		if fn == nil || fn.Signature.Variadic() || shared && (r.unsplit || optional) {
			break
		}
		caller.AddArgument(call, key)
		key, scope = callee.Fresh(fn.Body, "key", "idempotencyKey"), fn.Body
		if shared {
			caller.Replace(source.CalleeName(call), callee.split(fn.Node.(*ast.FuncDecl), key, otherwise))
			optional = true
		} else {
			callee.Insert(parameter(callee.File, fn.Type, key))
		}
	}
	if !source.Within(goal, scope) {
		r.Abandon()
	}
	return key, optional
}

// callee returns the function that a call runs, or nil, with the editor of its file and whether other code may call it.
func (e editor) callee(call *ast.CallExpr) (_ editor, fn *source.Func, shared bool) {
	if closure, ok := e.definition(call.Fun).(*ast.FuncLit); ok {
		if _, inferred := e.Parent(closure).(*ast.AssignStmt); inferred && len(e.Uses(e.Syntax, e.Var(call.Fun))) == 1 {
			return e, e.Func(closure), false
		}
	}
	if decl := source.Declaration(e.Fixer.Pass, call); decl != nil {
		if callee, ok := e.inFileOf(decl); ok {
			return callee, callee.Func(decl), decl.Name.IsExported() || e.Occurrences(decl.Name.Name) > 2
		}
	}
	return e, nil, false
}

// parameter returns the insertion that gives a function a last parameter for a key.
func parameter(file *source.File, fn *ast.FuncType, key string) (token.Pos, string) {
	if len(fn.Params.List) == 0 {
		return fn.Params.Closing, key + " string"
	}
	last := fn.Params.List[len(fn.Params.List)-1]
	if file.Text(last.Type) == "string" && len(last.Names) > 0 {
		return last.Names[len(last.Names)-1].End(), ", " + key
	}
	return last.End(), ", " + key + " string"
}

// split moves the body of a function to one that also takes a key, and returns the name of that.
func (e editor) split(decl *ast.FuncDecl, key, value string) string {
	inner := e.FreshInPackage(source.Unexported(decl.Name.Name) + "WithKey")
	e.Split(decl, inner, key+" string", value)
	return inner
}

// keyRecursion has a function that calls itself make a key once and pass it on, and returns its name.
func (r retry) keyRecursion(decl *ast.FuncDecl, value string) string {
	key := r.Fresh(decl.Body, "key", "idempotencyKey")
	inner := r.split(decl, key, value)
	for _, id := range r.Uses(decl.Body, r.Info.Defs[decl.Name]) {
		if call := r.CallOf(id); call != nil && !r.unsplit {
			r.Replace(id, inner)
			r.AddArgument(call, key)
		} else {
			r.Abandon()
		}
	}
	return key
}
