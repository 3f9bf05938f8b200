package library

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

func init() {
	speak(dialect{makers: []string{"New", "NewWithData"}, schedule: editor.scheduleAvast, off: editor.offAvast, permanent: "Unrecoverable",
		hasBudget: true, takesContext: true, notify: editor.notifyAvast, notifiesEarly: true},
		catalog.AvastV3, catalog.AvastV4, catalog.AvastV5)
}

func (e editor) scheduleAvast(p plan) {
	var changes []change
	var options []string
	if p.cap && !e.replaceUntilSucceeded(e.attempts()) {
		changes = append(changes, change{catalog.Attempts, "Attempts", e.attempts()})
	}
	needsCeiling := p.ceiling || p.delay && !e.keepsCeiling(p)
	if p.delay && e.mustKeepDelayFunc(p) {
		e.addJitter(p, 0)
		// MaxDelay would also cut short the function's other results, such as the server's wait.
		if fn := e.body(e.knob(catalog.DelayFunc)); fn != nil && e.endsFixed(p, fn, 0) && len(slices.Collect(source.All[*ast.ReturnStmt](fn.Body))) > 1 {
			needsCeiling = false
		}
	} else if p.delay {
		// A delay function of the author's own does not read the option.
		if e.use.Policy.Base.Off() || e.hasOwnDelayFunc() && p.Delay.First != e.duration(e.use.Options[catalog.Base]) {
			changes = append(changes, change{catalog.Base, "Delay", e.Duration(e.first(p))})
		}
		delay, more := e.avastDelay(p)
		if x := e.knob(catalog.DelayFunc); x != nil && e.expendable(x) {
			e.Replace(x, delay)
		} else {
			options = append(options, e.fn("DelayType", delay))
		}
		changes = append(changes, more...)
	}
	if needsCeiling {
		changes = append(changes, change{catalog.Ceiling, "MaxDelay", e.ceiling(p)})
	}
	options = append(e.options(e.apply(changes)), options...)
	e.addOptions(e.optionsCall(), append(options, e.avastContext(p)...)...)
}

// avastDelay spells a delay that grows and has jitter, with the options that it needs.
func (e editor) avastDelay(p plan) (string, []change) {
	width := e.use.Options["MaxJitter"]
	chosen := width != nil && e.duration(width) != 0
	combined := e.fn("CombineDelay", e.ref("BackOffDelay"), e.ref("RandomDelay"))
	if chosen || width == nil && e.first(p) == 0 { // RandomDelay panics on a width of zero
		return combined, nil
	}
	return combined, []change{{"MaxJitter", "MaxJitter", e.Duration(max(e.first(p), e.settings.Policy.BaseDelay))}}
}

// avastContext makes the waits end with the context, which is also the only
// budget that the library knows. It returns the option to add, if any.
func (e editor) avastContext(p plan) []string {
	if e.optionsCall() == nil || !source.Within(e.optionsCall(), e.node) || e.member("Context") == nil {
		return nil
	}
	ctx, given := e.context(p), e.knob(catalog.Context)
	stmt, budget := e.step(e.node), e.budget(p)
	if ctx == "" && given == nil && budget != "" && !p.Unbounded() && stmt != nil && !e.inLoop(stmt, nil) {
		ctx = e.Call("context.Background")
	}
	canLimit := stmt != nil && !e.inLoop(stmt, nil) && (ctx != "" || given != nil && source.Within(given, e.node) && e.Movable(given, stmt.Pos()))
	if budget != "" && canLimit {
		limited, cancel := e.name("retryCtx"), e.name("cancelRetry")
		parent := ctx
		if given != nil {
			parent = e.Text(given)
			e.Replace(given, limited)
		} else {
			ctx = limited
		}
		e.lead(stmt, limited+", "+cancel+" := "+e.Call("context.WithTimeout", parent, compact(budget)), "defer "+cancel+"()")
	}
	if ctx == "" {
		return nil
	}
	return []string{e.fn("Context", ctx)}
}

func (e editor) offAvast() {
	if !e.replaceUntilSucceeded("1") {
		oneAttempt("Attempts")(e)
	}
}

func (e editor) replaceUntilSucceeded(attempts string) bool {
	call, ok := e.knob(catalog.Attempts).(*ast.CallExpr)
	if ok = ok && e.is(call, "UntilSucceeded"); ok {
		e.Replace(call, e.fn("Attempts", attempts))
	}
	return ok
}

// respectMark has a RetryIf predicate refuse an Unrecoverable error, as the one that it replaced did.
func (e editor) respectMark() {
	x := e.use.Options[catalog.Predicate]
	if fn := e.body(x); e.is(x, "IsRecoverable") || fn != nil && len(e.Uses(fn.Body, e.member("IsRecoverable"))) > 0 {
		return
	}
	e.prelude(x, []string{"err"}, func(e editor, param func(int) string) string {
		return block("if !"+e.fn("IsRecoverable", param(0)), "return false")
	})
}
