package source

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// A Func is a declared function or a function literal.
type Func struct {
	Node      ast.Node // *ast.FuncDecl or *ast.FuncLit
	Name      string   // "" for a literal
	Type      *ast.FuncType
	Body      *ast.BlockStmt
	Signature *types.Signature
}

// Func returns the innermost function that is or holds n, or nil.
func (f *File) Func(n ast.Node) *Func {
	for n := range f.Enclosing(n) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			return &Func{n, n.Name.Name, n.Type, n.Body, f.Info.Defs[n.Name].Type().(*types.Signature)}
		case *ast.FuncLit:
			return &Func{n, "", n.Type, n.Body, f.Info.TypeOf(n).(*types.Signature)}
		}
	}
	return nil
}

// ErrorResult returns the index of the last result of type error, or -1.
func (fn *Func) ErrorResult() int {
	for i := fn.Signature.Results().Len() - 1; i >= 0; i-- {
		if Is(fn.Signature.Results().At(i).Type(), "error") {
			return i
		}
	}
	return -1
}

// Results spells what follows the parameters of a function with some results.
func (s Scope) Results(results []types.Type) string {
	var list []string
	for _, t := range results {
		list = append(list, s.Type(t))
	}
	if len(list) > 1 {
		return " (" + strings.Join(list, ", ") + ")"
	}
	return strings.TrimSuffix(" "+strings.Join(list, ""), " ")
}

// Forward spells the header of a function literal that can stand for the function value, and the call of that.
func (s Scope) Forward(value ast.Expr, names ...string) (header, call string) {
	signature := s.Info.TypeOf(value).Underlying().(*types.Signature)
	var params []string
	for i, name := range names {
		params = append(params, name+" "+s.Type(signature.Params().At(i).Type()))
	}
	// Otherwise the value would mean something else, or be evaluated for each call.
	hidden := slices.ContainsFunc(names, func(name string) bool { return s.FreshIn(value, name) != name })
	if hidden || !s.IsPure(value) || len(names) != signature.Params().Len() {
		s.Abandon()
	}
	return "func(" + strings.Join(params, ", ") + ")" + s.Results(Types(signature.Results())), s.Text(value) + "(" + strings.Join(names, ", ") + ")"
}

// Split moves the body of a function to one called name, which takes one more parameter, so that the signature stays.
// The function passes value for that parameter. Calls of the new one are made by [Patch.AddArgument].
func (p *Patch) Split(decl *ast.FuncDecl, name, param, value string) {
	signature := p.Func(decl).Signature
	var args []string
	for v := range signature.Params().Variables() {
		args = append(args, v.Name())
	}
	unnamed := slices.Contains(args, "") || slices.Contains(args, "_")
	index, list := len(args), decl.Type.Params
	split := list.Closing
	if signature.Variadic() {
		index--
		args[index] += "..."
		split, param = list.List[len(list.List)-1].Pos(), param+", "
	} else if len(args) > 0 {
		split, param = list.List[len(list.List)-1].End(), ", "+param
	}
	call := name + "(" + strings.Join(slices.Insert(args, index, value), ", ") + ")"
	if recv := signature.Recv(); recv != nil {
		call, unnamed = recv.Name()+"."+call, unnamed || recv.Name() == "" || recv.Name() == "_"
	}
	if signature.Results().Len() > 0 {
		call = "return " + call
	}
	if unnamed || signature.TypeParams() != nil {
		p.Abandon()
	}
	header := p.Text(Span(decl.Pos(), decl.Name.Pos())) + name + p.Text(Span(decl.Name.End(), split)) + param + p.Text(Span(split, decl.Body.Lbrace))
	p.Replace(Span(decl.Body.Lbrace-1, decl.Body.Lbrace), Block("", call)+"\n\n"+header)
}

// AddArgument passes one more argument: last, but before any variadic ones.
func (p *Patch) AddArgument(call *ast.CallExpr, arg string) {
	signature := p.Info.TypeOf(call.Fun).Underlying().(*types.Signature)
	index := signature.Params().Len()
	if signature.Variadic() {
		index--
	}
	switch {
	case index > len(call.Args): // they are the results of a call
		p.Abandon()
	case index < len(call.Args):
		p.Insert(call.Args[index].Pos(), arg+", ")
	default:
		p.Extend(call.Args, call.Rparen, arg)
	}
}

// Naming returns the argument of a call that names a declared function or method, or nil.
func (f *File) Naming(call *ast.CallExpr, decl *ast.FuncDecl) ast.Expr {
	for _, arg := range call.Args {
		if name := CalleeName(&ast.CallExpr{Fun: arg}); name != nil && f.IsPure(arg) && f.Info.Uses[name] == f.Info.Defs[decl.Name] {
			return arg
		}
	}
	return nil
}

// A Failure is a reason to give up, in the terms of fmt.Errorf.
type Failure struct {
	Format string // not quoted
	Args   []string
}

// Because returns the failure that is just the error err.
func Because(err string) Failure { return Failure{"%w", []string{err}} }

// Prefixed returns the failure with more words, and their arguments, before it.
func (f Failure) Prefixed(format string, args ...string) Failure {
	if f.Format == "" {
		return Failure{format, args}
	}
	return Failure{format + ": " + f.Format, slices.Concat(args, f.Args)}
}

// Error spells the failure as an error.
func (s Scope) Error(f Failure) string {
	switch {
	case f.Format == "%w":
		return f.Args[0]
	case f.Format == "%s":
		return s.Call("errors.New", f.Args[0])
	case len(f.Args) == 0:
		return s.Call("errors.New", strconv.Quote(f.Format))
	}
	format := f.Format
	if !s.AtLeast("go1.20") { // only one error can be wrapped
		format = strings.Replace(format, "%w", "%v", strings.Count(format, "%w")-1)
	}
	return s.Call("fmt.Errorf", slices.Concat([]string{strconv.Quote(format)}, f.Args)...)
}

// Fail spells the statement with which fn returns a failure. It abandons the patch if fn returns no error.
func (s Scope) Fail(fn *Func, f Failure) string {
	var values []string
	for result := range fn.Signature.Results().Variables() {
		values = append(values, s.zeroResult(result))
	}
	if i := fn.ErrorResult(); i >= 0 {
		values[i] = s.Error(f)
	} else {
		s.Abandon()
	}
	return "return " + strings.Join(values, ", ")
}

func (s Scope) zeroResult(result *types.Var) string {
	if _, generic := result.Type().(*types.TypeParam); generic {
		unset := func(v *types.Var) bool { return v.Name() == "zero" && types.Identical(v.Type(), result.Type()) }
		if v := s.Local(s.pos, unset); v != nil {
			return v.Name()
		}
	}
	return s.Zero(result.Type())
}

// Callers returns the calls of a declared function. It returns nil unless they are all its uses, and no other package can have more.
func (f *File) Callers(fn *Func) (calls []*ast.CallExpr) {
	decl, ok := fn.Node.(*ast.FuncDecl)
	if !ok || decl.Name.IsExported() && f.Pass.Pkg.Name() != "main" {
		return nil
	}
	for _, use := range f.index.uses[f.Info.Defs[decl.Name]] {
		file := Open(f.Pass, use)
		if file == nil || file.CallOf(use) == nil {
			return nil
		}
		calls = append(calls, file.CallOf(use))
	}
	return calls
}
