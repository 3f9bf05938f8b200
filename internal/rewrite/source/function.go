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

// Forward spells the header of a function literal that can stand for a named
// function or method, and the call that it makes. The function may take a context.
func (s Scope) Forward(value ast.Expr) (header, call string) {
	signature := s.Info.TypeOf(value).Underlying().(*types.Signature)
	var param, arg string
	if params := signature.Params(); params.Len() > 0 {
		arg = s.FreshIn(value, "ctx")
		param = arg + " " + s.Ref("context.Context")
		if params.Len() > 1 || !Is(params.At(0).Type(), "context.Context") {
			s.Abandon()
		}
	}
	var results []string
	for v := range signature.Results().Variables() {
		results = append(results, s.Type(v.Type()))
	}
	list := strings.Join(results, ", ")
	if len(results) > 1 {
		list = "(" + list + ")"
	}
	return "func(" + param + ") " + list, s.Text(value) + "(" + arg + ")"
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

// Fail spells the statements with which fn gives up, in its own way: it returns
// the error, or panics if it is a Must function, or ends the program if it is
// main or does so elsewhere, or logs and returns false, nil or nothing.
// It abandons the patch if callers could take every result for a success.
func (s Scope) Fail(fn *Func, f Failure) string {
	results := fn.Signature.Results()
	values := make([]string, results.Len())
	for i := range values {
		values[i] = s.zeroResult(results.At(i))
	}
	if i := fn.ErrorResult(); i >= 0 {
		values[i] = s.Error(f)
		return "return " + strings.Join(values, ", ")
	}
	returns := strings.TrimSpace("return " + strings.Join(values, ", "))
	switch {
	case isMust(fn.Name):
		return "panic(" + s.Error(f) + ")"
	case fn.Signature.Recv() == nil && (fn.Name == "init" || fn.Name == "main" && s.Pass.Pkg.Name() == "main"):
		return s.logf("log.Fatalf", f)
	case results.Len() == 0:
		if w := s.Local(s.pos, func(v *types.Var) bool { return Is(v.Type(), "net/http.ResponseWriter") && v.Pos() > fn.Node.Pos() }); w != nil {
			// A handler that just returns answers 200.
			status := s.Ref("net/http.StatusBadGateway")
			returns = s.Call("net/http.Error", w.Name(), s.Call("net/http.StatusText", status), status) + "\n" + returns
		}
		fallthrough
	case s.zeroMeansFailure(fn):
		return s.Log(f) + "\n" + returns
	case s.calls(fn, "log.Fatal", "log.Fatalf", "log.Fatalln", "os.Exit"):
		return s.logf("log.Fatalf", f)
	case s.calls(fn, "panic", "log.Panic", "log.Panicf", "log.Panicln"):
		return "panic(" + s.Error(f) + ")"
	}
	s.Abandon()
	return returns
}

// Log spells a statement that logs a failure, with slog if that is what the file uses.
func (s Scope) Log(f Failure) string {
	if s.Imports("log/slog") && !s.Imports("log") {
		return s.Call("log/slog.Error", `"retry failed"`, `"err"`, s.Error(f))
	}
	return s.logf("log.Printf", f)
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

func isMust(name string) bool {
	rest, ok := strings.CutPrefix(strings.Replace(name, "Must", "must", 1), "must")
	return ok && (rest == "" || rest[:1] == strings.ToUpper(rest[:1]))
}

// zeroMeansFailure reports whether fn ends with an "ok" result, or already
// returns nil somewhere and has no kind of error for a result.
func (f *File) zeroMeansFailure(fn *Func) bool {
	results := fn.Signature.Results()
	last := results.Len() - 1
	if Is(results.At(last).Type(), "bool") {
		return true
	}
	if method, _, _ := types.LookupFieldOrMethod(results.At(last).Type(), true, nil, "Error"); method != nil {
		return false
	}
	for ret := range All[*ast.ReturnStmt](fn.Body) {
		if len(ret.Results) == last+1 && !slices.ContainsFunc(ret.Results, func(e ast.Expr) bool { return !f.Info.Types[e].IsNil() }) {
			return true
		}
	}
	return false
}

func (f *File) calls(fn *Func, names ...string) bool {
	for call := range All[*ast.CallExpr](fn.Body) {
		if slices.Contains(names, f.Callee(call)) {
			return true
		}
	}
	return false
}

func (s Scope) logf(printf string, f Failure) string {
	format := strconv.Quote(strings.ReplaceAll(f.Format, "%w", "%v"))
	return s.Call(printf, slices.Concat([]string{format}, f.Args)...)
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
