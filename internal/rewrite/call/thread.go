package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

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
		if fn == nil || shared && (r.unsplit || optional) {
			break
		}
		caller.addArgument(call, key)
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

func (e editor) addArgument(call *ast.CallExpr, key string) {
	switch signature := e.Info.TypeOf(call.Fun).Underlying().(*types.Signature); {
	case signature.Variadic() || signature.Params().Len() != len(call.Args):
		e.Abandon()
	case len(call.Args) == 0:
		e.Insert(call.Rparen, key)
	default:
		e.Insert(call.Args[len(call.Args)-1].End(), ", "+key)
	}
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
	var args []string
	for param := range e.Func(decl).Signature.Params().Variables() {
		args = append(args, param.Name())
	}
	call := inner + "(" + strings.Join(append(args, value), ", ") + ")"
	if receiver := e.Func(decl).Signature.Recv(); receiver != nil {
		call, args = receiver.Name()+"."+call, append(args, receiver.Name())
	}
	if decl.Type.Results != nil {
		call = "return " + call
	}
	if slices.Contains(args, "") || slices.Contains(args, "_") || decl.Type.TypeParams != nil {
		e.Abandon()
	}
	e.Insert(decl.Pos(), block(e.Text(source.Span(decl.Pos(), decl.Type.End())), call)+"\n\n")
	e.Replace(decl.Name, inner)
	e.Insert(parameter(e.File, decl.Type, key))
	return inner
}

// keyRecursion has a function that calls itself make a key once and pass it on, and returns its name.
func (r retry) keyRecursion(decl *ast.FuncDecl, value string) string {
	key := r.Fresh(decl.Body, "key", "idempotencyKey")
	inner := r.split(decl, key, value)
	for _, id := range r.Uses(decl.Body, r.Info.Defs[decl.Name]) {
		var fun ast.Node = id
		if selector, ok := r.Parent(id).(*ast.SelectorExpr); ok {
			fun = selector
		}
		if call, ok := r.Parent(fun).(*ast.CallExpr); ok && call.Fun == fun && !r.unsplit {
			r.Replace(id, inner)
			r.addArgument(call, key)
		} else {
			r.Abandon()
		}
	}
	return key
}
