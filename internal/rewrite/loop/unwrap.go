package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// An unwrapper replaces a loop by its body, as that runs on the last attempt:
// the author's cap tests give up, and nothing waits.
type unwrapper struct {
	*plan
	schedule []*types.Var // the variables that only count and time the attempts
	tests    []capTest
	jumped   bool // a break or continue has become the end of the code
}

// unwrap returns the edits that leave one round of a loop, or nil if its jumps are too intricate.
func (r *retry) unwrap() []analysis.TextEdit {
	var body *ast.BlockStmt
	switch loop := r.loop.(type) {
	case *ast.ForStmt:
		body = loop.Body
	case *ast.RangeStmt:
		body = loop.Body
	}
	if body == nil || r.polls() || !source.Within(r.entries[0], body) {
		return nil
	}
	u := &unwrapper{plan: r.plan(0), tests: r.capTests()}
	u.schedule = slices.DeleteFunc(r.variables(r.loop), func(v *types.Var) bool { return !r.counts(v) })
	for _, w := range r.waits {
		r.trace(w.stmt, func(n ast.Node) {
			u.schedule = append(u.schedule, slices.DeleteFunc(r.Assigned(n), func(v *types.Var) bool { return !isInteger(v.Type()) })...)
		})
	}
	u.require(!slices.ContainsFunc(u.schedule, r.usedAfter))

	// A name of the body's that means something else around it keeps the body a block.
	tabs := 1
	if u.clashes(body) {
		tabs = 0
		u.patch.Replace(source.Span(r.loop.Pos(), body.Lbrace), "")
	} else {
		u.patch.Delete(source.Span(r.loop.Pos(), body.Lbrace+1))
	}
	ends := u.list(body.List, tabs)
	u.finish(body, tabs, ends)

	for _, v := range r.variables(r.loop) {
		if r.inside(v) && v.Pos() < body.Pos() { // of the header
			for _, id := range r.Uses(body, v) {
				u.require(u.patch.Removes(id) || u.passFirst(id))
			}
		}
	}
	if label := r.label(); label != nil {
		u.dropLabel(label)
	}
	u.patch.DropUnused(r.fn)
	return u.patch.Edits()
}

// passFirst puts the first value of a counter where it, or the next number, is an argument.
func (u *unwrapper) passFirst(id *ast.Ident) bool {
	first, counts := u.counters[u.Var(id)]
	var arg ast.Expr = id
	if sum, ok := u.Parent(id).(*ast.BinaryExpr); ok && sum.Op == token.ADD && u.Text(sum.Y) == "1" {
		arg, first.N = sum, first.N+1
	}
	_, passed := u.Parent(arg).(*ast.CallExpr)
	u.patch.Replace(arg, strconv.FormatInt(first.N, 10))
	return counts && passed && first.N >= 0 && source.Is(u.Info.TypeOf(id), "int")
}

// finish closes the body, after which control goes on unless it ends.
func (u *unwrapper) finish(body *ast.BlockStmt, tabs int, ends bool) {
	var tests []paths.Place
	for _, test := range u.tests {
		tests = append(tests, test.place())
	}
	end := paths.Place{At: paths.End, Node: body}
	closing, code := source.Span(body.Rbrace, body.End()), ""
	loop, _ := u.loop.(*ast.ForStmt)
	endless := loop != nil && loop.Cond == nil
	if (endless || u.site.Bound.Limit < model.Budgeted) && !u.graph.Cover(u.failing, tests...).Complete() {
		// The author has no way to give up, and a failure must not pass for a success.
		steps := paths.Only(u.graph.At(end), u.failing)
		setup, failure := u.cause(end, steps)
		exit, ok := u.fail(end, steps, failure)
		u.require(ok && !u.jumped && failure.Format != "" && u.namedError == "")
		code, ends = source.Format(lines(setup, exit)), true
	}
	switch {
	case tabs == 0 && code != "":
		u.patch.Append(body, code)
	case code != "":
		u.patch.Replace(closing, code)
	case tabs > 0:
		u.patch.Delete(closing)
	}
	after := u.afterLoop()
	if ends && !u.jumped && len(after) > 0 {
		u.require(len(after) == 1 && (u.onlyReturnsAfterLoop() || u.Stops(after[0])))
		u.patch.Delete(u.Whole(after[0]))
	}
	u.require(ends || u.jumped || !endless)
}

// clashes reports whether a name that the body declares has another meaning after or before the loop.
func (u *unwrapper) clashes(body *ast.BlockStmt) bool {
	outer := u.Info.Scopes[body].Parent().Parent()
	for _, name := range u.Info.Scopes[body].Names() {
		other := u.Lookup(u.loop.Pos(), name)
		v, _ := other.(*types.Var)
		if outer.Lookup(name) != nil && (v == nil || !u.redeclares(u.Info.Scopes[body].Lookup(name), v)) || v != nil && u.usedAfter(v) {
			return true
		}
	}
	return u.JumpsOver(u.start())
}

// redeclares reports whether the := that declares inner would do as well if it assigned to outer.
func (u *unwrapper) redeclares(inner types.Object, outer *types.Var) bool {
	v, _ := inner.(*types.Var)
	if v == nil || outer.Kind() != types.LocalVar || !types.Identical(v.Type(), outer.Type()) {
		return false
	}
	assign, ok := u.writes(v)[0].(*ast.AssignStmt)
	return ok && slices.ContainsFunc(u.Assigned(assign), func(other *types.Var) bool { return u.Lookup(u.loop.Pos(), other.Name()) == nil })
}

// list edits statements after which the loop would end, moves them left by
// some tabs, and reports whether they end the function.
func (u *unwrapper) list(stmts []ast.Stmt, tabs int) (ends bool) {
	for i, stmt := range stmts {
		rest := stmts[i+1:]
		test, _ := stmt.(*ast.IfStmt)
		switch capped := u.capTest(stmt); {
		case u.serves(stmt):
			u.drop(stmt)
		case u.leaves(stmt):
			u.jumped = true
			u.drop(stmts[i:]...)
			return false
		case capped != nil && capped.leaves && u.Leaves(test.Body):
			u.open(test, tabs)
			u.patch.Delete(source.Span(test.Body.Rbrace, test.End()))
			u.drop(rest...)
			return u.list(test.Body.List, tabs+1)
		case capped != nil && !capped.leaves && test.Else == nil && test.Init == nil && u.IsPure(test.Cond):
			u.drop(stmt)
		case !u.steers(stmt):
			u.patch.Shift(u.Whole(stmt), tabs)
			ends = u.terminates(stmt)
		case test != nil && test.Else == nil && !u.jumps(test.Body.List) && !u.isEmpty(test.Body.List):
			u.patch.Shift(source.Span(u.Whole(test).Pos(), test.Body.Lbrace), tabs)
			u.list(test.Body.List, tabs)
			u.patch.Shift(source.Span(test.Body.Rbrace, test.End()), tabs)
			ends = false
		case test != nil:
			return u.branch(test, rest, tabs)
		default:
			return u.clauses(stmt, rest, tabs)
		}
	}
	return ends
}

// open removes the header of an if statement, but for its first clause.
func (u *unwrapper) open(test *ast.IfStmt, tabs int) {
	u.require(!u.attemptsIn(test.Cond))
	if test.Init == nil {
		u.patch.Delete(source.Span(test.Pos(), test.Body.Lbrace+1))
		return
	}
	assign, ok := test.Init.(*ast.AssignStmt)
	u.require(ok && (assign.Tok != token.DEFINE || !slices.ContainsFunc(u.Assigned(assign), func(v *types.Var) bool {
		return u.Lookup(test.Pos(), v.Name()) != nil
	})))
	u.patch.Replace(source.Span(test.Pos(), test.Init.Pos()), "")
	u.patch.Replace(source.Span(test.Init.End(), test.Body.Lbrace+1), "")
	u.patch.Shift(source.Span(u.Whole(test).Pos(), test.Init.End()), tabs)
}

// branch edits an if statement that holds a jump, and the statements that follow it.
func (u *unwrapper) branch(test *ast.IfStmt, rest []ast.Stmt, tabs int) (ends bool) {
	otherwise, _ := test.Else.(*ast.BlockStmt)
	if capped := u.capTest(test.Else); capped != nil && capped.leaves && capped.Init == nil && capped.Else == nil && u.Leaves(test.Body) {
		u.drop(rest...)
		otherwise, rest = capped.Body, nil
	}
	kept := slices.ContainsFunc(rest, func(stmt ast.Stmt) bool { return !u.isEmpty([]ast.Stmt{stmt}) })
	if !u.require((test.Else == nil) == (otherwise == nil) && (!kept || test.Else == nil && u.Leaves(test.Body))) {
		return false
	}
	header := source.Span(u.Whole(test).Pos(), test.Body.Lbrace)
	empty := u.isEmpty(test.Body.List)
	u.jumped = true
	switch {
	case empty && !kept && otherwise == nil:
		u.open(test, tabs)
		u.patch.Delete(source.Span(test.Body.Rbrace, test.End()))
		u.drop(slices.Concat(test.Body.List, rest)...)
		return false
	case empty && otherwise != nil:
		u.negate(test.Cond)
		u.patch.Replace(source.Span(test.Body.Lbrace, otherwise.Lbrace), "")
	case empty:
		u.negate(test.Cond)
		u.drop(test.Body.List...)
		u.patch.Delete(source.Span(test.Body.Rbrace, test.End()))
	default:
		u.list(test.Body.List, tabs)
		u.patch.Shift(source.Span(test.Body.Rbrace, test.Body.End()), tabs)
		if otherwise != nil {
			u.patch.Replace(source.Span(test.Body.End(), otherwise.Lbrace), " else ")
		} else if kept {
			u.patch.Insert(test.End(), " else {")
		}
	}
	u.patch.Shift(header, tabs)
	if otherwise != nil {
		u.list(otherwise.List, tabs)
		u.patch.Shift(source.Span(otherwise.Rbrace, otherwise.End()), tabs)
	}
	if !kept {
		u.drop(rest...)
		return false
	}
	// The rest moves into the if statement, where its first clause must not hide a name.
	for _, stmt := range rest {
		u.require(!slices.ContainsFunc(u.variables(stmt), func(v *types.Var) bool {
			return v.Pos() < test.Pos() && !u.Visible(test.Body.Lbrace, v)
		}))
	}
	u.list(rest, tabs-1)
	indent := u.Indent(test.Pos())
	u.patch.Line(u.Whole(rest[len(rest)-1]).End(), indent[:len(indent)-max(tabs, 0)]+"}")
	return false
}

// clauses edits a switch that holds a jump, and reports whether it then ends the function.
func (u *unwrapper) clauses(stmt ast.Stmt, rest []ast.Stmt, tabs int) (ends bool) {
	cases, ok := stmt.(*ast.SwitchStmt)
	if !u.require(ok && u.isEmpty(rest)) {
		return false
	}
	ends = hasDefault(cases)
	u.drop(rest...)
	u.patch.Shift(source.Span(u.Whole(stmt).Pos(), cases.Body.Lbrace), tabs)
	for _, clause := range cases.Body.List {
		u.patch.Shift(source.Span(clause.Pos(), clause.(*ast.CaseClause).Colon), tabs)
		ends = u.list(source.List(clause), tabs) && ends
	}
	u.patch.Shift(source.Span(cases.Body.Rbrace, cases.End()), tabs)
	u.jumped = u.jumped || !ends
	return ends
}

// terminates reports whether no path leads past a statement.
func (u *unwrapper) terminates(stmt ast.Stmt) bool {
	ends := func(block ast.Stmt) bool {
		list := source.List(block)
		return len(list) > 0 && u.terminates(list[len(list)-1])
	}
	switch s := stmt.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return s.Tok == token.FALLTHROUGH
	case *ast.BlockStmt:
		return ends(s)
	case *ast.IfStmt:
		return s.Else != nil && ends(s.Body) && u.terminates(s.Else)
	case *ast.SwitchStmt:
		for jump := range source.All[*ast.BranchStmt](s) {
			if jump.Tok == token.BREAK {
				return false
			}
		}
		return hasDefault(s) && !slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool { return !ends(clause) })
	}
	return u.Stops(stmt)
}

func hasDefault(s *ast.SwitchStmt) bool {
	return slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool { return clause.(*ast.CaseClause).List == nil })
}

func (u *unwrapper) negate(cond ast.Expr) {
	opposites := map[token.Token]token.Token{token.EQL: token.NEQ, token.NEQ: token.EQL, token.LAND: token.LOR, token.LOR: token.LAND}
	integers := map[token.Token]token.Token{token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR}
	switch e := cond.(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			u.patch.Replace(source.Span(e.Pos(), e.X.Pos()), "")
			return
		}
	case *ast.BinaryExpr:
		op, ok := opposites[e.Op]
		if !ok && isInteger(u.Info.TypeOf(e.X)) {
			op, ok = integers[e.Op]
		}
		mixed := slices.ContainsFunc(operands(e, token.LOR), func(x ast.Expr) bool { return e.Op == token.LOR && len(operands(x, token.LAND)) > 1 })
		if !ok || mixed {
			u.patch.Insert(e.Pos(), "!(")
			u.patch.Insert(e.End(), ")")
			return
		}
		u.patch.Replace(source.Span(e.OpPos, e.OpPos+token.Pos(len(e.Op.String()))), op.String())
		if e.Op == token.LAND || e.Op == token.LOR {
			u.negate(e.X)
			u.negate(e.Y)
		}
		return
	}
	u.patch.Insert(cond.Pos(), "!")
}

func (u *unwrapper) drop(stmts ...ast.Stmt) {
	for _, stmt := range stmts {
		u.patch.Delete(u.Whole(stmt))
	}
}

func (u *unwrapper) capTest(stmt ast.Stmt) *capTest {
	if i := slices.IndexFunc(u.tests, func(t capTest) bool { return ast.Stmt(t.IfStmt) == stmt }); i >= 0 {
		return &u.tests[i]
	}
	return nil
}

// isEmpty reports whether nothing would be left of some statements.
func (u *unwrapper) isEmpty(stmts []ast.Stmt) bool {
	return !slices.ContainsFunc(stmts, func(stmt ast.Stmt) bool { return !u.serves(stmt) && !u.leaves(stmt) })
}

// serves reports whether a statement only waits, counts, or tells of either.
func (u *unwrapper) serves(stmt ast.Stmt) bool {
	scheduling := func(v *types.Var) bool { return slices.Contains(u.schedule, v) }
	if u.attemptsIn(stmt) {
		return false
	}
	if slices.ContainsFunc(u.waits, func(w *wait) bool { return w.host == stmt }) {
		return true
	}
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		// The error of a function that cannot return it must still be logged.
		vars := u.variables(stmt)
		logsError := slices.ContainsFunc(vars, func(v *types.Var) bool { return paths.IsError(v.Type()) })
		failed := !slices.ContainsFunc(u.graph.At(before(stmt)), func(s *paths.Step) bool { return !s.Failed })
		return slices.ContainsFunc(vars, scheduling) && (failed || u.logs(stmt.X)) && !u.Stops(stmt) && (!logsError || u.fn.ErrorResult() >= 0)
	case *ast.AssignStmt, *ast.IncDecStmt:
		vars := u.Assigned(stmt)
		return len(vars) > 0 && !slices.ContainsFunc(vars, func(v *types.Var) bool { return !scheduling(v) })
	case *ast.IfStmt:
		return stmt.Init == nil && stmt.Else == nil && u.IsPure(stmt.Cond) && !slices.ContainsFunc(stmt.Body.List, func(s ast.Stmt) bool { return !u.serves(s) })
	}
	return false
}

// leaves reports whether a statement is a break or a continue of the loop.
func (u *unwrapper) leaves(stmt ast.Stmt) bool {
	jump, ok := stmt.(*ast.BranchStmt)
	if !ok || jump.Tok != token.BREAK && jump.Tok != token.CONTINUE {
		return false
	}
	if jump.Label != nil {
		return u.label() != nil && jump.Label.Name == u.label().Label.Name
	}
	for n := range u.Enclosing(jump) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return n == u.loop
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if jump.Tok == token.BREAK {
				return false
			}
		}
	}
	return false
}

// steers reports whether a statement holds a jump, a wait or a cap test of the loop.
func (u *unwrapper) steers(stmt ast.Stmt) bool {
	for inner := range source.All[ast.Stmt](stmt) {
		if u.leaves(inner) || u.capTest(inner) != nil || slices.ContainsFunc(u.waits, func(w *wait) bool { return w.stmt == inner }) {
			return true
		}
	}
	return false
}

// jumps reports whether a break or continue of the loop may run among some statements on the last attempt.
func (u *unwrapper) jumps(stmts []ast.Stmt) bool {
	for _, stmt := range stmts {
		switch capped := u.capTest(stmt); {
		case capped != nil && capped.leaves:
			return u.jumps(capped.Body.List)
		case capped == nil && !u.serves(stmt) && u.steers(stmt):
			return true
		}
	}
	return false
}

var logName = regexp.MustCompile(`\.(Print|Trace|Debug|Info|Warn|Log|Msg)\w*$`)

func (u *unwrapper) logs(e ast.Expr) bool { return logName.MatchString(u.Callee(e)) }
