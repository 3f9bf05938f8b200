package loop

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Requeue returns the fix that has a consumer wait, longer each time, before it hands a failed item back.
// It sets no cap, which would drop the item.
func (f Fixer) Requeue(s *model.Site) (*change.Fix, *reason.Reason) {
	r, why := f.open(Job{Site: s, Parts: change.Pace})
	if why != nil {
		return nil, why
	}
	handback, scope := r.Stmt(s.Node), s.Requeue.Scope
	if handback == nil || scope == nil || r.handles(handback) || !r.Holds(scope) || !source.Within(handback, scope) {
		return nil, tangled(s.Node, "the item goes back outside the code that handles it")
	}
	r.fn, r.round = r.Func(scope), scope
	if call, ok := s.Node.(*ast.CallExpr); ok && calleeName(call) == "Add" {
		if queue, ok := call.Fun.(*ast.SelectorExpr); ok && source.Member(r.Info.TypeOf(queue.X), "AddRateLimited") != nil {
			r.Replace(queue.Sel, "AddRateLimited")
			return r.finish(&change.Fix{Title: "Requeue through the rate limiter"})
		}
	}

	loop, loops := scope.(ast.Stmt)
	if r.retrier = r.Fresh(scope, "retries", "requeues"); !loops {
		r.retrier = r.FreshInPackage(source.Unexported(r.fn.Name+"Retries"), "requeues")
	}
	if why := r.delayHandback(handback); why != nil {
		return nil, why
	}
	at := r.At(scope.Pos())
	value := helper.Ref(at, r.settings, "Retrier") + "{MaxDelay: " + at.Duration(max(pacedDelay, r.maxDelay())) + "}"
	if loops {
		r.Before(r.Stmt(loop), r.retrier+" := "+value)
	} else {
		// Each call handles one item, so the delay must outlive it.
		r.Before(r.Syntax.Decls[slices.IndexFunc(r.Syntax.Decls, func(d ast.Decl) bool { return source.Within(scope, d) })], "var "+r.retrier+" = "+value+"\n")
	}
	for n := range r.Enclosing(handback) {
		if test, ok := n.(*ast.IfStmt); ok && r.inRound(test) && r.nonNil(test.Cond) != nil && source.Within(handback, test.Body) {
			r.unlessFailed(test, r.retrier+".Reset()")
			break
		}
	}
	return r.finish(change.Pace.Fix())
}

func (r *retry) delayHandback(handback ast.Stmt) *reason.Reason {
	for _, call := range r.Site.Delay.Waits {
		if i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return isDuration(r.Info.TypeOf(arg)) }); i >= 0 && source.Within(call, r.round) {
			r.Replace(call.Args[i], r.formatArgument(call, r.growing(r.Text(call.Args[i]))))
			return nil
		}
	}
	if len(r.Site.Delay.Waits) > 0 && r.Site.Delay.Immediate.Empty() {
		return tangled(handback, "its wait is set in another function, and a second one would only hold that up")
	}
	at := r.At(handback.Pos())
	length := r.growing(at.Duration(r.settings.Policy.BaseDelay))
	// An item that goes back in a goroutine need not hold up the others.
	for n := range r.Enclosing(handback) {
		start, ok := n.(*ast.GoStmt)
		if !ok || !r.inRound(start) {
			continue
		}
		if literal, ok := start.Call.Fun.(*ast.FuncLit); ok && len(start.Call.Args) == 0 && r.attemptIn(literal) == nil {
			r.Replace(source.Span(start.Pos(), literal.Pos()), at.Ref("time.AfterFunc")+"("+r.formatArgument(&ast.CallExpr{Args: make([]ast.Expr, 2)}, length)+", ")
			r.Replace(source.Span(literal.End(), start.End()), ")")
			return nil
		}
	}
	if r.locked(handback) {
		return reason.New(reason.SideEffect, handback, "a wait here would hold a lock; hand the item back later, with time.AfterFunc")
	}
	code, _ := r.sleep(handback.Pos(), length)
	r.Lead(source.LastLane, handback, source.Format(code))
	return nil
}

// locked reports whether the statements that lead to stmt, in its own function, take a lock and do not release it.
func (r *retry) locked(stmt ast.Stmt) bool {
	held := 0
	for other := range source.All[*ast.ExprStmt](r.Func(stmt).Body) {
		switch call := callOf(other); {
		case call == nil || other.Pos() > stmt.Pos() || !source.Within(stmt, r.Parent(other)):
		case acquires(other):
			held++
		case catalog.Releases(calleeName(call)):
			held = max(held-1, 0)
		}
	}
	return held > 0
}

// handles reports whether a statement also does the work, so that a wait before it would hold up every item.
func (r *retry) handles(stmt ast.Stmt) bool {
	_, spawned := stmt.(*ast.GoStmt)
	call := r.attemptIn(stmt)
	return call != nil && !spawned && r.Func(call).Node == r.Func(stmt).Node
}
