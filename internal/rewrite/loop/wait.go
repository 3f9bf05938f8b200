package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A wait is a pause that the author put on the path of a failure.
type wait struct {
	call   *ast.CallExpr // nil if it was set up before the loop
	length ast.Expr      // the argument that says how long; nil if there is none to edit
	stmt   ast.Stmt
	host   ast.Stmt // stmt, or the if statement around it that skips it now and then
}

func (w *wait) place() paths.Place { return before(w.stmt) }

func (r *retry) findWaits() (waits []*wait) {
	add := func(n ast.Node, call *ast.CallExpr) {
		stmt := r.Stmt(n)
		if label, ok := stmt.(*ast.LabeledStmt); ok {
			stmt = label.Stmt
		}
		known := slices.ContainsFunc(waits, func(w *wait) bool { return w.stmt == stmt })
		if !known && slices.ContainsFunc(r.graph.At(before(stmt)), func(s *paths.Step) bool {
			return s.Repeats && (s.Failed || r.loop == nil && s.Entry == nil)
		}) {
			waits = append(waits, &wait{call, r.lengthOf(call), stmt, r.hostOf(stmt)})
		}
	}
	for _, stmt := range r.round {
		for call := range source.All[*ast.CallExpr](stmt) {
			if r.sleeps(call) {
				add(call, call)
			}
		}
	}
	if len(waits) > 0 {
		return waits
	}
	for _, stmt := range r.round { // a ticker
		for receive := range source.All[*ast.UnaryExpr](stmt) {
			if receive.Op == token.ARROW && source.Is(r.Info.TypeOf(receive), "time.Time") && !r.site.NoDelay() {
				add(receive, nil)
			}
		}
	}
	return waits
}

// sleeps reports whether a call is, or leads to, one of the site's waits.
func (r *retry) sleeps(call *ast.CallExpr) bool {
	decl := paths.Declaration(r.Pass, call)
	leads := decl != nil && decl != r.fn.Node && !slices.Contains(r.entries, call)
	return slices.ContainsFunc(r.site.Delay.Waits, func(w *ast.CallExpr) bool { return w == call || leads && source.Within(w, decl) })
}

// lengthOf returns the argument of a call for which it waits, or nil.
func (r *retry) lengthOf(call *ast.CallExpr) ast.Expr {
	if call == nil {
		return nil
	}
	numbers := slices.DeleteFunc(slices.Clone(call.Args), func(e ast.Expr) bool { return !isInteger(r.Info.TypeOf(e)) })
	if len(numbers) != 1 || !isDuration(r.Info.TypeOf(numbers[0])) {
		return nil
	}
	decl := paths.Declaration(r.Pass, call)
	if decl == nil {
		return numbers[0]
	}
	// A function of this package must wait for its parameter, and for nothing else.
	param := r.Info.Defs[decl.Name].Type().(*types.Signature).Params().At(slices.Index(call.Args, numbers[0]))
	for inner := range source.All[*ast.CallExpr](decl.Body) {
		if len(inner.Args) == 1 && r.Var(inner.Args[0]) == param && len(r.Writes(decl, param)) == 0 && !r.isRandom(decl) {
			return numbers[0]
		}
	}
	return nil
}

func isDuration(t types.Type) bool { return source.Is(t, "time.Duration") }

// hostOf returns the outermost if statement that decides whether to wait for
// reasons other than the outcome, or else stmt.
func (r *retry) hostOf(stmt ast.Stmt) ast.Stmt {
	block, _ := r.Parent(stmt).(*ast.BlockStmt)
	if block == nil {
		return stmt
	}
	test, ok := r.Parent(block).(*ast.IfStmt)
	if !ok || test.Else != nil || test.Init != nil || r.Stmt(test) != ast.Stmt(test) || !r.isOwn(test.Cond, 0) || r.Leaves(block) || r.attemptsIn(test) {
		return stmt
	}
	return r.hostOf(test)
}

// inWait reports whether a statement is part of a wait. A select that also makes the attempt is more than that.
func (r *retry) inWait(stmt ast.Stmt) bool {
	return slices.ContainsFunc(r.waits, func(w *wait) bool { return source.Within(stmt, w.host) && !r.attemptsIn(w.host) })
}

// isShared reports whether more than failures wait at w, so that it must stay as it is.
func (r *retry) isShared(w *wait) bool {
	if r.site.Supervisor || r.loop == nil && w.host != w.stmt {
		return false
	}
	return slices.ContainsFunc(r.graph.At(w.place()), func(s *paths.Step) bool {
		// A guard whose counter cannot be followed is taken to skip the first round.
		return s.Repeats && !r.failing(s) && (s.Entry != nil || w.host == w.stmt)
	})
}

// maxDefinitions is how many variables deep a value is traced.
const maxDefinitions = 4

// isOwn reports whether n depends on nothing that an attempt returns.
func (r *retry) isOwn(n ast.Node, depth int) bool {
	return !slices.ContainsFunc(r.variables(n), func(v *types.Var) bool {
		writes := r.writes(v)
		if len(writes) > 0 && (paths.IsError(v.Type()) || paths.IsResponse(v.Type())) {
			return true
		}
		return depth < maxDefinitions && slices.ContainsFunc(writes, func(write ast.Node) bool {
			switch write := write.(type) {
			case *ast.UnaryExpr:
				return true
			case *ast.RangeStmt:
				return false
			default:
				return r.attemptsIn(write) || !r.isOwn(write, depth+1)
			}
		})
	})
}

// definitions returns the values given to the variable that e names, if it lives for one round.
func (r *retry) definitions(e ast.Expr) (values []ast.Expr) {
	v := r.Var(e)
	if v == nil || !r.inside(v) || v.Pos() < r.round[0].Pos() {
		return nil
	}
	for _, write := range r.writes(v) {
		if spec, ok := write.(*ast.ValueSpec); !ok || len(spec.Values) > 0 {
			values = append(values, r.ValueOf(write, v))
		}
	}
	if slices.Contains(values, nil) {
		return nil
	}
	return values
}

// ownLengths returns the expressions that say how long the author, rather than the server, wants e to be.
func (r *retry) ownLengths(e ast.Expr) (lengths []ast.Expr) {
	values := r.definitions(e)
	if r.isOwn(e, 0) && (len(values) != 1 || !isDuration(r.Info.TypeOf(values[0]))) {
		return []ast.Expr{e}
	}
	if call, ok := e.(*ast.CallExpr); ok && r.Callee(call) == "max" {
		values = call.Args
	}
	for _, value := range values {
		if !slices.Contains(r.variables(value), r.Var(e)) && isDuration(r.Info.TypeOf(value)) {
			lengths = append(lengths, r.ownLengths(value)...)
		}
	}
	return lengths
}

// trace calls visit for n, and for what the repeated code assigns to the variables that n depends on.
func (r *retry) trace(n ast.Node, visit func(ast.Node)) {
	seen := []ast.Node{n}
	for i := 0; i < len(seen); i++ {
		visit(seen[i])
		for _, v := range r.variables(seen[i]) {
			for _, write := range r.writes(v) {
				if write != r.loop && !slices.Contains(seen, write) {
					seen = append(seen, write)
				}
			}
		}
	}
}

// varies reports whether e depends on a variable that one round leaves to the next.
func (r *retry) varies(e ast.Expr) (varies bool) {
	r.trace(e, func(n ast.Node) {
		varies = varies || slices.ContainsFunc(r.variables(n), func(v *types.Var) bool {
			return v.Pos() < r.round[0].Pos() && (len(r.writes(v)) > 0 || r.passedOn(v) != nil)
		})
	})
	return varies
}

// hasJitter reports whether e is seen to depend on chance.
func (r *retry) hasJitter(e ast.Node) (random bool) {
	r.trace(e, func(n ast.Node) { random = random || r.isRandom(n) })
	return random
}

func (r *retry) isRandom(n ast.Node) bool {
	for call := range source.All[*ast.CallExpr](n) {
		if strings.HasSuffix(strings.TrimSuffix(r.CalleePackage(call), "/v2"), "/rand") {
			return true
		}
	}
	return false
}
