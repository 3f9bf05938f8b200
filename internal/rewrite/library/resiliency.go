package library

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

func init() {
	speak(dialect{client: true, makers: []string{"New"}, schedule: editor.scheduleResiliency, off: editor.offResiliency}, catalog.Resiliency)
}

func (e editor) scheduleResiliency(p plan) {
	if p.cap {
		e.dropInfiniteRetry()
		if x := e.value(catalog.Retries); x != nil && (p.fewer || e.duration(x) >= 1e5 || e.duration(x) >= 0 && int(e.duration(x)) < e.settings.Policy.MaxAttempts) {
			e.put(x, e.retries())
		}
	}
	if waits := e.waits(); (p.delay || p.ceiling) && waits != nil && e.is(waits, "ConstantBackoff", "ExponentialBackoff") {
		e.Replace(source.CalleeName(waits), "LimitedExponentialBackoff")
		if e.duration(waits.Args[1]) == 0 {
			e.put(waits.Args[1], e.base(p))
		}
		e.extend(waits.Args, waits.Rparen, []string{compact(e.in(waits).ceiling(p))})
	} else if p.ceiling || p.NoDelay() {
		e.Abandon()
	}
	if !p.delay || e.use.Policy.Jitter.On() {
		return
	}
	// SetJitter returns nothing, so the retrier needs a name.
	retrier := e.retrier()
	for retrier != nil && e.is(e.next(retrier), "WithInfiniteRetry", "WithSurfaceWorkErrors") {
		retrier = e.next(retrier)
	}
	switch {
	case e.value(catalog.Jitter) != nil:
		e.put(e.value(catalog.Jitter), "0.5")
	case retrier == nil:
		e.Abandon()
	case e.next(retrier) == e.call && e.call != nil:
		e.nameRetrier(retrier)
	default:
		if holder, stmt := e.holder(retrier); holder != "" {
			e.After(stmt, holder+".SetJitter(0.5)")
		} else if stmt := e.step(e.node); e.call != nil && isName(receiver(e.call)) && e.Var(receiver(e.call)) != nil && e.Var(receiver(e.call)).Parent() != e.Pass.Pkg.Scope() {
			e.lead(stmt, e.Text(receiver(e.call))+".SetJitter(0.5)")
		} else {
			e.wrap(retrier, "func() *"+e.in(retrier).ref("Retrier")+" {\n\tr := ", "\n\tr.SetJitter(0.5)\n\treturn r\n}()")
		}
	}
}

// nameRetrier splits New(...).Run(...) in two, leaving the text of New in its place.
func (e editor) nameRetrier(retrier ast.Expr) {
	stmt, name := e.step(retrier), e.name("r")
	if stmt == nil {
		e.Abandon()
		return
	}
	head := source.Span(stmt.Pos(), retrier.Pos())
	e.Replace(head, name+" := ")
	e.Insert(retrier.End(), "\n"+name+".SetJitter(0.5)\n"+e.Text(head)+name)
}

func (e editor) offResiliency() {
	e.dropInfiniteRetry()
	if retrier := e.retrier(); retrier != nil {
		e.discard(retrier.Args[0], "nil")
	} else {
		e.Abandon()
	}
}

func (e editor) dropInfiniteRetry() {
	if e.use.Policy.Attempts.State != catalog.Absent {
		return
	}
	if call, ok := e.knob("EndlessRetry").(*ast.CallExpr); !ok {
		return
	} else if stmt, alone := e.Parent(call).(*ast.ExprStmt); alone && isName(receiver(call)) {
		e.Delete(stmt)
	} else {
		e.Delete(source.Span(receiver(call).End(), call.End()))
	}
}

// retrier returns the call of New, or nil.
func (e editor) retrier() *ast.CallExpr {
	if made, ok := e.use.Made.(*ast.CallExpr); ok && e.owns(made) {
		return made
	}
	return nil
}

// waits returns the call that lists the waits, or nil.
func (e editor) waits() *ast.CallExpr {
	if x := e.knob(catalog.Base); x != nil {
		call, _ := e.Parent(x).(*ast.CallExpr)
		return call
	}
	return nil
}

// receiver returns what a method is called on.
func receiver(call *ast.CallExpr) ast.Expr {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		return selector.X
	}
	return call.Fun
}
