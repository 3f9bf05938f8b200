package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// counts reports whether e goes up or down with the attempts.
func (r *retry) counts(e ast.Expr) bool {
	if t := r.Info.TypeOf(e); !isInteger(t) || isDuration(t) || r.Info.Types[e].Value != nil {
		return false
	}
	return slices.ContainsFunc(r.counters, func(c ast.Expr) bool { return r.Var(c) == r.Var(e) && types.ExprString(c) == types.ExprString(e) })
}

// findCounters returns what each round counts up or down by one, or passes on so.
func (r *retry) findCounters() (counters []ast.Expr) {
	for n := range each[ast.Node](r) {
		switch n := n.(type) {
		case *ast.IncDecStmt:
			counters = append(counters, n.X)
		case *ast.AssignStmt:
			if (n.Tok == token.ADD_ASSIGN || n.Tok == token.SUB_ASSIGN) && r.Text(n.Rhs[0]) == "1" {
				counters = append(counters, n.Lhs[0])
			}
		case *ast.RangeStmt:
			if n == r.loop && n.Key != nil {
				counters = append(counters, n.Key)
			}
		case *ast.BinaryExpr:
			if slices.Contains(r.Site.Reentries, r.Parent(n)) {
				counters = append(counters, n.X)
			}
		}
	}
	return counters
}

func isInteger(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0
}

// mentionsCount reports whether some part of n counts the attempts.
func (r *retry) mentionsCount(n ast.Node) bool {
	for e := range source.All[ast.Expr](n) {
		if r.counts(e) {
			return true
		}
	}
	return false
}

// limits reports whether e holds the count of attempts, or the time, against a limit.
func (r *retry) limits(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.BinaryExpr:
		_, modulo := e.X.(*ast.BinaryExpr)
		modulo = modulo && e.X.(*ast.BinaryExpr).Op == token.REM
		elapsed := slices.Contains([]string{"time.Since", "time.Until"}, r.Callee(e.X))
		spent := isDuration(r.Info.TypeOf(e.X)) && source.LastName(e.Y) != nil && source.LastName(e.Y).Name == "Stop" // as a policy says
		return e.Op.Precedence() == token.EQL.Precedence() && (r.mentionsCount(e) && !modulo || elapsed || spent)
	case *ast.CallExpr:
		return slices.Contains([]string{"(time.Time).After", "(time.Time).Before"}, r.Callee(e))
	}
	return false
}

// countedInHeader reports whether the loop ends by itself when its attempts or its time are used up.
func (r *retry) countedInHeader() bool {
	switch loop := r.loop.(type) {
	case *ast.RangeStmt:
		_, channel := r.Info.TypeOf(loop.X).Underlying().(*types.Chan)
		return !channel && !r.endless()
	case *ast.ForStmt:
		for e := range source.All[ast.Expr](loop) {
			if loop.Cond != nil && source.Within(e, loop.Cond) && r.limits(e) {
				return true
			}
		}
	}
	return false
}

// recount has the loop's own counter count the failures at a turn, which skip or undo it.
// It returns any statement that the turn needs for that, or else that they are still uncounted.
func (r *retry) recount(t *turn) (code string, uncounted bool) {
	loop, ok := r.loop.(*ast.ForStmt)
	if !ok || loop.Cond == nil || !r.limits(loop.Cond) || t.mixed {
		return "", true
	}
	var steps []*ast.IncDecStmt
	for _, v := range r.Variables(loop.Cond) {
		for _, write := range r.Writes(r.body, v) {
			step, _ := write.(*ast.IncDecStmt)
			steps = append(steps, step)
		}
	}
	switch {
	case len(steps) != 1 || steps[0] == nil:
	case loop.Post == nil && r.Movable(steps[0], t.pos()):
		return r.Text(steps[0]), false
	case loop.Post != nil && steps[0].Tok == token.DEC && r.Parent(steps[0]) == r.Parent(r.Stmt(t.anchor())):
		r.Delete(r.Whole(steps[0]))
		return "", false
	}
	return "", true
}

// A capTest is an if statement with which the author gives up.
type capTest struct {
	*ast.IfStmt
	// goesOn reports that its body is the way to the next attempt, and not the way out.
	goesOn bool
}

func (r *retry) capTests() (tests []capTest) {
	givesUp := func(stmts []ast.Stmt) bool {
		whole := &ast.BlockStmt{List: stmts}
		return r.Leaves(whole) && !source.IsBranch(last(whole), token.FALLTHROUGH) && !slices.ContainsFunc(r.stmts, func(stmt ast.Stmt) bool {
			return r.goesRound(stmt) && source.Within(stmt, source.Span(stmts[0].Pos(), last(whole).End()))
		}) && (!source.IsBranch(last(whole), token.BREAK) || r.jumps(last(whole), token.BREAK))
	}
	for test := range each[*ast.IfStmt](r) {
		rest := r.following(test)
		if otherwise, ok := test.Else.(*ast.BlockStmt); ok {
			rest = otherwise.List
		}
		switch goesOn := r.goesRound(last(test.Body)); {
		case givesUp(test.Body.List) && slices.ContainsFunc(operands(test.Cond, token.LOR), r.limits):
			tests = append(tests, capTest{test, false})
		case goesOn && givesUp(rest) && slices.ContainsFunc(operands(test.Cond, token.LAND), r.limits):
			tests = append(tests, capTest{test, true})
		}
	}
	return tests
}

// capTestOf returns the test that all failures pass on their way to a turn, or nil.
func (r *retry) capTestOf(t *turn) *capTest {
	for _, test := range slices.Backward(r.capTests()) {
		within := func(n ast.Node) bool { return n.Pos() <= t.pos() && t.pos() < n.End() }
		head := r.Stmt(test.IfStmt)
		passed := within(r.Parent(head)) && head.End() <= t.pos()
		for branch, _ := head.(*ast.IfStmt); branch != nil && branch != test.IfStmt; branch, _ = branch.Else.(*ast.IfStmt) {
			passed = passed && r.Leaves(branch.Body)
		}
		afterAttempt := r.attemptIn(source.Span(r.round.Pos(), test.Cond.Pos())) != nil && r.attemptIn(source.Span(test.Cond.Pos(), t.pos())) == nil
		if afterAttempt && (test.goesOn && within(test.Body) || !test.goesOn && (passed || test.Else != nil && within(test.Else))) {
			return &test
		}
	}
	return nil
}

// countJudgedAfter reports whether the code after the loop tells a failure by the count.
func (r *retry) countJudgedAfter() bool {
	outlives := func(c ast.Expr) bool { return r.Var(c) == nil || len(r.Uses(r.afterRound(), r.Var(c))) > 0 }
	if !slices.ContainsFunc(r.counters, outlives) {
		return false
	}
	for e := range source.All[*ast.BinaryExpr](r.fn.Body) {
		if e.Pos() >= r.round.End() && e.Op.Precedence() == token.EQL.Precedence() && r.mentionsCount(e) {
			return true
		}
	}
	return false
}

// failuresSoFar spells, for the start of a round, how many attempts came before, plus more.
// It returns "" unless the header of the loop counts them from a constant.
func (r *retry) failuresSoFar(pos token.Pos, more int64) string {
	var counter ast.Expr
	switch loop := r.loop.(type) {
	case *ast.RangeStmt:
		if !isInteger(r.Info.TypeOf(loop.X)) {
			return ""
		}
		if counter = loop.Key; counter == nil {
			name := r.FreshIn(loop, "attempt", "try")
			r.Insert(loop.Range, name+" := ")
			return plus(asInt(name, r.Info.TypeOf(loop.X)), more)
		}
	case *ast.ForStmt:
		counter = r.stepped(loop.Post)
		if counter == nil || r.Var(counter) == nil {
			return ""
		}
		first, constant := r.Int(r.ValueOf(loop.Init, r.Var(counter)))
		if !constant {
			return ""
		}
		more -= first
	default:
		return ""
	}
	v := r.Var(counter)
	if v == nil || !r.Visible(pos, v) || len(r.Writes(r.body, v)) > 0 {
		return ""
	}
	return plus(asInt(v.Name(), v.Type()), more)
}

// stepped returns what a statement counts up by one, or nil.
func (r *retry) stepped(stmt ast.Stmt) ast.Expr {
	if step, ok := stmt.(*ast.IncDecStmt); ok && step.Tok == token.INC {
		return step.X
	} else if add, ok := stmt.(*ast.AssignStmt); ok && add.Tok == token.ADD_ASSIGN && r.Text(add.Rhs[0]) == "1" {
		return add.Lhs[0]
	}
	return nil
}

func asInt(name string, t types.Type) string {
	if source.Is(types.Default(t), "int") {
		return name
	}
	return "int(" + name + ")"
}

func plus(x string, n int64) string {
	switch {
	case n > 0:
		return x + "+" + strconv.FormatInt(n, 10)
	case n < 0:
		return x + strconv.FormatInt(n, 10)
	}
	return x
}

// limit returns the constant that the count is held against, or nil.
func (r *retry) limit() ast.Expr {
	var candidates []ast.Expr
	switch n := r.Site.Node.(type) {
	case *ast.RangeStmt:
		candidates = append(candidates, n.X)
	case *ast.CallExpr:
		candidates = n.Args
	}
	for test := range each[*ast.BinaryExpr](r) {
		if r.limits(test) {
			candidates = append(candidates, test.X, test.Y)
		}
	}
	var greatest ast.Expr
	var most int64
	for _, e := range candidates {
		if n, ok := r.Int(e); ok && n > most && !isDuration(r.Info.TypeOf(e)) {
			greatest, most = e, n
		}
	}
	return greatest
}
