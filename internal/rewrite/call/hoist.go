package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// HoistKey makes the author's key once, ahead of the first attempt.
func (f Fixer) HoistKey(s *model.Site, a *model.Attempt, key model.Key) []analysis.TextEdit {
	if key.InTransit {
		return nil // it would replace any key that is set here
	}
	if lit := factory(s, a); lit != nil {
		return f.tryRetry(s, a, inFactory(lit, withKey(key, retry.moveKeyStatements)), inFactory(lit, withKey(key, retry.moveKeyExpression)))
	}
	isHeader := strings.Contains(key.Name, "-") // which a later Set overrides
	return f.tryRetry(s, a,
		withKey(key, retry.moveKeyStatements),
		withKey(key, retry.moveKeyExpression),
		func(r retry) { r.replaceKey(key) },
		func(r retry) {
			if isHeader {
				r.keyEachRequest(key.Name)
			}
		},
		func(r retry) { r.keyAsArgument(key) },
		func(r retry) {
			if isHeader {
				r.keyInAnyFile(key.Name)
			}
		},
	)
}

// withKey returns the plan that applies another to the expression that makes a key.
func withKey(key model.Key, plan func(retry, ast.Expr)) func(retry) {
	return func(r retry) {
		if r.node != nil && key.Value != nil && r.Holds(key.Value) {
			plan(r, r.wholeKey(key.Value))
		}
	}
}

// wholeKey returns the expression that a random value is part of: all of
// "pay-" + uuid.New().String(), or the call of a function that only makes keys.
func (r retry) wholeKey(x ast.Expr) ast.Expr {
	if fn := r.Func(x); !source.Within(x, r.region) && fn != nil && fn.Signature.Results().Len() > 0 && isText(fn.Signature.Results().At(0).Type()) {
		if chain := r.chainTo(fn); chain != nil && !slices.Contains(r.path, chain[len(chain)-1]) {
			return r.wholeKey(chain[len(chain)-1])
		}
	}
	switch parent := r.Parent(x).(type) {
	case *ast.SelectorExpr:
		if call := callOn(r.File, x); call != nil {
			return r.wholeKey(call)
		}
	case *ast.ParenExpr, *ast.BinaryExpr, *ast.CallExpr:
		whole := parent.(ast.Expr)
		call, _ := whole.(*ast.CallExpr)
		if t := r.Info.TypeOf(whole); !slices.Contains(r.path, call) && (isText(t) || !source.IsTuple(t) && source.IsTuple(r.Info.TypeOf(x))) {
			return r.wholeKey(whole)
		}
	}
	return x
}

func isText(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}

// chainTo returns the calls that lead from the attempt to fn: along the way to the operation, and at most one step aside.
func (r retry) chainTo(fn *source.Func) []*ast.CallExpr {
	for i, step := range r.path {
		if !r.Holds(step) {
			break
		}
		for call := range source.All[*ast.CallExpr](r.Func(step).Body) {
			if decl := r.declaration(call); decl != nil && decl == fn.Node && (i > 0 || source.Within(call, r.region)) {
				return append(slices.Clone(r.path[:i]), call)
			}
		}
	}
	return nil
}

// moveKeyStatements moves the statements that make a key out of the retry.
func (r retry) moveKeyStatements(made ast.Expr) {
	stmt := r.Stmt(made)
	if r.start == nil || stmt == nil || !source.Within(made, r.region) || r.Func(made).Node != r.Func(r.path[0]).Node || r.successes() != nil {
		return
	}
	if _, declared := r.node.(*ast.FuncDecl); declared {
		return
	}
	moved, named := r.recipe(made), ""
	if !slices.Contains(moved, stmt) {
		named = r.numbered(r.start, r.rank(r.start), "key", "idempotencyKey")
	}
	if !r.canHoist(moved, made) {
		return
	}
	var code []string
	for _, stmt := range moved {
		code = append(code, r.Cut(stmt))
	}
	if named != "" {
		code = append(code, named+" := "+r.Block(made))
		r.Replace(made, named)
	}
	r.Lead(onceLane, r.start, strings.Join(code, "\n"))
}

// recipe returns the statements of its block that go into a key, with the checks of their errors.
func (r retry) recipe(made ast.Expr) (stmts []ast.Stmt) {
	list, last := r.siblings(r.Stmt(made))
	needed := r.ingredients(made)
	for i, stmt := range slices.Backward(list[:last+1]) {
		uses := r.ingredients(stmt)
		if i == last && !r.onlyMakes(stmt, made) || i < last && !slices.ContainsFunc(uses, func(v *types.Var) bool { return slices.Contains(needed, v) }) {
			continue
		}
		if i+1 < len(list) && r.checksErrorOf(list[i+1], stmt) && !slices.Contains(stmts, list[i+1]) {
			stmts = append(stmts, list[i+1])
		}
		stmts, needed = append(stmts, stmt), append(needed, uses...)
	}
	slices.Reverse(stmts)
	return stmts
}

// onlyMakes reports whether a statement does nothing but make a key, or fill the bytes of one.
func (e editor) onlyMakes(stmt ast.Stmt, made ast.Expr) bool {
	switch s := stmt.(type) {
	case *ast.IfStmt:
		return s.Init != nil && s.Else == nil && e.onlyMakes(s.Init, made)
	case *ast.ExprStmt:
		return s.X == made
	case *ast.AssignStmt:
		blank := !slices.ContainsFunc(s.Lhs, func(x ast.Expr) bool { return e.Text(x) != "_" })
		return len(s.Rhs) == 1 && s.Rhs[0] == made && (s.Tok == token.DEFINE || blank)
	}
	return false
}

// ingredients returns the variables of n that belong to one attempt, other than errors.
func (r retry) ingredients(n ast.Node) []*types.Var {
	return slices.DeleteFunc(r.variables(n), func(v *types.Var) bool {
		helpers := v.Kind() == types.LocalVar && !source.Within(n, r.region)
		return source.Is(v.Type(), "error") || !helpers && !declaredIn(v, r.node) && !declaredIn(v, r.region) && !r.assignedIn(v, r.region)
	})
}

// checksErrorOf reports whether check is "if err != nil" for an error that stmt assigns.
func (e editor) checksErrorOf(check, stmt ast.Stmt) bool {
	branch, ok := check.(*ast.IfStmt)
	if !ok || branch.Init != nil || branch.Else != nil {
		return false
	}
	vars := e.variables(branch.Cond)
	return len(vars) == 1 && source.Is(vars[0].Type(), "error") && e.assignedIn(vars[0], stmt)
}

// canHoist reports whether statements of an attempt, and the key that they make, mean the same ahead of the retry.
func (r retry) canHoist(stmts []ast.Stmt, made ast.Expr) bool {
	hoisted := func(n analysis.Range) bool {
		return slices.ContainsFunc(stmts, func(s ast.Stmt) bool { return source.Within(n, s) })
	}
	for _, n := range append([]ast.Node{made}, asNodes(stmts)...) {
		for _, v := range r.variables(n) {
			own := hoisted(source.Span(v.Pos(), v.Pos()))
			switch {
			case source.Is(v.Type(), "error") && (own || r.Visible(r.start.Pos(), v)):
				if own && v.Parent() == r.scopeOf(stmts[0]) && !r.canHoistError(v) {
					return false
				}
			case slices.ContainsFunc(r.assignments(v), func(id *ast.Ident) bool { return source.Within(id, r.node) && !hoisted(id) }):
				return false
			case own && !r.isOnlyOneNamed(v), !own && !r.Visible(r.start.Pos(), v):
				return false
			}
		}
		for exit := range source.All[ast.Stmt](n) {
			if _, jump := exit.(*ast.BranchStmt); jump || isReturn(exit) && r.Func(exit).Node != r.Func(r.start).Node || exit == r.Stmt(r.path[0]) {
				return false
			}
		}
	}
	return len(stmts) > 0
}

func asNodes(stmts []ast.Stmt) (nodes []ast.Node) {
	for _, stmt := range stmts {
		nodes = append(nodes, stmt)
	}
	return nodes
}

// canHoistError reports whether the declaration of an attempt's error can move ahead of the retry.
func (r retry) canHoistError(err *types.Var) bool {
	return r.declarable(r.start, err.Name()) && r.Func(r.start).Node == r.Func(r.path[0]).Node
}

// isOnlyOneNamed reports whether no other name in the function of the retry is spelled like v.
func (r retry) isOnlyOneNamed(v *types.Var) bool {
	for n := range ast.Preorder(r.Func(r.start).Node) {
		if id, ok := n.(*ast.Ident); ok && id.Name == v.Name() {
			if obj := r.Info.ObjectOf(id); obj != v && obj != nil && obj.Parent() != nil {
				return false
			}
		}
	}
	return true
}

// moveKeyExpression evaluates a key ahead of the retry, and passes it to where it was made.
func (r retry) moveKeyExpression(made ast.Expr) {
	if source.IsTuple(r.Info.TypeOf(made)) || len(r.ingredients(made)) > 0 {
		return
	}
	if source.Within(made, r.region) {
		r.Replace(made, r.declareKey(made))
		return
	}
	chain := r.chainTo(r.Func(made))
	if chain == nil || !source.Is(r.Info.TypeOf(made), "string") {
		return
	}
	key, _ := r.thread(r.declareKey(made), r.Text(made), chain, made)
	r.Replace(made, key)
}
