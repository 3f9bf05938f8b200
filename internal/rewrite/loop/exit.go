package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// giveUp spells the statements that end a retry before its own cap does, for
// the steps at a place that match. It prefers the author's way where that tells
// as much, or does more than return. Any words go before the cause.
func (p *plan) giveUp(place paths.Place, match func(*paths.Step) bool, words source.Failure) (string, bool) {
	steps := paths.Only(p.graph.At(place), match)
	returnsError := p.fn.ErrorResult() >= 0
	if p.canBreak(place) && (!returnsError || p.afterLoopTells(place, steps) || !p.onlyReturnsAfterLoop()) {
		return lines(p.closeResponse(place, steps, false), p.breakOut(place)), true
	}
	if tests := p.capTests(); !returnsError && len(tests) > 0 {
		exit, ok := p.copyOf(tests[0].Body.List, place, steps)
		return lines(p.closeResponse(place, steps, true), exit), ok && tests[0].leaves
	}
	if !returnsError && p.site.Bound.Limit >= model.UnknownLimit && !p.caps && !p.onlyReturnsAfterLoop() {
		return "", false
	}
	setup, failure := p.cause(place, steps)
	if words.Format != "" {
		failure = failure.Prefixed(words.Format, words.Args...)
	} else if failure.Format == "%s" {
		failure.Format = "unexpected status %s"
	}
	exit, ok := p.fail(place, steps, failure)
	return lines(setup, exit), ok && failure.Format != ""
}

// stopSignal returns a channel, other than a context's, on which the author's
// code returns, and the statements with which it does.
func (p *plan) stopSignal(place paths.Place) (channel, exit string) {
	for _, stmt := range p.round {
		for clause := range source.All[*ast.CommClause](stmt) {
			comm, ok := clause.Comm.(*ast.ExprStmt)
			if !ok || !source.Is(p.Info.TypeOf(comm.X), "struct{}") || !p.Movable(comm, place.Pos()) ||
				slices.ContainsFunc(p.variables(comm), func(v *types.Var) bool { return len(p.writes(v)) > 0 }) {
				continue
			}
			if exit, ok := p.copyOf(clause.Body, place, p.graph.At(place)); ok {
				return p.Text(comm), exit
			}
		}
	}
	return "", ""
}

// whenCancelled spells what a wait does when its context ends.
func (p *plan) whenCancelled(place paths.Place, ctx string) (string, bool) {
	if loop, ok := p.loop.(*ast.ForStmt); ok && loop.Cond != nil && p.Text(loop.Cond) == ctx+".Err() == nil" {
		return "", true
	}
	for _, stmt := range p.round {
		for n := range source.All[ast.Stmt](stmt) {
			var body []ast.Stmt
			if test, ok := n.(*ast.IfStmt); ok && p.Text(test.Cond) == ctx+".Err() != nil" {
				body = test.Body.List
			} else if clause, ok := n.(*ast.CommClause); ok && clause.Comm != nil && p.Text(clause.Comm) == "<-"+ctx+".Done()" {
				body = clause.Body
			}
			if exit, ok := p.copyOf(body, place, p.graph.At(place)); ok {
				return exit, true
			}
		}
	}
	results := p.fn.Signature.Results().Len()
	switch {
	case p.fn.ErrorResult() >= 0:
	case p.site.Supervisor && results == 0:
		cleanup, ok := p.cleanup(place, p.fn.Body, "")
		return lines(cleanup, "return"), ok && p.fn.Name != "main"
	case p.canBreak(place) && place != p.top():
		return "break " + p.labelName(), true
	case !p.caps && (len(p.capTests()) > 0 || !p.onlyReturnsAfterLoop()):
		return "", false
	}
	return p.fail(place, p.graph.At(place), p.cancellation(place, ctx))
}

// copyOf returns statements of the author's that end with a return, if they mean the same at another place.
func (p *plan) copyOf(stmts []ast.Stmt, place paths.Place, steps []*paths.Step) (string, bool) {
	if len(stmts) == 0 {
		return "", false
	}
	_, returns := stmts[len(stmts)-1].(*ast.ReturnStmt)
	differs := func(v *types.Var) bool {
		return paths.IsResponse(v.Type()) || paths.IsError(v.Type()) &&
			slices.ContainsFunc(steps, func(s *paths.Step) bool { return !s.Of(v).NonNil() })
	}
	for _, stmt := range stmts {
		bare, _ := stmt.(*ast.ReturnStmt)
		if bare != nil && len(bare.Results) == 0 && p.fn.Signature.Results().Len() > 0 ||
			!p.Movable(stmt, place.Pos()) || slices.ContainsFunc(p.variables(stmt), differs) {
			return "", false
		}
	}
	return p.Block(source.Span(stmts[0].Pos(), stmts[len(stmts)-1].End())), returns
}

// canBreak reports whether a break at a place does what running out of attempts does.
func (p *plan) canBreak(place paths.Place) bool {
	if !p.exhausts() {
		return false
	}
	for s := range p.graph.After(place) {
		if stmt, ok := s.Place.Node.(ast.Stmt); ok && s.Place.At == paths.Before && p.failing(s) && !s.Rounded && !p.isIdle(stmt) {
			return false
		}
	}
	return true
}

// isIdle reports whether a statement only serves the next attempt.
func (r *retry) isIdle(stmt ast.Stmt) bool {
	if r.inWait(stmt) {
		return true
	}
	if r.attemptsIn(stmt) {
		return false
	}
	switch stmt := stmt.(type) {
	case *ast.BranchStmt, *ast.SelectStmt:
		return true
	case *ast.IfStmt:
		return stmt.Init == nil && r.IsPure(stmt.Cond)
	case *ast.IncDecStmt, *ast.AssignStmt:
		vars := r.Assigned(stmt)
		return len(vars) > 0 && !slices.ContainsFunc(vars, func(v *types.Var) bool { return v.Kind() != types.LocalVar || r.usedAfter(v) })
	}
	return false
}

// needsLabel reports whether a plain break at a place would leave some other statement than the loop.
func (p *plan) needsLabel(place paths.Place) bool {
	for n := range p.Enclosing(place.Node) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if n != place.Node || place.At == paths.Else {
				return n != p.loop
			}
		}
	}
	return true
}

func (p *plan) breakOut(place paths.Place) string {
	if p.needsLabel(place) {
		return "break " + p.labelName()
	}
	return "break"
}

func (p *plan) labelName() string {
	if label := p.label(); label != nil {
		return label.Label.Name
	}
	p.newLabel = p.FreshLabel(p.fn, p.lasting("loop"))
	return p.newLabel
}

// afterLoop returns the statements that follow the loop in its block.
func (r *retry) afterLoop() []ast.Stmt {
	if _, jumps := r.loop.(*ast.LabeledStmt); jumps || r.loop == nil {
		return nil
	}
	list := source.List(r.Parent(r.start()))
	return list[slices.Index(list, r.start())+1:]
}

// onlyReturnsAfterLoop reports whether a return skips nothing that follows the loop.
func (r *retry) onlyReturnsAfterLoop() bool {
	after := r.afterLoop()
	if len(after) == 0 {
		return r.loop == nil || r.Parent(r.start()) == ast.Node(r.fn.Body)
	}
	_, returns := after[0].(*ast.ReturnStmt)
	return returns
}

// afterLoopTells reports whether the code after the loop has the error or the response of some steps.
func (p *plan) afterLoopTells(place paths.Place, steps []*paths.Step) bool {
	return p.graph.Holder(place, steps, func(v *types.Var, s *paths.Step) bool {
		result := v.Kind() == types.ResultVar && p.endsWithBareReturn()
		if source.Is(v.Type(), "[]error") {
			return p.usedAfter(v) && len(p.writes(v)) > 0
		}
		return (paths.IsError(v.Type()) || paths.IsResponse(v.Type())) && s.Of(v).NonNil() && (result || p.usedAfter(v))
	}) != nil
}

func (r *retry) endsWithBareReturn() bool {
	ret, ok := r.fn.Body.List[len(r.fn.Body.List)-1].(*ast.ReturnStmt)
	return ok && len(ret.Results) == 0
}

// fail spells the statements that report a failure and leave, and reports whether the function has a way to.
func (p *plan) fail(place paths.Place, steps []*paths.Step, failure source.Failure) (string, bool) {
	at := p.at(place)
	if outer := p.outerLoop(); outer != nil && p.fn.Signature.Results().Len() == 0 && p.fn.Name != "main" {
		// To return would drop the items that are still to come.
		cleanup, ok := p.cleanup(place, outer, at.Error(failure))
		return lines(p.closeResponse(place, steps, true), at.Log(failure), cleanup, p.nextItem(place, outer)), ok
	}
	if !p.CanFail(p.fn) || p.succeedsWithZero() {
		return "", false
	}
	cleanup, ok := p.cleanup(place, p.fn.Body, at.Error(failure))
	exit := "return" // whoever receives the error reports it
	if !strings.Contains(cleanup, " <- ") {
		exit = at.Fail(p.fn, failure)
	}
	return lines(p.closeResponse(place, steps, true), cleanup, exit), ok
}

// succeedsWithZero reports whether a function with no error result tells of a success by false or nil.
func (r *retry) succeedsWithZero() bool {
	results := r.fn.Signature.Results().Len()
	if results == 0 || r.fn.ErrorResult() >= 0 {
		return false
	}
	var values []paths.Value
	for _, ret := range r.graph.Returns(r.fn.Signature) {
		if ret.Entry != nil && !ret.Failed {
			values = append(values, ret.Values[results-1])
		}
	}
	if ret, ok := r.fn.Body.List[len(r.fn.Body.List)-1].(*ast.ReturnStmt); ok && len(values) == 0 && len(ret.Results) == results {
		values = append(values, r.graph.Eval(ret.Results[results-1], paths.State{}))
	}
	return len(values) > 0 && !slices.ContainsFunc(values, func(v paths.Value) bool {
		return v.Kind != paths.Nil && (v.Kind != paths.Bool || v.N != 0)
	})
}

// outerLoop returns the innermost loop of the function around the retry, or nil.
func (r *retry) outerLoop() ast.Stmt {
	for n := range r.Enclosing(r.site.Node) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			if n != r.site.Node {
				return n.(ast.Stmt)
			}
		case *ast.FuncDecl, *ast.FuncLit:
			return nil
		}
	}
	return nil
}

// nextItem spells the jump to the next round of the loop around the retry.
func (p *plan) nextItem(place paths.Place, outer ast.Stmt) string {
	if _, jumps := p.loop.(*ast.LabeledStmt); !jumps && len(p.afterLoop()) == 0 && p.Parent(p.Parent(p.start())) == outer && !p.needsLabel(place) {
		return "break"
	}
	if label, ok := p.Parent(outer).(*ast.LabeledStmt); ok {
		return "continue " + label.Label.Name
	}
	name := p.FreshLabel(p.fn, "next")
	p.patch.Label(outer, name)
	return "continue " + name
}

// mayLeave reports whether the retry can end after a place without a return or another attempt.
func (r *retry) mayLeave(place paths.Place) bool {
	if loop, ok := r.loop.(*ast.ForStmt); !ok || loop.Cond != nil {
		return true
	}
	for s := range r.graph.After(place) {
		if source.IsBranch(s.Place.Node, token.BREAK) || source.IsBranch(s.Place.Node, token.GOTO) {
			return true
		}
	}
	return false
}

// closeResponse spells the close of a response that would have been closed after a place.
func (p *plan) closeResponse(place paths.Place, steps []*paths.Step, returns bool) string {
	open := paths.Only(steps, func(s *paths.Step) bool { return s.Outcome.Status != 0 && !s.Closed })
	resp := p.responseAt(place, open)
	if resp == nil || !source.Is(resp.Type(), "*net/http.Response") || !returns && p.usedAfter(resp) {
		return ""
	}
	// The fix that closes failed responses leaves open one that the code after the loop may get.
	outlives := p.usedAfter(resp) || resp.Pos() < p.fn.Node.Pos() || resp.Kind() == types.ResultVar && len(p.afterLoop()) > 0
	later := outlives && p.mayLeave(place) && slices.ContainsFunc(p.site.Attempts, func(a *model.Attempt) bool { return !a.Unclosed.Empty() })
	for s := range p.graph.After(place) {
		later = later || s.Closed && p.failing(s) && !slices.ContainsFunc(p.graph.At(place), func(t *paths.Step) bool { return t.Outcome == s.Outcome && t.Closed })
	}
	if !later {
		return ""
	}
	cond := ""
	if slices.ContainsFunc(steps, func(s *paths.Step) bool { return !s.Of(resp).NonNil() }) {
		cond = resp.Name() + " != nil"
	}
	return when(cond, resp.Name()+".Body.Close()")
}
