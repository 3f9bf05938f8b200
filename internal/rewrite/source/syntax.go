package source

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"
)

// Int returns the value of a constant integer expression.
func (f *File) Int(e ast.Expr) (int64, bool) {
	value := f.Info.Types[e].Value
	if value == nil || constant.ToInt(value).Kind() != constant.Int {
		return 0, false
	}
	return constant.Int64Val(constant.ToInt(value))
}

// String returns the value of a constant string expression, or "".
func (f *File) String(e ast.Expr) string {
	if value := f.Info.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	return ""
}

// CalleePackage returns the path of the package whose function a call runs, or "".
func (f *File) CalleePackage(call *ast.CallExpr) string {
	if callee, ok := typeutil.Callee(f.Info, call).(*types.Func); ok && callee.Pkg() != nil {
		return callee.Pkg().Path()
	}
	return ""
}

// MakesError reports whether e is a call that makes an error of a message.
func (f *File) MakesError(e ast.Expr) bool {
	name := f.Callee(e)
	return name == "fmt.Errorf" || strings.HasSuffix(name, "errors.New") || strings.HasSuffix(name, "errors.Errorf")
}

// IsSentinel reports whether e names a variable of a package.
func (f *File) IsSentinel(e ast.Expr) bool {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		e = selector.Sel
	}
	v := f.Var(e)
	return v != nil && v.Kind() == types.PackageVar
}

// IsBranch reports whether n is a branch statement of the given kind.
func IsBranch(n ast.Node, kind token.Token) bool {
	branch, ok := n.(*ast.BranchStmt)
	return ok && branch.Tok == kind
}

// Stops reports whether a statement panics or ends the program.
func (f *File) Stops(stmt ast.Stmt) bool {
	expr, ok := stmt.(*ast.ExprStmt)
	if !ok {
		return false
	}
	name := f.Callee(expr.X)
	member := name[strings.LastIndexByte(name, '.')+1:]
	return name == "panic" || name == "os.Exit" || name == "runtime.Goexit" ||
		slices.Contains([]string{"Fatal", "Fatalf", "Fatalln", "Panic", "Panicf", "Panicln"}, member)
}

// Assigned returns the variables to which n itself assigns, also by declaring them.
func (f *File) Assigned(n ast.Node) (vars []*types.Var) {
	var targets []ast.Expr
	switch n := n.(type) {
	case *ast.AssignStmt:
		targets = n.Lhs
	case *ast.IncDecStmt:
		targets = []ast.Expr{n.X}
	case *ast.RangeStmt:
		targets = []ast.Expr{n.Key, n.Value}
	case *ast.ValueSpec:
		for _, name := range n.Names {
			targets = append(targets, name)
		}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			targets = []ast.Expr{n.X}
		}
	}
	for _, target := range targets {
		if v := f.Var(target); v != nil {
			vars = append(vars, v)
		}
	}
	return vars
}

// Writes returns the nodes in root that declare v, assign to it or take its address.
func (f *File) Writes(root analysis.Range, v *types.Var) []ast.Node {
	return inside(root, f.index.writes[v])
}

// Escapes returns the variables that a statement may change behind the scenes:
// those whose address it takes, and those that its function literals assign to.
func (f *File) Escapes(stmt ast.Stmt) (vars []*types.Var) {
	for n := range ast.Preorder(stmt) {
		if _, declares := n.(*ast.ValueSpec); n != stmt && !declares {
			vars = append(vars, f.Assigned(n)...)
		}
	}
	return vars
}

// ValueOf returns the expression whose value a declaration or a plain assignment gives v, or nil.
func (f *File) ValueOf(n ast.Node, v *types.Var) ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		i := slices.IndexFunc(n.Lhs, func(e ast.Expr) bool { return f.Var(e) == v })
		if i >= 0 && len(n.Lhs) == len(n.Rhs) && (n.Tok == token.ASSIGN || n.Tok == token.DEFINE) {
			return n.Rhs[i]
		}
	case *ast.ValueSpec:
		i := slices.IndexFunc(n.Names, func(id *ast.Ident) bool { return f.Var(id) == v })
		if i >= 0 && len(n.Names) == len(n.Values) {
			return n.Values[i]
		}
	}
	return nil
}

// IsPure reports whether e can be evaluated again, or not at all, to no effect.
func (f *File) IsPure(e ast.Expr) bool {
	for n := range All[ast.Expr](e) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if !f.Info.Types[n.Fun].IsType() && !slices.Contains([]string{"len", "min", "max"}, f.Callee(n)) {
				return false
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return false
			}
		}
	}
	return true
}

// IsUntyped reports whether e is a constant that takes its type from where it is used.
func (f *File) IsUntyped(e ast.Expr) bool {
	for id := range All[*ast.Ident](e) {
		c, ok := f.Info.Uses[id].(*types.Const)
		if _, qualifier := f.Info.Uses[id].(*types.PkgName); qualifier {
			continue
		}
		if !ok || !strings.HasPrefix(c.Type().String(), "untyped ") {
			return false
		}
	}
	return true
}

// Leaves reports whether the last statement of a block or case jumps, returns or stops the program.
func (f *File) Leaves(block ast.Node) bool {
	list := List(block)
	if len(list) == 0 {
		return false
	}
	switch last := list[len(list)-1].(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	default:
		return f.Stops(last)
	}
}

// OnlyJumpedTo reports whether no break or continue names a label.
func (f *File) OnlyJumpedTo(label *ast.LabeledStmt) bool {
	for jump := range All[*ast.BranchStmt](label) {
		if jump.Tok != token.GOTO && jump.Label != nil && jump.Label.Name == label.Label.Name {
			return false
		}
	}
	return true
}

// CalleeName returns the name in a call of a function, a method or a variable, or nil.
func CalleeName(call *ast.CallExpr) *ast.Ident {
	for fun := call.Fun; ; {
		switch e := ast.Unparen(fun).(type) {
		case *ast.Ident:
			return e
		case *ast.SelectorExpr:
			return e.Sel
		case *ast.IndexExpr:
			fun = e.X
		case *ast.IndexListExpr:
			fun = e.X
		default:
			return nil
		}
	}
}

// CallOf returns the call of the function or method that id names, or nil if it is not called there.
func (f *File) CallOf(id *ast.Ident) *ast.CallExpr {
	for n := range f.Enclosing(id) {
		if call, ok := n.(*ast.CallExpr); ok && CalleeName(call) == id {
			return call
		}
	}
	return nil
}

// Variables returns the variables that n names, other than fields.
func (f *File) Variables(n ast.Node) (vars []*types.Var) {
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok {
			if v := f.Var(id); v != nil && !v.IsField() && !slices.Contains(vars, v) {
				vars = append(vars, v)
			}
		}
	}
	return vars
}
