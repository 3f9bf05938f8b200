package retrymap

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// inflows holds all that is assigned to each field, variable, parameter, result and flag that is an integer.
type inflows map[string][]term

// A term is an integer expression, as far as it bears on a default.
type term struct {
	Kind termKind
	N    float64 `json:",omitzero"` // a constant, or the number of a parameter
	Name string  `json:",omitzero"` // a key of inflows
	Args []term  `json:",omitzero"`
}

type termKind uint8

const (
	givenTerm    termKind = iota // from outside the code, in place of a default
	dataTerm                     // worked out as the program runs
	constantTerm                 //
	sharedTerm                   // a field, a package variable or a flag
	localTerm                    //
	paramTerm                    //
	resultTerm                   // of a call with Args
	eitherTerm                   // one of Args
	sumTerm                      //
	productTerm                  //
)

// An inflowReader collects those of one package.
type inflowReader struct {
	*analysis.Pass
	inflows
	fn     *types.Func // that is being read; nil in a literal, whose callers are not known
	clamps map[ast.Stmt]bool
}

func readInflows(pass *analysis.Pass) inflows {
	r := inflowReader{Pass: pass, inflows: make(inflows), clamps: make(map[ast.Stmt]bool)}
	for _, file := range pass.Files {
		ast.Walk(r, file)
	}
	return r.inflows
}

func (r inflowReader) Visit(n ast.Node) ast.Visitor {
	switch n := n.(type) {
	case *ast.FuncDecl:
		r.fn, _ = r.TypesInfo.Defs[n.Name].(*types.Func)
		r.signature()
	case *ast.FuncLit:
		r.fn = nil
	case *ast.IfStmt:
		// In "if n > 10 { n = 10 }" the constant is a limit, and no default.
		if test, ok := n.Cond.(*ast.BinaryExpr); ok && len(n.Body.List) == 1 && (test.Op == token.GTR || test.Op == token.GEQ) {
			set, ok := n.Body.List[0].(*ast.AssignStmt)
			r.clamps[n.Body.List[0]] = ok && types.ExprString(set.Lhs[0]) == types.ExprString(test.X) && types.ExprString(set.Rhs[0]) == types.ExprString(test.Y)
		}
	case *ast.AssignStmt:
		for i, lhs := range n.Lhs {
			switch {
			case r.clamps[n], n.Tok == token.SUB_ASSIGN:
			case n.Tok == token.ASSIGN || n.Tok == token.DEFINE:
				r.assign(lhs, n.Rhs, i, len(n.Lhs))
			default:
				r.add(r.place(lhs).Name, term{Kind: dataTerm})
			}
		}
	case *ast.IncDecStmt:
		if n.Tok == token.INC { // what counts down still starts from its default
			r.add(r.place(n.X).Name, term{Kind: dataTerm})
		}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			r.assign(name, n.Values, i, len(n.Names))
		}
	case *ast.ReturnStmt:
		for i := 0; r.fn != nil && len(n.Results) > 0 && i < r.fn.Signature().Results().Len(); i++ {
			if results := r.fn.Signature().Results(); isInteger(results.At(i).Type()) {
				r.addResult(i, r.nth(n.Results, i, results.Len()))
			}
		}
	case *ast.CompositeLit:
		r.literal(n)
	case *ast.CallExpr:
		r.arguments(n)
	}
	return r
}

func (in inflows) add(name string, t term) {
	if name != "" && t.Kind != givenTerm {
		in[name] = append(in[name], t)
	}
}

// isInteger also takes a pointer to one, as a flag or an optional field is.
func isInteger(t types.Type) bool {
	if t == nil {
		return false
	}
	if p, ok := t.Underlying().(*types.Pointer); ok {
		t = p.Elem()
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0
}

// callKey names a function or, by its name alone, all that an interface's method may be.
func callKey(fn *types.Func) string {
	if recv := fn.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
		return "." + fn.Name()
	}
	return ir.SymbolOf(fn.Origin())
}

func paramKey(fn string, i int) string { return fmt.Sprint(fn, "(", i) }
func flagKey(name string) string       { return "-" + name }

// resultKey is the function's own symbol for its first result, as the source of a getter has it.
func resultKey(fn string, i int) string { return fn + strings.Repeat(")", i) }

func (r inflowReader) signature() {
	if r.fn == nil {
		return
	}
	sig := r.fn.Signature()
	for i := range sig.Params().Len() {
		if v := sig.Params().At(i); isInteger(v.Type()) {
			name := paramKey(callKey(r.fn), i)
			r.add(r.variable(v).Name, term{Kind: paramTerm, N: float64(i), Name: name})
			if sig.Recv() != nil {
				r.add(name, term{Kind: sharedTerm, Name: paramKey("."+r.fn.Name(), i)})
			}
		}
	}
	for i := range sig.Results().Len() {
		if v := sig.Results().At(i); isInteger(v.Type()) && v.Name() != "" {
			r.addResult(i, r.variable(v))
		}
	}
}

func (r inflowReader) addResult(i int, t term) {
	if r.add(resultKey(callKey(r.fn), i), t); r.fn.Signature().Recv() != nil {
		r.add(resultKey("."+r.fn.Name(), i), t)
	}
}

func (r inflowReader) assign(lhs ast.Expr, rhs []ast.Expr, i, of int) {
	if name := r.place(lhs).Name; name != "" && len(rhs) > 0 {
		r.add(name, r.nth(rhs, i, of))
	}
}

// nth returns one of so many values that some expressions yield.
func (r inflowReader) nth(values []ast.Expr, i, of int) term {
	if len(values) == of {
		return r.term(values[i])
	}
	if call, ok := ast.Unparen(values[0]).(*ast.CallExpr); ok {
		return r.result(call, i)
	}
	return term{}
}

func (r inflowReader) literal(lit *ast.CompositeLit) {
	owner := r.TypesInfo.TypeOf(lit)
	if p, ok := owner.(*types.Pointer); ok {
		owner = p.Elem()
	}
	s, ok := owner.Underlying().(*types.Struct)
	if !ok {
		return
	}
	fields := make(map[string]ast.Expr)
	for i, value := range lit.Elts {
		field := s.Field(i)
		if pair, keyed := value.(*ast.KeyValueExpr); keyed {
			field, value = r.TypesInfo.Uses[pair.Key.(*ast.Ident)].(*types.Var), pair.Value
		}
		if fields[field.Name()] = value; isInteger(field.Type()) {
			r.add(ir.FieldSymbol(owner, field), r.term(value))
		}
	}
	// Several libraries declare a flag as IntFlag{Name: "retries", Value: 3}.
	if value := fields["Value"]; strings.Contains(owner.String(), "Flag") && value != nil && isInteger(r.TypesInfo.TypeOf(value)) {
		name, _, _ := strings.Cut(r.text(fields["Name"]), ",")
		r.add(flagKey(name), r.term(value))
		r.add(r.place(fields["Destination"]).Name, term{Kind: sharedTerm, Name: flagKey(name)})
	}
}

func (r inflowReader) arguments(call *ast.CallExpr) {
	fn, ok := typeutil.Callee(r.TypesInfo, call).(*types.Func)
	if !ok || fn.Pkg() == nil || len(call.Args) == 0 {
		return
	}
	switch role := catalog.SettingRoleOf(fn.Pkg().Path(), fn.Name()); {
	case role == catalog.BindsFlag && len(call.Args) > 3:
		r.add(flagKey(r.text(call.Args[1])), r.term(call.Args[len(call.Args)-2]))
		r.add(r.place(call.Args[0]).Name, term{Kind: sharedTerm, Name: flagKey(r.text(call.Args[1]))})
	case role == catalog.DeclaresFlag && len(call.Args) > 2:
		r.add(flagKey(r.text(call.Args[0])), r.term(call.Args[len(call.Args)-2]))
	case role == catalog.SetsDefault:
		r.add(flagKey(r.text(call.Args[0])), r.term(call.Args[len(call.Args)-1]))
	case fn.Pkg().Path() == "sync/atomic" && strings.HasPrefix(fn.Name(), "Store") && len(call.Args) == 2:
		r.add(r.place(call.Args[0]).Name, r.term(call.Args[1]))
	case fn.Pkg().Path() == "sync/atomic" && strings.HasPrefix(fn.Name(), "Add"):
		r.add(r.place(call.Args[0]).Name, term{Kind: dataTerm})
	case !catalog.Standard(fn.Pkg().Path()):
		for i, arg := range call.Args {
			r.add(paramKey(callKey(fn), i), r.term(arg))
		}
	}
}

func (r inflowReader) text(e ast.Expr) string {
	if v := r.TypesInfo.Types[e].Value; v != nil && v.Kind() == constant.String {
		return constant.StringVal(v)
	}
	return ""
}

// place returns the integer field or variable that e names, or the zero term.
func (r inflowReader) place(e ast.Expr) term {
	var name *ast.Ident
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		return r.place(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return r.place(e.X)
		}
	case *ast.Ident:
		name = e
	case *ast.SelectorExpr:
		if s := r.TypesInfo.Selections[e]; s != nil && s.Kind() == types.FieldVal && isInteger(s.Type()) {
			return term{Kind: sharedTerm, Name: ir.FieldSymbol(declaringType(s), s.Obj().(*types.Var))}
		}
		name = e.Sel
	}
	if v, ok := r.TypesInfo.ObjectOf(name).(*types.Var); ok && isInteger(v.Type()) {
		return r.variable(v)
	}
	return term{}
}

// declaringType returns the struct that holds a field, which may be embedded in the one that it is selected from.
func declaringType(s *types.Selection) types.Type {
	t := s.Recv()
	for _, i := range s.Index()[:len(s.Index())-1] {
		if p, ok := t.Underlying().(*types.Pointer); ok {
			t = p.Elem()
		}
		t = t.Underlying().(*types.Struct).Field(i).Type()
	}
	return t
}

func (r inflowReader) variable(v *types.Var) term {
	if v.Kind() == types.PackageVar {
		return term{Kind: sharedTerm, Name: v.Pkg().Path() + "." + v.Name()}
	}
	at := r.Fset.PositionFor(v.Pos(), false)
	return term{Kind: localTerm, Name: fmt.Sprint(r.Pkg.Path(), "/", filepath.Base(at.Filename), ":", at.Offset)}
}

func (r inflowReader) term(e ast.Expr) term {
	typed := r.TypesInfo.Types[e]
	if !isInteger(typed.Type) {
		return term{}
	}
	if typed.Value != nil {
		n, _ := constant.Float64Val(constant.ToFloat(typed.Value))
		return term{Kind: constantTerm, N: n}
	}
	if t := r.place(e); t.Name != "" {
		return t
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		return r.result(e, 0)
	case *ast.TypeAssertExpr, *ast.IndexExpr:
		return term{} // looked up in some configuration
	case *ast.BinaryExpr:
		switch x, y := r.term(e.X), r.term(e.Y); {
		case e.Op == token.ADD:
			return term{Kind: sumTerm, Args: []term{x, y}}
		case e.Op == token.SUB && y.Kind == constantTerm:
			return term{Kind: sumTerm, Args: []term{x, {Kind: constantTerm, N: -y.N}}}
		case e.Op == token.MUL:
			return term{Kind: productTerm, Args: []term{x, y}}
		}
	}
	return term{Kind: dataTerm}
}

func (r inflowReader) result(call *ast.CallExpr, i int) term {
	var args []term
	for _, arg := range call.Args {
		args = append(args, r.term(arg))
	}
	if r.TypesInfo.Types[call.Fun].IsType() {
		if isInteger(r.TypesInfo.TypeOf(call.Args[0])) {
			return args[0]
		}
		return term{Kind: dataTerm}
	}
	switch fn := typeutil.Callee(r.TypesInfo, call).(type) {
	case *types.Builtin:
		if fn.Name() == "max" || fn.Name() == "new" {
			return term{Kind: eitherTerm, Args: args}
		}
		return term{Kind: dataTerm}
	case *types.Func:
		if fn.Pkg() == nil {
			break
		}
		role := catalog.SettingRoleOf(fn.Pkg().Path(), fn.Name())
		if role == catalog.FirstNonZero || fn.Pkg().Path() == "sync/atomic" {
			return term{Kind: eitherTerm, Args: args}
		}
		result := term{Kind: resultTerm, Name: resultKey(callKey(fn), i), Args: args}
		// A call with only a name asks for the flag of that name.
		if len(args) > 0 && r.text(call.Args[0]) != "" && (len(args) == 1 || role == catalog.DeclaresFlag) {
			return term{Kind: eitherTerm, Args: []term{result, {Kind: sharedTerm, Name: flagKey(r.text(call.Args[0]))}}}
		}
		return result
	}
	return term{}
}
