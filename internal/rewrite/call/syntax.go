package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// loop returns the outermost loop around n in its function, or the label of a
// goto that jumps back over it. It returns nil if n runs at most once.
func (e editor) loop(n ast.Node) (outermost ast.Stmt) {
	fn := e.Func(n)
	if fn == nil {
		return nil
	}
	for stmt := range source.All[ast.Stmt](fn.Body) {
		switch s := stmt.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			if stmt != n && source.Within(n, stmt) {
				return e.Stmt(stmt)
			}
		case *ast.LabeledStmt:
			if span := e.gotoSpan(s); span != nil && s != n && source.Within(n, span) {
				return s
			}
		}
	}
	return nil
}

// gotoSpan returns the code from a label to the last goto that jumps back to it, or nil.
func (e editor) gotoSpan(label *ast.LabeledStmt) (span analysis.Range) {
	for jump := range source.All[*ast.BranchStmt](e.Parent(label)) {
		if jump.Tok == token.GOTO && jump.Label.Name == label.Label.Name && jump.Pos() > label.Pos() {
			span = source.Span(label.Pos(), jump.End())
		}
	}
	return span
}

// siblings returns the statements of the block that holds stmt, and its index among them.
func (e editor) siblings(stmt ast.Stmt) ([]ast.Stmt, int) {
	stmt = e.Stmt(stmt)
	list := source.List(e.Parent(stmt))
	return list, slices.Index(list, stmt)
}

// assignments returns the identifiers in the file that give v a value or take its address.
func (e editor) assignments(v *types.Var) (ids []*ast.Ident) {
	for _, write := range e.Writes(e.Syntax, v) {
		for id := range source.All[*ast.Ident](write) {
			if e.Info.ObjectOf(id) == v && e.Parent(id) == write && isAssigned(e.File, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func isAssigned(file *source.File, x ast.Expr) bool {
	switch parent := file.Parent(x).(type) {
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, x)
	case *ast.ValueSpec:
		return parent.Values != nil && x.Pos() < parent.Values[0].Pos()
	case *ast.RangeStmt:
		return x != parent.X
	case *ast.IncDecStmt:
		return true
	case *ast.UnaryExpr:
		return parent.Op == token.AND
	}
	return false
}

// assignedIn reports whether v may change in r.
func (e editor) assignedIn(v *types.Var, r analysis.Range) bool {
	return slices.ContainsFunc(e.assignments(v), func(id *ast.Ident) bool { return source.Within(id, r) })
}

// definition returns the one expression that gives the local variable x its value, or nil.
func (e editor) definition(x ast.Expr) ast.Expr {
	v := e.Var(x)
	if v == nil || v.Kind() != types.LocalVar {
		return nil
	}
	if ids := e.assignments(v); len(ids) == 1 {
		return e.valueOf(ids[0])
	}
	return nil
}

// valueOf returns the expression, or the call with several results, that is assigned to target.
func (e editor) valueOf(target ast.Expr) ast.Expr {
	targets, values := sides(e.Parent(target))
	i := slices.Index(targets, target)
	if i < 0 || len(values) == 0 {
		return nil
	}
	return values[min(i, len(values)-1)]
}

// targetsOf returns what a value, or the results of a call, are directly assigned to.
func targetsOf(file *source.File, value ast.Expr) []ast.Expr {
	targets, values := sides(file.Parent(value))
	switch i := slices.Index(values, value); {
	case i < 0:
		return nil
	case len(values) > 1:
		return targets[i : i+1]
	}
	return targets
}

// sides returns both sides of an assignment or a declaration of variables.
func sides(n ast.Node) (targets, values []ast.Expr) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs, n.Rhs
	case *ast.ValueSpec:
		for _, name := range n.Names {
			targets = append(targets, name)
		}
		return targets, n.Values
	}
	return nil, nil
}

// root returns the variable at the start of x, &x or x.a.b, or nil if the expression is more than that.
func (e editor) root(x ast.Expr) *types.Var {
	switch x := ast.Unparen(x).(type) {
	case *ast.SelectorExpr:
		if e.Info.Selections[x] == nil {
			return e.Var(x.Sel)
		}
		return e.root(x.X)
	case *ast.UnaryExpr:
		if x.Op == token.AND {
			return e.root(x.X)
		}
	}
	return e.Var(x)
}

func declaredIn(obj types.Object, r analysis.Range) bool {
	return r.Pos() <= obj.Pos() && obj.Pos() < r.End()
}

// argument returns the first argument of a call whose type matches, or nil.
func (e editor) argument(call *ast.CallExpr, match func(types.Type) bool) ast.Expr {
	for _, arg := range call.Args {
		if t := e.Info.TypeOf(arg); t != nil && !source.IsTuple(t) && match(t) {
			return arg
		}
	}
	return nil
}

func is(name string) func(types.Type) bool {
	return func(t types.Type) bool { return source.Is(t, name) }
}

// numbered returns a fresh name for the one at index i of several like things in a function.
func (e editor) numbered(n ast.Node, i int, wanted ...string) string {
	if i > 0 {
		wanted = slices.Clone(wanted)
		for j := range wanted {
			wanted[j] += strconv.Itoa(i + 1)
		}
	}
	return e.Fresh(n, wanted...)
}

// declarable reports whether "name, other := ..." before stmt leaves the meaning of all later code as it is.
func (e editor) declarable(stmt ast.Stmt, name string) bool {
	list, i := e.siblings(stmt)
	for _, later := range list[i:] {
		for n := range ast.Preorder(later) {
			id, ok := n.(*ast.Ident)
			if !ok || id.Name != name || e.Info.ObjectOf(id) == nil {
				continue
			}
			obj := e.Info.ObjectOf(id)
			switch sameBlock := obj.Parent() == e.scopeOf(stmt); {
			case obj.Parent() == nil: // a field or method
			case !sameBlock && obj.Pos() < stmt.Pos():
				return false
			case sameBlock && (!source.Is(obj.Type(), "error") || e.Info.Defs[id] != nil && !e.definesAnother(id)):
				return false
			}
		}
	}
	obj := e.scopeOf(stmt).Lookup(name)
	return obj == nil || source.Is(obj.Type(), "error")
}

// definesAnother reports whether the short declaration of id would still declare something without it.
func (e editor) definesAnother(id *ast.Ident) bool {
	assign, ok := e.Parent(id).(*ast.AssignStmt)
	return ok && slices.ContainsFunc(assign.Lhs, func(x ast.Expr) bool {
		other := x.(*ast.Ident)
		return other != id && other.Name != "_" && e.Info.Defs[other] != nil
	})
}

// scopeOf returns the scope of the block that holds stmt.
func (e editor) scopeOf(stmt ast.Stmt) *types.Scope {
	if scope := e.Info.Scopes[e.Parent(e.Stmt(stmt))]; scope != nil {
		return scope
	}
	return e.Info.Scopes[e.Func(stmt).Type]
}

func isReturn(stmt ast.Stmt) bool {
	_, ok := stmt.(*ast.ReturnStmt)
	return ok
}
