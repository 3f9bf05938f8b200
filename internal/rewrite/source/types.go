package source

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"
)

var errorType = types.Universe.Lookup("error").Type().Underlying().(*types.Interface)

// IsError reports whether a value of type t is an error.
func IsError(t types.Type) bool {
	_, tuple := t.(*types.Tuple)
	return t != nil && !tuple && types.Implements(t, errorType)
}

// IsResponse reports whether t is *http.Response, or a pointer to a type that has its StatusCode.
func IsResponse(t types.Type) bool {
	_, pointer := types.Unalias(t).(*types.Pointer)
	return pointer && !IsError(t) && Member(t, "StatusCode") != nil
}

// Member returns the exported field or method of t with a name, or nil.
func Member(t types.Type, name string) types.Object {
	obj, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	return obj
}

// Results returns the types of a call's results.
func Results(info *types.Info, call *ast.CallExpr) []types.Type {
	if tuple, ok := info.TypeOf(call).(*types.Tuple); ok {
		return Types(tuple)
	}
	return []types.Type{info.TypeOf(call)}
}

// Types returns those of a list of parameters or results.
func Types(tuple *types.Tuple) (list []types.Type) {
	for v := range tuple.Variables() {
		list = append(list, v.Type())
	}
	return list
}

// Declaration returns the function of this package that a call runs, or nil.
func Declaration(pass *analysis.Pass, call *ast.CallExpr) *ast.FuncDecl {
	if callee := typeutil.StaticCallee(pass.TypesInfo, call); callee != nil {
		return DeclarationOf(pass, callee)
	}
	return nil
}

// DeclarationOf returns the declaration of callee if that is a function of this package, or else nil.
func DeclarationOf(pass *analysis.Pass, callee types.Object) *ast.FuncDecl {
	if callee == nil || callee.Pkg() != pass.Pkg {
		return nil
	}
	return indexOf(pass).funcs[callee.Pos()]
}

// IsTuple reports whether t is that of a call with several results.
func IsTuple(t types.Type) bool {
	_, ok := t.(*types.Tuple)
	return ok
}
