package library

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

func init() {
	makers := []string{"NewExponentialBackOff", "ExponentialBackOff", "NewConstantBackOff", "ConstantBackOff", "ZeroBackOff"}
	speak(dialect{makers: makers, schedule: editor.scheduleClassic, off: editor.offClassic, permanent: "Permanent",
		hasBudget: true, takesContext: true, notify: editor.notifyBackoff},
		catalog.CenkaltiV2, catalog.CenkaltiV3, catalog.CenkaltiV4)
	speak(dialect{makers: makers, schedule: editor.scheduleBackoff, off: oneAttempt("WithMaxTries"), permanent: "Permanent",
		hasBudget: true, notify: editor.notifyBackoff},
		catalog.CenkaltiV5, catalog.CenkaltiV6, catalog.CenkaltiV7)
}

// scheduleClassic mends a policy of backoff v4 or earlier, which holds its own limits.
func (e editor) scheduleClassic(p plan) {
	arg := e.argument("BackOff")
	if arg == nil {
		e.Abandon()
		return
	}
	var budget string
	var changes []change
	if e.use.Policy.Budget.Off() && e.isWritten(catalog.Budget) && e.duration(e.use.Options[catalog.Budget]) != 0 && p.timed {
		// The author did set a budget, but a literal without Stop cannot say that it is spent.
		changes, p.cap = append(changes, change{"Stop", "Stop", e.in(e.use.Made).ref("Stop")}), p.fewer
	} else {
		budget = e.budget(p)
	}

	rebuilt := false
	switch {
	case e.isExponential() && e.owns(e.use.Made):
		if budget != "" && e.value(catalog.Budget) != nil {
			changes = append(changes, change{catalog.Budget, "MaxElapsedTime", budget})
		}
		e.setFields(append(changes, e.tune(p)...))
	case len(changes) > 0:
		e.Abandon()
	case p.delay && e.canBecomeExponential():
		e.becomeExponential(p, budget)
	case p.delay:
		rebuilt = true
	}

	var before, after string
	limit := func(name, value string) { before, after = e.ref(name)+"("+before, after+", "+value+")" }
	if x := e.value(catalog.Retries); p.cap && x != nil && !rebuilt {
		e.put(x, e.retries())
	} else if p.cap {
		limit("WithMaxRetries", e.retries())
	}
	if ctx := e.context(p); ctx != "" {
		limit("WithContext", ctx)
	}
	// Only the outermost wrapper lends its context to the waits.
	if call, ok := arg.(*ast.CallExpr); ok && e.is(call, "WithContext") {
		arg = call.Args[0]
	} else if rebuilt && e.use.Options[catalog.Context] != nil {
		limit("WithContext", e.carried(catalog.Context))
	}
	if !rebuilt {
		e.wrap(arg, before, after)
		return
	}
	if call, ok := arg.(*ast.CallExpr); ok && e.is(call, "WithMaxRetries") && !p.cap {
		arg = call.Args[0]
	} else if p.Bound.Limit == model.Capped {
		before, after = before+e.ref("WithMaxRetries")+"(", ", "+e.carried(catalog.Retries)+")"+after
	}
	if e.use.Policy.Budget.On() {
		budget = e.carried(catalog.Budget)
	}
	e.supplant(arg, e.exponential(p, budget), before, after)
}

// scheduleBackoff mends the options of backoff v5 or later.
func (e editor) scheduleBackoff(p plan) {
	var options []string
	switch {
	case !p.delay:
	case e.isExponential() && e.owns(e.use.Made):
		e.setFields(e.tune(p))
	case e.canBecomeExponential():
		e.becomeExponential(p, "")
	case e.option("WithBackOff") != nil:
		e.supplant(e.option("WithBackOff").Args[0], e.exponential(p, ""), "", "")
	default:
		options = append(options, e.fn("WithBackOff", e.declare("", e.exponential(p, ""))))
	}
	var changes []change
	if p.cap {
		changes = append(changes, change{catalog.Attempts, "WithMaxTries", e.attempts()})
	}
	if budget := e.budget(p); budget != "" {
		changes = append(changes, change{catalog.Budget, "WithMaxElapsedTime", budget})
	}
	e.addOptions(e.call, append(options, e.options(e.apply(changes))...)...)
}

func (e editor) offClassic() {
	arg := e.argument("BackOff")
	switch x := e.value(catalog.Retries); {
	case arg == nil:
		e.Abandon()
	case e.use.Library != catalog.CenkaltiV4: // zero retries would set no limit
		e.discard(arg, "&"+e.ref("StopBackOff")+"{}")
	case x != nil:
		e.put(x, "0")
	default:
		e.wrap(arg, e.ref("WithMaxRetries")+"(", ", 0)")
	}
}

func (e editor) isExponential() bool {
	return e.use.Made != nil && e.is(e.use.Made, "ExponentialBackOff", "NewExponentialBackOff")
}

// tune returns what an exponential policy lacks.
func (e editor) tune(p plan) (changes []change) {
	if !p.delay {
		return nil
	}
	e = e.in(e.use.Made)
	if e.use.Policy.Base.Off() {
		changes = append(changes, change{catalog.Base, "InitialInterval", e.base(p)})
	}
	if e.use.Policy.Jitter.Off() {
		changes = append(changes, change{catalog.Jitter, "RandomizationFactor", "0.5"})
	}
	if !e.grows() {
		changes = append(changes, change{catalog.Factor, "Multiplier", "2"})
	}
	if !e.keepsCeiling(p) {
		changes = append(changes, change{catalog.Ceiling, "MaxInterval", e.ceiling(p)})
	}
	return changes
}

// canBecomeExponential reports whether a constant policy can be replaced where
// it is made. Its successor has state, so each retry must make its own, and has
// another type, so only an interface may receive it.
func (e editor) canBecomeExponential() bool {
	made := e.use.Made
	if !e.owns(made) || e.Func(made) == nil || !e.expendable(made, e.use.Options[catalog.Base]) || e.escapes(made) {
		return false
	}
	fits := func(x ast.Expr) bool {
		switch parent := e.Parent(x).(type) {
		case *ast.CallExpr:
			return e.symbol(parent) != "" || parent == e.call
		case *ast.ReturnStmt:
			return types.IsInterface(e.Func(x).Signature.Results().At(slices.Index(parent.Results, x)).Type())
		}
		return false
	}
	v := e.variable(made)
	return fits(made) || v != nil && (types.IsInterface(v.Type()) ||
		!slices.ContainsFunc(e.Uses(e.Syntax, v), func(id *ast.Ident) bool { return !fits(id) }))
}

func (e editor) becomeExponential(p plan, budget string) {
	made := e.use.Made
	policy := e.in(made).exponential(p, budget)
	if source.Within(made, e.node) {
		policy = e.declare("", policy)
	}
	e.Replace(made, policy)
}

// exponential spells a new policy. An empty budget sets none.
func (e editor) exponential(p plan, budget string) string {
	fields := [][2]string{
		{"InitialInterval", e.base(p)}, {"RandomizationFactor", "0.5"}, {"Multiplier", "2"}, {"MaxInterval", e.ceiling(p)},
	}
	policy := e.member("ExponentialBackOff")
	if policy == nil {
		e.Abandon()
		return ""
	}
	has := func(field string) bool {
		obj, _, _ := types.LookupFieldOrMethod(policy.Type(), true, nil, field)
		return obj != nil
	}
	if e.member("WithInitialInterval") != nil {
		options := []string{
			e.fn("WithInitialInterval", fields[0][1]), e.fn("WithMultiplier", "2"), e.fn("WithMaxInterval", fields[3][1]),
		}
		// The constructor's own 15 minutes may stay if they cannot cost an attempt.
		if few := p.Bound.Attempts > 0 && p.Bound.Attempts <= 10 && e.first(p) > 0 && e.first(p) < 30*time.Second; budget != "" || !few {
			options = append(options, e.fn("WithMaxElapsedTime", cmp.Or(budget, "0")))
		}
		return e.ref("NewExponentialBackOff") + "(\n" + source.Nest(strings.Join(tight(options), ",\n")) + ",\n)"
	}
	if budget != "" {
		fields = append(fields, [2]string{"MaxElapsedTime", budget})
	}
	if has("Stop") {
		fields = append(fields, [2]string{"Stop", e.ref("Stop")})
	}
	if has("Clock") {
		fields = append(fields, [2]string{"Clock", e.ref("SystemClock")})
	}
	return "&" + compose(e.ref("ExponentialBackOff"), fields)
}

// compose spells a literal with a line for each field.
func compose(typ string, fields [][2]string) string {
	width := 0
	for _, f := range fields {
		width = max(width, len(f[0]))
	}
	var lines []string
	for _, f := range fields {
		lines = append(lines, f[0]+": "+strings.Repeat(" ", width-len(f[0]))+f[1]+",")
	}
	return typ + "{\n" + source.Nest(strings.Join(lines, "\n")) + "\n}"
}

// carried spells the author's value of a knob, for a policy that is built anew at the call.
func (e editor) carried(k catalog.ConfigKey) string {
	x := e.use.Options[k]
	policy := e.use.Policy
	switch {
	case k == catalog.Retries && policy.Attempts.State == catalog.Constant:
		return number(int(policy.Attempts.Number) - 1)
	case k == catalog.Budget && policy.Budget.State == catalog.Constant:
		return e.Duration(time.Duration(policy.Budget.Number))
	case x != nil && e.Holds(x) && isName(x) && e.Movable(x, e.pos):
		return e.Text(x)
	}
	e.Abandon()
	return ""
}
