package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// keyAsArgument gives a key to a function in another file, if that has a way to take one.
func (r retry) keyAsArgument(key model.Key) {
	calls := r.above
	if r.node != nil {
		calls = r.path
	}
	for i, call := range calls {
		if !r.Holds(call) {
			return
		}
		give := r.wayToGive(call, key)
		switch stmt := r.step(call); {
		case give == nil || stmt == nil:
		case r.node != nil:
			name, _ := r.thread(r.declareKey(nil), `""`, calls[:i], call)
			give(stmt, name)
			return
		case r.attempt.Closure == nil: // the retry is beneath the call
			name := r.numbered(stmt, r.rank(stmt), "key", "idempotencyKey")
			r.Lead(onceLane, stmt, name+" := "+r.newKey(stmt))
			give(stmt, name)
			return
		}
	}
}

// wayToGive returns the edit that passes a key to a call, which stmt makes, or nil.
func (e editor) wayToGive(call *ast.CallExpr, key model.Key) func(stmt ast.Stmt, value string) {
	callee, ok := typeutil.Callee(e.Info, call).(*types.Func)
	if !ok || e.declaration(call) != nil || callee.Pkg() == nil {
		return nil
	}
	params := callee.Signature().Params()
	for i, arg := range call.Args[:min(len(call.Args), params.Len())] {
		param, tv := params.At(i), e.Info.Types[arg]
		if catalog.IsKey(param.Name()) && tv.Value != nil && isText(param.Type()) && e.String(arg) == "" {
			return func(_ ast.Stmt, value string) { e.Replace(arg, value) }
		}
		if give := e.giveField(arg, key); give != nil {
			return give
		}
		if source.Is(param.Type(), "net/http.Header") || source.Is(param.Type(), "map[string]string") && strings.Contains(strings.ToLower(param.Name()), "header") {
			return e.giveHeader(arg, param.Type(), key.Name)
		}
	}
	if option := keyOption(callee); option != nil && !call.Ellipsis.IsValid() && len(call.Args) > 0 {
		return func(stmt ast.Stmt, value string) {
			name := option.Name()
			if option.Pkg() != e.Fixer.Pass.Pkg {
				name = e.At(call.Pos()).Ref(option.Pkg().Path() + "." + name)
			}
			e.Insert(call.Args[len(call.Args)-1].End(), ", "+name+"("+value+")")
		}
	}
	return nil
}

// giveField returns the edit that fills the key field of a struct which the function makes itself, or nil.
func (e editor) giveField(arg ast.Expr, key model.Key) func(ast.Stmt, string) {
	made := withoutAddress(arg)
	holder := e.Var(made)
	if holder != nil {
		made = withoutAddress(e.literalOf(holder))
	}
	literal, ok := made.(*ast.CompositeLit)
	if !ok {
		return nil
	}
	fields, ok := e.Info.TypeOf(literal).Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	for field := range fields.Fields() {
		pointer := source.Is(field.Type(), "*string")
		set := slices.ContainsFunc(literal.Elts, func(x ast.Expr) bool {
			pair, ok := x.(*ast.KeyValueExpr)
			return !ok || e.Text(pair.Key) == field.Name()
		})
		named := field.Name() == key.Field || catalog.IsKey(field.Name())
		if !named || set || !pointer && !source.Is(field.Type(), "string") || !field.Exported() && field.Pkg() != e.Fixer.Pass.Pkg {
			continue
		}
		return func(stmt ast.Stmt, value string) {
			if pointer {
				value = "&" + value
			}
			if holder == nil {
				e.setField(literal, field.Name(), value)
			} else {
				e.Lead(keyLane, stmt, holder.Name()+"."+field.Name()+" = "+value)
			}
		}
	}
	return nil
}

// literalOf returns the expression with which a local variable is declared, or nil.
func (e editor) literalOf(v *types.Var) ast.Expr {
	if ids := e.assignments(v); v.Kind() == types.LocalVar && len(ids) > 0 && ids[0].Pos() == v.Pos() {
		return e.valueOf(ids[0])
	}
	return nil
}

func withoutAddress(x ast.Expr) ast.Expr {
	if address, ok := x.(*ast.UnaryExpr); ok && address.Op == token.AND {
		return address.X
	}
	return x
}

// giveHeader returns the edit that adds a header to a map which the function makes itself, or nil.
func (e editor) giveHeader(arg ast.Expr, t types.Type, header string) func(ast.Stmt, string) {
	entry := func(value string) string {
		if source.Is(t, "net/http.Header") {
			return "{" + value + "}"
		}
		return value
	}
	name := strconv.Quote(header)
	if literal, ok := arg.(*ast.CompositeLit); ok {
		return func(_ ast.Stmt, value string) { e.addElement(literal, name+": "+entry(value)) }
	}
	if e.Info.Types[arg].IsNil() {
		return func(_ ast.Stmt, value string) { e.Replace(arg, e.At(arg.Pos()).Type(t)+"{"+name+": "+entry(value)+"}") }
	}
	v := e.Var(arg)
	if v == nil || e.literalOf(v) == nil || slices.ContainsFunc(e.assignments(v), func(id *ast.Ident) bool {
		_, literal := e.valueOf(id).(*ast.CompositeLit)
		return !literal && (e.valueOf(id) == nil || e.Callee(e.valueOf(id)) != "make")
	}) {
		return nil
	}
	return func(stmt ast.Stmt, value string) {
		headers, code := e.Text(arg), ""
		if earlier, shared := e.otherCalls(arg); shared { // they must not send this key
			headers = e.numbered(arg, earlier, "keyedHeaders")
			code = headers + " := " + e.At(stmt.Pos()).Call("maps.Clone", e.Text(arg)) + "\n"
			e.Replace(arg, headers)
			if !e.AtLeast("go1.21") {
				e.Abandon()
			}
		}
		if source.Member(e.Info.TypeOf(arg), "Set") != nil {
			e.Lead(keyLane, stmt, code+headers+".Set("+name+", "+value+")")
		} else {
			e.Lead(keyLane, stmt, code+headers+"["+name+"] = "+value)
		}
	}
}

// otherCalls reports whether other calls are given the same variable as arg, and how many come before it.
func (e editor) otherCalls(arg ast.Expr) (earlier int, found bool) {
	uses := slices.DeleteFunc(e.Uses(e.Syntax, e.Var(arg)), func(use *ast.Ident) bool {
		_, passed := e.Parent(use).(*ast.CallExpr)
		return !passed
	})
	return slices.IndexFunc(uses, func(use *ast.Ident) bool { return use == arg }), len(uses) > 1
}

// keyOption returns the function, such as WithIdempotencyKey, that makes a key one of a callee's variadic options.
func keyOption(callee *types.Func) *types.Func {
	if !callee.Signature().Variadic() {
		return nil
	}
	params, scope := callee.Signature().Params(), callee.Pkg().Scope()
	options, ok := params.At(params.Len() - 1).Type().(*types.Slice)
	for _, name := range scope.Names() {
		option, isFunc := scope.Lookup(name).(*types.Func)
		if !ok || !isFunc || !option.Exported() || !catalog.IsKey(name) {
			continue
		}
		in, out := option.Signature().Params(), option.Signature().Results()
		if in.Len() == 1 && source.Is(in.At(0).Type(), "string") && out.Len() == 1 && types.AssignableTo(out.At(0).Type(), options.Elem()) {
			return option
		}
	}
	return nil
}
