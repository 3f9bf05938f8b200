package library

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

func init() {
	speak(dialect{client: true, makers: []string{"NewBuilder", "NewWithDefaults", "NewRetryPolicyBuilder"}, schedule: editor.scheduleFailsafe, off: editor.offFailsafe, hasBudget: true},
		catalog.Failsafe, catalog.FailsafeHTTP, catalog.FailsafeGRPC)
}

func (e editor) scheduleFailsafe(p plan) {
	var calls []string
	if p.cap {
		calls = e.countFailsafe(e.attempts(), e.retries())
	}
	if budget := e.budget(p); budget != "" {
		calls = append(calls, method("WithMaxDuration", budget))
	}
	if p.delay && !e.grows() {
		if x := e.knob(catalog.Base); x != nil && e.is(e.Parent(x), "WithDelay") {
			e.Replace(source.CalleeName(e.Parent(x).(*ast.CallExpr)), "WithBackoff")
			if e.duration(x) == 0 {
				e.Replace(x, compact(e.base(p)))
			}
			e.Insert(x.End(), ", "+compact(e.in(x).ceiling(p)))
		} else {
			calls = append(calls, method("WithBackoff", e.base(p), e.ceiling(p)))
		}
	}
	if p.delay && e.use.Policy.Jitter.Off() {
		calls = append(calls, "WithJitterFactor(0.5)")
	}
	e.build(calls)
}

func (e editor) offFailsafe() { e.build(e.countFailsafe("1", "0")) }

// countFailsafe sets the author's count, or returns the call that adds one.
func (e editor) countFailsafe(attempts, retries string) []string {
	if x := e.value(catalog.Attempts); x != nil {
		e.put(x, attempts)
	} else if x := e.value(catalog.Retries); x != nil {
		e.put(x, retries)
	} else {
		return []string{method("WithMaxAttempts", attempts)}
	}
	return nil
}

// build makes calls on the builder of a policy, after the author's.
func (e editor) build(calls []string) {
	made, ok := e.use.Made.(*ast.CallExpr)
	switch {
	case len(calls) == 0:
	case !ok || !e.owns(made):
		e.Abandon()
	case e.is(made, "NewWithDefaults"):
		e.Replace(source.CalleeName(made), "NewBuilder")
		e.chain(made, append(calls, "Build()")...)
	default:
		for next := e.next(made); next != nil && !e.is(next, "Build"); next = e.next(made) {
			made = next
		}
		e.chain(made, calls...)
	}
}

// next returns the call of a method on x, or nil.
func (e editor) next(x ast.Expr) *ast.CallExpr {
	if selector, ok := e.Parent(x).(*ast.SelectorExpr); ok {
		if call, ok := e.Parent(selector).(*ast.CallExpr); ok && call.Fun == selector {
			return call
		}
	}
	return nil
}
