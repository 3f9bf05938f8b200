package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// giveUp spells the way out of the retry from a turn. It breaks if the code after the loop
// deals with a failure. Otherwise that code is for a success, and only its releases run.
func (r *retry) giveUp(t *turn, exhausted bool) string {
	if r.breakFails(t) {
		jump := "break"
		if r.target(t.anchor(), token.BREAK) != r.loop {
			jump += " " + r.labelOf(r.loop, "retry")
		}
		return source.Lines(r.restOfRound(t, true), jump)
	}
	failure := r.failureAt(t)
	if r.When != nil && r.errorAt(t, t.failures) == "" {
		r.Refuse(statusLost(t.anchor(), "a new way out would return another error than callers get now"))
	}
	if exhausted || failure.Format == "" || r.fn.ErrorResult() < 0 {
		failure = failure.Prefixed("giving up")
	}
	return source.Lines(r.restOfRound(t, false), r.fail(t, failure))
}

// breakFails reports whether a break at a turn leads to the author's own handling of a failure.
func (r *retry) breakFails(t *turn) bool {
	if r.loop == nil || r.countJudgedAfter() {
		return false
	}
	// If a test in the body gives up, what follows the loop may never have run.
	givesUpInBody := slices.ContainsFunc(r.capTests(), func(test capTest) bool {
		reached := outcomesOf(r.Site.StatesBefore(r.Stmt(test.IfStmt))).Meets(t.outcomes())
		return reached && !r.jumps(last(test.Body), token.BREAK)
	})
	if r.countedInHeader() && !givesUpInBody {
		return true
	}
	err := r.judgedAfter()
	return err != nil && !slices.ContainsFunc(t.failures, func(s model.State) bool { return !slices.Contains(s.Errors, err) })
}

// judgedAfter returns the error variable that the code after the loop first of all tests or returns, or nil.
func (r *retry) judgedAfter() *types.Var {
	for _, stmt := range r.following(r.loop) {
		switch stmt := stmt.(type) {
		case *ast.IfStmt:
			if stmt.Init == nil && r.Leaves(stmt.Body) {
				return r.nonNil(stmt.Cond)
			}
		case *ast.ReturnStmt:
			i := r.fn.ErrorResult()
			if i >= 0 && len(stmt.Results) == 0 {
				return r.fn.Signature.Results().At(i)
			}
			if i >= 0 && i < len(stmt.Results) && !slices.ContainsFunc(stmt.Results, func(e ast.Expr) bool { _, selects := e.(*ast.SelectorExpr); return selects || !r.IsPure(e) }) {
				return r.Var(stmt.Results[i])
			}
		}
		if r.release(stmt) == nil || slices.ContainsFunc(r.Variables(stmt), r.varies) {
			break
		}
	}
	return nil
}

// fail spells how the function tells of a failure, in a way that it has already.
func (r *retry) fail(t *turn, failure source.Failure) string {
	at, results := r.At(t.pos()), r.fn.Signature.Results()
	releases := r.releasesAfter(t, r.fn.Body)
	handles := r.Local(t.pos(), func(v *types.Var) bool {
		return source.Is(v.Type(), "net/http.ResponseWriter") && v.Pos() > r.fn.Node.Pos()
	})
	if r.fn.ErrorResult() >= 0 {
		return source.Lines(releases, at.Fail(r.fn, failure))
	}
	if handles != nil && results.Len() == 0 { // a handler that just returns answers 200
		status := at.Ref("net/http.StatusBadGateway")
		return source.Lines(releases, at.Log(r.fn, failure), at.Call("net/http.Error", handles.Name(), at.Call("net/http.StatusText", status), status), "return")
	}
	if send := r.errorSend(t, failure); send != "" && results.Len() == 0 {
		// A closed channel takes no error, and whoever gets the error may want the lock.
		if slices.Contains(words(releases), "close") {
			return source.Lines(send, releases, "return")
		}
		return source.Lines(releases, send, "return")
	}
	if exit := r.failureExit(t, failure); exit != "" {
		return source.Lines(releases, exit)
	}
	if results.Len() > 0 || r.model.EntryKind(r.fn.Node).Serves() {
		r.Refuse(reason.New(reason.NoWayToFail, r.fn.Type, "the function has no way to tell of a failure; let it return an error"))
		return ""
	}
	r.review = "the work may be dropped"
	if outer := r.target(r.Site.Node, token.CONTINUE); outer != nil && r.loop != nil {
		return source.Lines(r.At(t.pos()).Log(r.fn, failure), r.nextItem(t, outer))
	}
	return source.Lines(r.At(t.pos()).Log(r.fn, failure), releases, "return")
}

// nextItem spells the jump to the next round of a loop around the retry.
func (r *retry) nextItem(t *turn, outer ast.Stmt) string {
	rest := r.downstream(r.loop, outer)
	harmless := !slices.ContainsFunc(rest, func(stmt ast.Stmt) bool { return r.release(stmt) == nil })
	if harmless && r.target(t.anchor(), token.BREAK) == r.loop {
		return "break"
	}
	return source.Lines(r.releasesAfter(t, outer), "continue "+r.labelOf(outer, "items"))
}

// errorSend spells the function's own way of handing an error to a channel, or returns "".
func (r *retry) errorSend(t *turn, failure source.Failure) string {
	for send := range source.All[*ast.SendStmt](r.fn.Body) {
		if !source.Is(r.Info.TypeOf(send.Chan).Underlying().(*types.Chan).Elem(), "error") || !r.Movable(send.Chan, t.pos()) {
			continue
		}
		host := r.Stmt(send) // perhaps a select, so that the send does not block
		if host != send && slices.ContainsFunc(source.List(r.Parent(r.Parent(send))), func(clause ast.Stmt) bool { return len(source.List(clause)) > 0 }) {
			continue
		}
		return r.Text(source.Span(host.Pos(), send.Value.Pos())) + r.At(t.pos()).Error(failure) + r.Text(source.Span(send.End(), host.End()))
	}
	return ""
}

// failureExit spells the exit that the function takes after another error, or returns "".
func (r *retry) failureExit(t *turn, failure source.Failure) string {
	at := r.At(t.pos())
	fatal := r.fn.Signature.Recv() == nil && (r.fn.Name == "init" || r.fn.Name == "main" && r.Pass.Pkg.Name() == "main")
	for stmt := range source.All[ast.Stmt](r.fn.Body) {
		switch test, _ := stmt.(*ast.IfStmt); {
		case r.Stops(stmt) && strings.HasPrefix(strings.ToLower(calleeName(callOf(stmt))), "panic"):
			return "panic(" + at.Error(failure) + ")"
		case r.Stops(stmt) && r.Callee(callOf(stmt)) != "runtime.Goexit":
			fatal = true
		case test != nil && r.nonNil(test.Cond) != nil && r.givesConstants(last(test.Body)):
			return source.Lines(r.At(t.pos()).Log(r.fn, failure), r.Text(last(test.Body)))
		}
	}
	if fatal {
		return at.Call("log.Fatal", at.Error(failure))
	}
	return ""
}

func (r *retry) givesConstants(stmt ast.Stmt) bool {
	ret, ok := stmt.(*ast.ReturnStmt)
	return ok && len(ret.Results) > 0 && !slices.ContainsFunc(ret.Results, func(e ast.Expr) bool { return !r.isConstant(e) })
}

// isConstant also holds for nil and an empty literal.
func (r *retry) isConstant(e ast.Expr) bool {
	lit, _ := e.(*ast.CompositeLit)
	return r.Info.Types[e].Value != nil || r.Info.Types[e].IsNil() || lit != nil && len(lit.Elts) == 0
}

// leaveOnDone ends the retry where the author meant its context to, but wrote a break that leaves only the select.
func (r *retry) leaveOnDone() {
	for clause := range each[*ast.CommClause](r) {
		jump, _ := last(clause).(*ast.BranchStmt)
		ch := received(clause.Comm)
		if jump == nil || jump.Tok != token.BREAK || jump.Label != nil || ch == nil || r.Callee(ch) != "(context.Context).Done" {
			continue
		}
		t, cause := &turn{stmt: jump}, strings.TrimSuffix(r.Text(ch), "Done()")+"Err()"
		if r.fn.ErrorResult() >= 0 {
			r.Replace(jump, r.fail(t, source.Because(cause)))
		} else if r.fn.Signature.Results().Len() == 0 {
			r.Replace(jump, source.Lines(r.releasesAfter(t, r.fn.Body), "return"))
		}
	}
}
