package call

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// HoistKey makes the author's key once, ahead of the first attempt.
func (f Fixer) HoistKey(s *model.Site, a *model.Attempt, key model.Key) (*change.Fix, *reason.Reason) {
	if key.InTransit {
		return nil, reason.New(reason.SharedClient, key.Value, "a transport makes the key, and would replace one that is set here; have it keep a key that the request has")
	}
	const lacking = "the key is made of something that is not known before the first attempt, or in a function that others call too"
	hoisted := change.Fix{Title: "Make the key once for all attempts"}
	fix, why := f.tryRetry(hoisted, s, a, lacking, withKey(key, retry.moveKeyStatement), withKey(key, retry.moveKeyExpression))
	if fix != nil {
		return fix, why
	}
	replaced := change.Fix{Title: "Send one random key with all attempts", Review: "check that the server reads nothing into the key", Effects: change.NewHeader}
	return f.tryRetry(replaced, s, a, lacking, func(r retry) { r.replaceKey(key.Name) }, func(r retry) { r.fillKey(key.Field) })
}

// fillKey sets the field of an argument that a callee gives a new key whenever it is empty.
func (r retry) fillKey(name string) {
	if r.start == nil || name == "" || r.Step(r.path[0]) == nil || r.sendsMany(r.path[:1]) {
		return
	}
	arg := source.WithoutAddress(r.argument(r.path[0], func(t types.Type) bool {
		field, ok := source.Member(t, name).(*types.Var)
		return ok && source.Is(field.Type(), "string")
	}))
	// Only a literal shows that the author leaves it empty.
	literal := source.Literal(cmp.Or(r.definition(arg), arg))
	if literal == nil || source.Field(literal, name) != nil {
		return
	}
	if key := r.declareKey(nil); literal == arg {
		r.AddFields(literal, name+": "+key)
	} else {
		r.Lead(keyLane, r.Step(r.path[0]), r.Text(arg)+"."+name+" = "+key)
	}
}

// replaceKey puts a random key in the place of the one that a header is given.
func (r retry) replaceKey(header string) {
	r.unsplit = true // other callers would need the author's key
	for i, step := range r.path {
		if r.start == nil || !r.Holds(step) {
			return
		}
		if call := r.setting(r.Func(step).Body, header); call != nil && (i > 0 || source.Within(call, r.region)) {
			key, _ := r.thread(r.declareKey(nil), "", r.path[:i], call)
			r.Replace(call.Args[1], key)
			r.DropUnused(r.Func(call))
			return
		}
	}
}

// setting returns the call in n that sets a header, or nil.
func (e editor) setting(n ast.Node, header string) *ast.CallExpr {
	for call := range source.All[*ast.CallExpr](n) {
		sets := e.Callee(call) == "(net/http.Header).Set" || e.Callee(call) == "(net/http.Header).Add"
		if sets && len(call.Args) == 2 && e.String(call.Args[0]) == header {
			return call
		}
	}
	return nil
}

// withKey returns the plan that applies another to the expression that makes a key.
func withKey(key model.Key, plan func(retry, ast.Expr)) func(retry) {
	return func(r retry) {
		if r.once() != nil && key.Value != nil && r.Holds(key.Value) {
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
			if decl := source.Declaration(r.Fixer.Pass, call); decl != nil && decl == fn.Node && (i > 0 || source.Within(call, r.region)) {
				return append(slices.Clone(r.path[:i]), call)
			}
		}
	}
	return nil
}

// moveKeyStatement moves the declaration of a key out of the retry, with the check of its error.
func (r retry) moveKeyStatement(made ast.Expr) {
	decl, ok := r.Parent(made).(*ast.AssignStmt)
	if !ok || decl.Tok != token.DEFINE || r.Stmt(decl) != decl || r.start == nil || !source.Within(made, r.region) || r.renewals() != nil {
		return
	}
	moved := []ast.Stmt{decl}
	if list, i := r.siblings(decl); i+1 < len(list) && r.checksErrorOf(list[i+1], decl) {
		moved = append(moved, list[i+1])
	}
	span := source.Span(decl.Pos(), moved[len(moved)-1].End())
	for _, v := range r.Assigned(decl) {
		if !r.canHoist(v, span) {
			return
		}
	}
	var code []string
	for _, stmt := range moved {
		for exit := range source.All[ast.Stmt](stmt) {
			if _, jumps := exit.(*ast.BranchStmt); jumps || isReturn(exit) && r.Func(exit).Node != r.Func(r.start).Node {
				return
			}
		}
		if slices.ContainsFunc(r.ingredients(stmt), func(v *types.Var) bool { return !declaredIn(v, span) }) {
			return
		}
		code = append(code, r.Cut(stmt))
	}
	r.Lead(onceLane, r.start, strings.Join(code, "\n"))
}

// canHoist reports whether a variable that some statements declare would mean the same ahead of the retry.
func (r retry) canHoist(v *types.Var, moved analysis.Range) bool {
	if source.Is(v.Type(), "error") {
		return r.declarable(r.start, v.Name()) && r.Func(r.start).Node == r.Func(r.path[0]).Node
	}
	for n := range ast.Preorder(r.Func(r.start).Node) {
		if id, ok := n.(*ast.Ident); ok && id.Name == v.Name() {
			obj := r.Info.ObjectOf(id)
			if obj != v && obj != nil && obj.Parent() != nil || obj == v && isAssigned(r.File, id) && !source.Within(id, moved) {
				return false
			}
		}
	}
	return true
}

// ingredients returns the variables of n that belong to one attempt, other than errors.
func (r retry) ingredients(n ast.Node) []*types.Var {
	return slices.DeleteFunc(r.Variables(n), func(v *types.Var) bool {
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
	vars := e.Variables(branch.Cond)
	return len(vars) == 1 && source.Is(vars[0].Type(), "error") && e.assignedIn(vars[0], stmt)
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
