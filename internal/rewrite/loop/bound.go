package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// This file reads the author's own counters and caps.

func isInteger(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0
}

// findCounters returns the variables that start at a constant and are only
// incremented. The value is exact if it holds each time the retry begins.
func (r *retry) findCounters() map[*types.Var]paths.Value {
	counters := make(map[*types.Var]paths.Value)
	for v, writes := range r.assigns {
		if !isInteger(v.Type()) || slices.ContainsFunc(writes[1:], func(n ast.Node) bool { return !increments(n) }) {
			continue
		}
		first, ok := r.firstValue(writes[0], v)
		if _, ranges := writes[0].(*ast.RangeStmt); !ok || len(writes) == 1 && !ranges || ranges && writes[0] != r.loop {
			continue
		}
		kind := paths.AtLeast
		if r.loop != nil && r.Parent(r.Stmt(writes[0])) == r.Parent(r.start()) && v.Pos() < r.round[0].Pos() &&
			!slices.ContainsFunc(writes[1:], func(n ast.Node) bool { return !source.Within(n, r.span) }) {
			kind = paths.Number
		}
		counters[v] = paths.Value{Kind: kind, N: first}
	}
	return counters
}

func increments(n ast.Node) bool {
	stmt, ok := n.(*ast.IncDecStmt)
	return ok && stmt.Tok == token.INC
}

// firstValue returns the constant with which decl declares v.
func (r *retry) firstValue(decl ast.Node, v *types.Var) (int64, bool) {
	if v.Pos() < decl.Pos() {
		return 0, false
	}
	if loop, ok := decl.(*ast.RangeStmt); ok {
		return 0, r.Var(loop.Key) == v && r.rangesOverIndices(loop)
	}
	if spec, ok := decl.(*ast.ValueSpec); ok && len(spec.Values) == 0 {
		return 0, true
	}
	value := r.ValueOf(decl, v)
	if value == nil {
		return 0, false
	}
	return r.Int(value)
}

func (r *retry) rangesOverIndices(loop *ast.RangeStmt) bool {
	switch t := r.Info.TypeOf(loop.X).Underlying(); t.(type) {
	case *types.Slice, *types.Array:
		return true
	default:
		return isInteger(t)
	}
}

// counts reports whether v is a number that changes from one attempt to the next.
func (r *retry) counts(v *types.Var) bool {
	if v == nil || !isInteger(v.Type()) || source.Is(v.Type(), "time.Duration") {
		return false
	}
	return r.passedOn(v) != nil || slices.ContainsFunc(r.writes(v), func(n ast.Node) bool {
		assign, ok := n.(*ast.AssignStmt)
		_, steps := n.(*ast.IncDecStmt)
		return steps || n == r.loop || ok && (assign.Tok == token.ADD_ASSIGN || assign.Tok == token.SUB_ASSIGN)
	})
}

// passedOn returns what a recursion makes of its parameter v, if it computes something from it.
func (r *retry) passedOn(v *types.Var) *ast.BinaryExpr {
	i := slices.Index(slices.Collect(r.fn.Signature.Params().Variables()), v)
	for _, call := range r.reentries {
		if i >= 0 && i < len(call.Args) {
			if next, ok := call.Args[i].(*ast.BinaryExpr); ok && r.Var(next.X) == v {
				return next
			}
		}
	}
	return nil
}

// A comparison sets a counter against a limit.
type comparison struct {
	counter *types.Var
	op      token.Token
	limit   ast.Expr
}

// compares returns the comparison of a counter that e is, if it is one.
func (r *retry) compares(e ast.Expr) (comparison, bool) {
	binary, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || binary.Op.Precedence() != token.EQL.Precedence() {
		return comparison{}, false
	}
	mirrored := map[token.Token]token.Token{
		token.EQL: token.EQL, token.NEQ: token.NEQ, token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ,
	}
	if vars := r.variables(binary.X); len(vars) == 1 && r.counts(vars[0]) {
		return comparison{vars[0], binary.Op, binary.Y}, true
	}
	if v := r.Var(binary.Y); r.counts(v) {
		return comparison{v, mirrored[binary.Op], binary.X}, true
	}
	return comparison{}, false
}

func (r *retry) comparisons(cond ast.Expr, op token.Token) (found []comparison) {
	for _, e := range operands(cond, op) {
		if c, ok := r.compares(e); ok {
			found = append(found, c)
		}
	}
	return found
}

// A capTest is an if statement with which the author gives up.
type capTest struct {
	*ast.IfStmt
	comparison
	leaves bool // its body gives up; otherwise its body goes on to another attempt
}

func (t capTest) place() paths.Place { return paths.Place{At: paths.Test, Node: t.IfStmt} }

// capTests returns the tests of a counter on the paths of failures that end the retry.
func (r *retry) capTests() (tests []capTest) {
	for _, stmt := range r.round {
		for test := range source.All[*ast.IfStmt](stmt) {
			if len(test.Body.List) == 0 || !slices.ContainsFunc(r.graph.At(paths.Place{At: paths.Test, Node: test}), r.failing) {
				continue
			}
			otherwise := paths.Place{At: paths.Else, Node: test}
			if block, ok := test.Else.(*ast.BlockStmt); ok && len(block.List) > 0 {
				otherwise = before(block.List[0])
			}
			ends := func(place paths.Place) bool {
				steps := r.graph.At(place)
				return len(steps) > 0 && !slices.ContainsFunc(steps, func(s *paths.Step) bool { return s.Repeats })
			}
			if found := r.comparisons(test.Cond, token.LOR); len(found) > 0 && ends(before(test.Body.List[0])) {
				tests = append(tests, capTest{test, found[0], true})
			} else if found := r.comparisons(test.Cond, token.LAND); len(found) > 0 && ends(otherwise) {
				tests = append(tests, capTest{test, found[0], false})
			}
		}
	}
	return tests
}

// headerCap returns the comparison with which the loop's condition counts, if there is one.
func (r *retry) headerCap() (comparison, bool) {
	if loop, ok := r.loop.(*ast.ForStmt); ok && loop.Cond != nil {
		if found := r.comparisons(loop.Cond, token.LAND); len(found) > 0 {
			return found[0], true
		}
	}
	return comparison{}, false
}

// exhausts reports whether the author gives up by letting the loop run out, and
// nothing tells that from a break.
func (r *retry) exhausts() bool {
	switch loop := r.loop.(type) {
	case *ast.ForStmt:
		if loop.Cond == nil || !slices.ContainsFunc(operands(loop.Cond, token.LAND), r.runsOut) {
			return false
		}
	case *ast.RangeStmt:
		_, iterates := r.Info.TypeOf(loop.X).Underlying().(*types.Signature)
		if loop.Tok == token.ASSIGN || !r.rangesOverIndices(loop) && (!iterates || r.site.Bound.Limit != model.Capped) {
			return false
		}
	default:
		return false
	}
	// Code that tests the counter may do something else on the last attempt.
	for _, stmt := range r.round {
		for test := range source.All[*ast.IfStmt](stmt) {
			hosts := slices.ContainsFunc(r.waits, func(w *wait) bool { return w.host == ast.Stmt(test) })
			if !hosts && slices.ContainsFunc(r.variables(test.Cond), r.counts) && !r.onlyCalls(test) {
				return false
			}
		}
	}
	return r.site.Bound.Limit >= model.Budgeted && len(r.capTests()) == 0
}

// runsOut reports whether a condition is on the count or the clock, and cannot be tested again after the loop.
func (r *retry) runsOut(cond ast.Expr) bool {
	if c, ok := r.compares(cond); ok {
		return !r.usedAfter(c.counter)
	}
	for call := range source.All[*ast.CallExpr](cond) {
		if r.CalleePackage(call) == "time" {
			vars := r.variables(cond)
			return len(vars) > 0 && !slices.ContainsFunc(vars, r.usedAfter)
		}
	}
	return false
}

// decides reports whether nothing that follows a cap test looks at the counter again to tell how the retry ended.
func (r *retry) decides(t capTest) bool {
	for s := range r.graph.After(t.place()) {
		test, ok := s.Place.Node.(*ast.IfStmt)
		if ok && s.Place.At == paths.Test && test != t.IfStmt && s.Failed && !s.Repeats && slices.Contains(r.variables(test.Cond), t.counter) {
			return false
		}
	}
	return !r.usedAfter(t.counter)
}

// onlyCalls reports whether an if statement does nothing but make calls, as one that logs does.
func (r *retry) onlyCalls(test *ast.IfStmt) bool {
	return test.Else == nil && !slices.ContainsFunc(test.Body.List, func(stmt ast.Stmt) bool {
		_, calls := stmt.(*ast.ExprStmt)
		return !calls || r.Stops(stmt)
	})
}

// lastByHeader spells the condition that the loop's header allows no further
// attempt, if the header is as simple as that.
func (p *plan) lastByHeader(place paths.Place) string {
	var c comparison
	switch loop := p.loop.(type) {
	case *ast.ForStmt:
		if post, ok := loop.Post.(*ast.IncDecStmt); ok && loop.Cond != nil {
			if c, _ = p.compares(loop.Cond); c.counter == nil || p.Var(post.X) != c.counter || p.Var(loop.Cond.(*ast.BinaryExpr).X) != c.counter {
				return ""
			}
		}
	case *ast.RangeStmt:
		if isInteger(p.Info.TypeOf(loop.X)) {
			c = comparison{p.Var(loop.Key), token.LSS, loop.X}
		}
	}
	_, counts := p.counters[c.counter]
	added := c.limit != nil && p.counter.kind == rangeKey && p.counter.used
	if !added && (!counts || !p.Visible(place.Pos(), c.counter)) || !p.Movable(c.limit, place.Pos()) || !p.IsPure(c.limit) {
		return ""
	}
	limit := p.Text(c.limit)
	n, constant := p.Int(c.limit)
	switch _, literal := c.limit.(*ast.BasicLit); {
	case c.op == token.LSS && literal && constant:
		limit = strconv.FormatInt(n-1, 10)
	case c.op == token.LSS:
		limit += "-1"
	case c.op != token.LEQ:
		return ""
	}
	if added {
		return p.counter.name + " == " + limit
	}
	return c.counter.Name() + " == " + limit
}
