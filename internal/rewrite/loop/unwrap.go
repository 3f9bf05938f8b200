package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Remove returns the fix that leaves one attempt of a retry.
func (f Fixer) Remove(s *model.Site) (*change.Fix, *reason.Reason) {
	r, why := f.open(Job{Site: s})
	if why != nil {
		return nil, why
	}
	switch call, _ := s.Node.(*ast.CallExpr); {
	case call != nil:
		r.callDirectly(call)
	case r.loop == nil || r.attemptIn(r.body) == nil:
		r.Refuse(tangled(s.Node, "the retry is not a plain loop"))
	case r.polls():
		r.Refuse(reason.New(reason.PatientLayer, s.Node, "the outer loop also waits for an answer to change; let it give up on errors"))
	case r.resumes():
		r.Refuse(reason.New(reason.PatientLayer, s.Node, "the outer retry goes on from where the last attempt got to, which the inner one cannot"))
	default:
		r.unwrap()
	}
	r.DropUnused(r.fn)
	fix := &change.Fix{Title: "Remove the retry of " + s.Attempts[0].Name}
	fix.Ask("the retry that is left makes enough attempts")
	return r.finish(fix)
}

// resumes reports whether a failure changes what the next attempt is given.
func (r *retry) resumes() bool {
	for _, stmt := range r.stmts {
		assign, ok := stmt.(*ast.AssignStmt)
		if !ok || r.attemptIn(stmt) != nil || len(newTurn(stmt, nil, only(r.Site.StatesBefore(stmt), sameRound)).failures) == 0 || r.schedules(stmt) {
			continue
		}
		for _, v := range r.Variables(assign.Lhs[0]) {
			if !r.inRound(v) && slices.ContainsFunc(r.Site.Attempts, func(a *model.Attempt) bool { return a.Entry != nil && len(r.Uses(a.Entry, v)) > 0 }) {
				return true
			}
		}
	}
	return false
}

// schedules reports whether a statement only waits, counts, or tells of either.
func (r *retry) schedules(stmt ast.Stmt) bool {
	if r.attemptIn(stmt) != nil {
		return false
	}
	if slices.ContainsFunc(r.waits, func(w *wait) bool { return w.host == stmt }) {
		return true
	}
	switch stmt := stmt.(type) {
	case *ast.IncDecStmt:
		return r.Var(stmt.X) != nil && len(r.Uses(r.afterRound(), r.Var(stmt.X))) == 0
	case *ast.AssignStmt:
		v := r.Var(stmt.Lhs[0])
		return len(stmt.Lhs) == 1 && v != nil && isDuration(v.Type()) && !slices.ContainsFunc(r.Uses(r.fn.Body, v), func(id *ast.Ident) bool {
			_, assigns := r.Stmt(id).(*ast.AssignStmt)
			_, tests := r.Parent(id).(*ast.BinaryExpr)
			return r.attemptIn(r.Stmt(id)) != nil || !assigns && !tests && !r.schedules(r.Stmt(id)) && !r.inWait(id)
		})
	case *ast.ExprStmt:
		// A log that tells of the count or the wait would no longer be true.
		call := callOf(stmt)
		ofWait := slices.ContainsFunc(r.Variables(stmt), func(v *types.Var) bool { return isDuration(v.Type()) && r.varies(v) })
		return call != nil && catalog.Logs(calleeName(call)) && (ofWait || r.mentionsCount(stmt))
	case *ast.IfStmt:
		return stmt.Init == nil && stmt.Else == nil && r.IsPure(stmt.Cond) && !slices.ContainsFunc(stmt.Body.List, func(s ast.Stmt) bool { return !r.schedules(s) })
	}
	return false
}

func (r *retry) inWait(n ast.Node) bool {
	return slices.ContainsFunc(r.waits, func(w *wait) bool { return w.host != nil && source.Within(n, w.host) })
}

// unwrap replaces a loop by its body, as that runs on the last attempt: the author's tests give up, and nothing waits.
func (r *retry) unwrap() {
	code, ends := r.once(r.body.List)
	code = source.Format(code)
	for _, v := range r.Variables(r.loop) {
		uses := len(slices.DeleteFunc(words(code), func(word string) bool { return word != v.Name() }))
		ofHeader := r.inRound(v) && v.Pos() < r.body.Pos()
		counts := slices.ContainsFunc(r.counters, func(c ast.Expr) bool { return r.Var(c) == v })
		if (ofHeader || counts) && uses > 0 || r.inRound(v) && uses == 1 || r.countJudgedAfter() {
			r.Refuse(tangled(r.loop, "the code depends on its count of attempts"))
		}
	}
	if r.clashes() {
		code = "{\n" + source.Nest(code) + "\n}"
	}
	r.Replace(r.Stmt(r.loop), code)
	if rest := r.following(r.loop); ends && len(rest) > 0 {
		if _, returns := rest[0].(*ast.ReturnStmt); len(rest) > 1 || !returns && !r.Stops(rest[0]) {
			r.Refuse(tangled(rest[0], "what follows the loop would never run"))
		}
		r.Delete(r.Whole(rest[0]))
	}
}

// clashes reports whether a name that the body declares has another meaning around the loop.
func (r *retry) clashes() bool {
	scope := r.Info.Scopes[r.body]
	for _, name := range scope.Names() {
		inner, outer := scope.Lookup(name), scope.Parent().Parent().Lookup(name)
		if other := r.Lookup(r.loop.Pos(), name); other != nil && len(r.Uses(r.afterRound(), other)) > 0 {
			return true
		}
		if outer == nil {
			continue
		}
		// A := that declares something else as well would do to assign to it.
		v, ok := inner.(*types.Var)
		if !ok || outer.Pos() > r.loop.Pos() || !types.Identical(v.Type(), outer.Type()) ||
			!slices.ContainsFunc(r.Assigned(r.Writes(r.body, v)[0]), func(w *types.Var) bool { return scope.Parent().Parent().Lookup(w.Name()) == nil }) {
			return true
		}
	}
	return r.JumpsOver(r.Stmt(r.loop))
}

// once spells statements after which the loop would end, and reports whether they leave the function.
func (r *retry) once(stmts []ast.Stmt) (code string, ends bool) {
	for i, stmt := range stmts {
		rest := stmts[i+1:]
		test, _ := stmt.(*ast.IfStmt)
		capped := slices.IndexFunc(r.capTests(), func(c capTest) bool { return c.IfStmt == test && c.Init == nil })
		switch {
		case r.schedules(stmt):
		case r.jumps(stmt, token.BREAK):
			return code, false
		case r.jumps(stmt, token.CONTINUE):
			more, ends := r.lastTurn(stmt)
			return source.Lines(code, more), ends
		case capped >= 0 && r.capTests()[capped].goesOn && test.Else == nil:
		case capped >= 0 && !r.capTests()[capped].goesOn:
			more, ends := r.once(test.Body.List)
			return source.Lines(code, more), ends
		case !r.steers(stmt):
			code, ends = source.Lines(code, r.Block(r.Whole(stmt))), r.terminates(stmt)
			if r.Leaves(&ast.BlockStmt{List: []ast.Stmt{stmt}}) {
				return code, ends
			}
			if len(rest) > 0 && r.LineStart(r.Whole(rest[0]).Pos()) > r.LineEnd(stmt.End())+2 {
				code += "\n"
			}
		case test != nil:
			more, ends := r.branch(test, rest)
			return source.Lines(code, more), ends
		default:
			r.Refuse(tangled(stmt, "its jumps are too intricate to leave one attempt"))
		}
	}
	if !ends && len(stmts) > 0 && stmts[len(stmts)-1] == last(r.body) {
		more, ends := r.lastTurn(nil)
		return source.Lines(code, more), ends
	}
	return code, ends
}

// lastTurn spells what becomes of a failure that would have gone round, at a continue or at the end of the body.
func (r *retry) lastTurn(jump ast.Stmt) (code string, ends bool) {
	turns := r.jumpTurns()
	i := slices.IndexFunc(turns, func(t *turn) bool { return t.stmt == jump })
	if i < 0 || r.breakFails(turns[i]) {
		return "", false
	}
	cause := r.causeAt(turns[i])
	if cause == "" || turns[i].mixed {
		r.Refuse(tangled(turns[i].anchor(), "no variable holds the error where the next attempt begins"))
	}
	return r.fail(turns[i], source.Because(cause)), true
}

// branch spells an if statement that holds a jump, and the statements that follow it.
func (r *retry) branch(test *ast.IfStmt, rest []ast.Stmt) (code string, ends bool) {
	body, otherwise := test.Body.List, rest
	if !r.Leaves(test.Body) {
		body = slices.Concat(body, rest)
	}
	if block, ok := test.Else.(*ast.BlockStmt); ok {
		otherwise = slices.Concat(block.List, rest)
	} else if test.Else != nil {
		otherwise = slices.Concat([]ast.Stmt{test.Else}, rest)
	}
	yes, yesEnds := r.once(body)
	no, noEnds := r.once(otherwise)
	if len(otherwise) == 0 && r.Parent(test) == r.body {
		no, noEnds = r.lastTurn(nil)
	}
	header, init := r.Block(source.Span(r.Whole(test).Pos(), test.Cond.Pos())), ""
	if test.Init != nil {
		init = r.Block(test.Init)
		// What follows moves into the if statement, where its variables must not hide others.
		for _, stmt := range rest {
			if !r.schedules(stmt) && !r.Movable(stmt, test.Body.Lbrace) && !yesEnds {
				r.Refuse(tangled(stmt, "its jumps are too intricate to leave one attempt"))
			}
		}
	}
	switch {
	case yes == "" && no == "" && r.attemptIn(test.Cond) == nil:
		return init, false
	case yes == "":
		return source.Block(header+r.negated(test.Cond), no), false
	case no == "":
		return source.Block(header+r.Block(test.Cond), yes), false
	case yesEnds && (test.Else == nil || test.Init == nil):
		return source.Lines(source.Block(header+r.Block(test.Cond), yes), no), noEnds
	}
	return source.Block(header+r.Block(test.Cond), yes) + " " + source.Block("else", no), yesEnds && noEnds
}

func (r *retry) negated(cond ast.Expr) string {
	opposites := map[token.Token]string{token.EQL: " != ", token.NEQ: " == ", token.LAND: " || "}
	switch e := cond.(type) {
	case *ast.UnaryExpr:
		return r.Block(e.X)
	case *ast.BinaryExpr:
		switch op, ok := opposites[e.Op]; {
		case e.Op == token.LAND:
			return r.negated(e.X) + op + r.negated(e.Y)
		case ok:
			return r.Block(e.X) + op + r.Block(e.Y)
		}
		return "!(" + r.Block(e) + ")"
	}
	return "!" + r.Block(cond)
}

// steers reports whether a statement holds a jump, a wait or a cap test of the loop.
func (r *retry) steers(stmt ast.Stmt) bool {
	for inner := range source.All[ast.Stmt](stmt) {
		if r.jumps(inner, token.BREAK) || r.jumps(inner, token.CONTINUE) || r.inWait(inner) ||
			slices.ContainsFunc(r.capTests(), func(c capTest) bool { return c.IfStmt == inner }) {
			return true
		}
	}
	return false
}

// terminates reports whether no path leads past a statement.
func (r *retry) terminates(stmt ast.Stmt) bool {
	switch s := stmt.(type) {
	case nil:
		return false
	case *ast.ReturnStmt, *ast.BranchStmt:
		return !source.IsBranch(s, token.BREAK)
	case *ast.BlockStmt, *ast.CaseClause:
		return r.terminates(last(s))
	case *ast.IfStmt:
		return r.terminates(s.Body) && r.terminates(s.Else)
	case *ast.SwitchStmt:
		hasDefault := slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool { return clause.(*ast.CaseClause).List == nil })
		return hasDefault && !slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool { return !r.terminates(clause) })
	}
	return r.Stops(stmt)
}

// callDirectly replaces a call of a helper by one of the function that it is given.
func (r *retry) callDirectly(call *ast.CallExpr) {
	var operation ast.Expr
	var params *types.Tuple
	ctx := ""
	for _, arg := range call.Args {
		signature, ok := r.Info.TypeOf(arg).Underlying().(*types.Signature)
		switch {
		case ok && slices.EqualFunc(slices.Collect(signature.Results().Variables()), source.Results(r.Info, call), func(v *types.Var, t types.Type) bool { return types.Identical(v.Type(), t) }):
			operation, params = arg, signature.Params()
		case isContext(r.Info.TypeOf(arg)):
			ctx = r.Text(arg)
		case !r.IsPure(arg):
			r.Refuse(tangled(arg, "the helper's arguments have effects"))
		}
	}
	if params.Len() == 0 {
		ctx = ""
	}
	if operation == nil || params.Len() > 1 || params.Len() == 1 && (ctx == "" || !isContext(params.At(0).Type())) {
		r.Refuse(tangled(call, "the function that it repeats cannot be called in its place"))
		return
	}
	kept, suffix := operation, "("+ctx+")"
	if literal, ok := operation.(*ast.FuncLit); ok && len(literal.Body.List) == 1 && len(r.Comments(call)) == 0 && (ctx == "" || ctx == params.At(0).Name()) {
		if ret, ok := literal.Body.List[0].(*ast.ReturnStmt); ok && len(ret.Results) == 1 && types.Identical(r.Info.TypeOf(ret.Results[0]), r.Info.TypeOf(call)) {
			kept, suffix = ret.Results[0], ""
		}
	}
	r.Replace(call, r.Block(kept)+suffix)
}
