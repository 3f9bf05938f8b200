package library

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

const pacing = change.Backoff | change.Pace | change.Grow

// schedule sets the waits and then the limits, which is the order in which wrappers nest.
func (e editor) schedule() {
	odd := oddities[e.use.Library]
	// A count alone would bring the report that the time is not limited.
	if e.parts.Has(change.Cap) && e.Settings.Enabled("missingbudget/total") && (e.canSet(catalog.Budget) || e.canSet(catalog.Context)) {
		e.parts |= change.Budget
	}
	run := func(needed bool, oddity, usual func(editor)) {
		if needed && oddity != nil {
			oddity(e)
		} else if needed {
			usual(e)
		}
	}
	run(odd.prepare != nil, odd.prepare, nil)
	run(e.parts.Has(pacing|change.Ceiling), odd.pace, editor.pace)
	run(e.parts.Has(change.RetryAfter), odd.retryAfter, editor.rewriteDelay)
	run(e.counts(), odd.count, func(e editor) { e.setCount(e.Settings.Policy.MaxAttempts) })
	run(e.parts.Has(change.Budget) || e.parts.Has(change.Cap) && !e.counts(), odd.budget, editor.setBudget)
	run(e.parts.Has(change.Log), odd.log, editor.log)
	e.listen()
	if _, ignored := e.Parent(e.node).(*ast.ExprStmt); e.parts.Has(change.Cap) && e.site.Form != model.Client && (ignored || e.isDiscarded()) {
		e.refuse(reason.NoWayToFail, "its error is ignored, so giving up would pass for a success")
	}
}

func (e editor) isDiscarded() bool {
	assign, ok := e.Parent(e.node).(*ast.AssignStmt)
	return ok && e.Text(assign.Lhs[len(assign.Lhs)-1]) == "_"
}

// counts reports whether the fix sets a count of attempts. A readiness wait gets a time instead.
func (e editor) counts() bool {
	hasCount := e.canSet(catalog.Attempts) || e.canSet(catalog.Retries) || e.use.Library == catalog.Resiliency
	return e.parts.Has(change.Fewer) || e.parts.Has(change.Cap) && hasCount && !e.site.Readiness()
}

// setCount makes so many attempts, by the key that the author uses, or else the one that the library has.
func (e editor) setCount(attempts int) {
	key := catalog.Attempts
	if e.isWritten(catalog.Retries) || !e.canSet(catalog.Attempts) {
		key = catalog.Retries
	}
	value, ok := e.use.Retry.Count(key, attempts)
	if !ok {
		e.refuse(reason.NoOption, "no count makes %s try just once", e.use.Name)
	}
	e.set(key, strconv.Itoa(value))
}

// attempts returns how many attempts the retry makes after the fix, or 0 if that is no constant.
func (e editor) attempts() int {
	if e.counts() {
		return e.Settings.Policy.MaxAttempts
	}
	return e.site.Bound.Attempts
}

func (e editor) setBudget() { e.set(catalog.Budget, e.budget()) }

// budget spells the time for all attempts. It grows to hold the author's waits, so that it costs no attempt.
func (e editor) budget() string {
	if e.parts.Has(change.Cap) && e.site.Readiness() {
		return e.Duration(max(e.Settings.Policy.StartupBudget, 4*e.first()))
	}
	waits := 3 * e.first()
	for n := range e.attempts() - 1 {
		wait, _ := e.use.Policy.LongestWait(n)
		waits += time.Duration(min(wait, float64(time.Hour)))
	}
	unit := e.Settings.Policy.TotalBudget
	return e.Duration((waits/unit + 1) * unit)
}

// listen gives the retry the context of its attempts: when asked, and along with new waits.
func (e editor) listen() {
	newWaits := e.parts.Has(pacing) && e.mustGrow() || e.parts.Has(change.Cap)
	unset := e.use.Options[catalog.Context] == nil && !slices.ContainsFunc(*e.added, func(a addition) bool { return a.Name == "Context" })
	if ctx := e.context(); ctx != "" && unset && (newWaits || e.parts.Has(change.Listen)) {
		e.set(catalog.Context, ctx)
	} else if e.parts.Has(change.Listen) && unset {
		e.refuse(reason.NoOption, "%s cannot be given a context that its attempts use", e.use.Name)
	}
}

// context returns the variable that holds the context of the attempts, if the library could take it.
// Code that passes its attempts another context means them to outlive this one.
func (e editor) context() string {
	term, _ := e.term(catalog.Context)
	v := e.Local(e.node.Pos(), func(v *types.Var) bool { return source.Is(v.Type(), "context.Context") })
	passesOn := func(a *model.Attempt) bool { return a.Closure != nil && len(e.Uses(a.Closure, v)) > 0 }
	atCall := term.Style == catalog.WrapsFirst && e.policy() != nil || e.optionsCall() != nil && source.Within(e.optionsCall(), e.node)
	if v == nil || e.site.Bound.Cancellable || e.member(term.Name) == nil || !atCall || !slices.ContainsFunc(e.site.Attempts, passesOn) {
		return ""
	}
	return v.Name()
}

func (e editor) log() { e.set(catalog.Notify, e.logHook()) }

func (e editor) logHook() string {
	params := "err error, _ " + e.Ref("time.Duration")
	if e.member("OnRetry") != nil {
		params = "_ uint, err error"
	}
	if e.Func(e.node) == nil {
		e.refuseShared()
		return ""
	}
	return source.Block("func("+params+")", e.Log(e.Func(e.node), source.Because("err").Prefixed("attempt failed")))
}

// pace gives the waits what they lack. No wait gets shorter, and those of a capped retry only get jitter.
func (e editor) pace() {
	if e.hasOwnDelay() {
		e.rewriteDelay()
		return
	}
	policy := e.use.Policy
	jitters := e.parts.Has(pacing) && policy.Jitter.Off()
	raises := jitters && e.use.Retry.ShortensWaits && e.canSet(catalog.Jitter)
	switch base := e.value(catalog.Base); {
	case !e.parts.Has(pacing):
	case jitters && !e.canSet(catalog.Jitter) && base != nil:
		e.replace(base, e.in(base).helper("Jitter", e.in(base).base(false)))
		jitters = false
	case policy.Base.Off() || raises:
		e.set(catalog.Base, e.base(raises))
	}
	if e.mustGrow() && !e.grows() && e.canSet(catalog.Factor) {
		e.set(catalog.Factor, "2")
	}
	if e.needsCeiling() {
		e.set(catalog.Ceiling, e.ceiling())
	} else if raises && policy.Ceiling.On() {
		e.set(catalog.Ceiling, e.figure(catalog.Ceiling, policy.Ceiling, true))
	}
	if jitters {
		e.set(catalog.Jitter, e.spread())
	}
}

// spread spells a jitter by which a wait comes to between one and one and a half of the author's.
// Where it also subtracts, the wait is first raised by a quarter.
func (e editor) spread() string {
	switch {
	case e.use.Retry.Percent:
		return "20"
	case e.use.Retry.ShortensWaits:
		return "0.2"
	}
	return "0.5"
}

// mustGrow reports whether the waits may and should grow: there are none, or there is no end to them.
func (e editor) mustGrow() bool {
	return e.parts.Has(pacing) && (e.parts.Has(change.Pace|change.Grow) || e.site.NoDelay() || e.site.Bound.Limit <= model.CancelOnly)
}

func (e editor) grows() bool {
	factor := e.use.Policy.Factor
	return factor.State == catalog.Variable || factor.Number > 1
}

// needsCeiling reports whether the delay, after the fix, would run away, or have no room to grow.
func (e editor) needsCeiling() bool {
	ceiling, attempts := e.use.Policy.Ceiling, e.attempts()
	if ceiling.On() {
		return e.mustGrow() && ceiling.State == catalog.Constant && time.Duration(ceiling.Number) <= e.first()
	}
	few := attempts > 0 && attempts <= e.Settings.Policy.MaxAttempts+2
	return !few && (e.parts.Has(change.Ceiling) || e.mustGrow() && (e.grows() || e.canSet(catalog.Factor)))
}

// first returns the first wait, or 0 if that is known only at run time.
func (e editor) first() time.Duration {
	switch base := e.use.Policy.Base; {
	case e.hasOwnDelay() && e.site.Delay.First > 0:
		return e.site.Delay.First
	case base.State == catalog.Variable:
		return 0
	case base.On() && !e.hasOwnDelay():
		return time.Duration(base.Number)
	}
	return e.Settings.Policy.BaseDelay
}

// base spells the first wait, which may be raised by a quarter.
func (e editor) base(raised bool) string {
	if e.use.Policy.Base.Off() {
		return e.Duration(e.Settings.Policy.BaseDelay)
	}
	return e.figure(catalog.Base, e.use.Policy.Base, raised)
}

// figure spells one of the author's durations: by their own expression, if that names something.
func (e editor) figure(key catalog.ConfigKey, setting catalog.Setting, raised bool) string {
	x := e.use.Options[key]
	inPlace := x != nil && x == e.value(key) && setting.State != catalog.Constant
	if x != nil && e.Holds(x) && source.Is(e.Info.TypeOf(x), "time.Duration") && e.namesSomething(x) && (inPlace || e.IsPure(x)) && e.Movable(x, e.pos) {
		if !raised {
			return e.Text(x)
		} else if sum, ok := x.(*ast.BinaryExpr); ok && sum.Op.Precedence() < token.MUL.Precedence() {
			return "(" + e.Text(x) + ") * 5 / 4"
		}
		return e.Text(x) + " * 5 / 4"
	}
	if setting.State != catalog.Constant {
		e.refuse(reason.SharedPolicy, "the wait is set elsewhere, to a value that cannot be named here")
	}
	const longest = 1 << 60 // more would overflow
	d := time.Duration(min(setting.Number, longest))
	if raised {
		d += d / 4
	}
	return e.Duration(d)
}

// ceiling spells the longest wait, which leaves a long first wait room to double.
func (e editor) ceiling() string {
	longest := e.Settings.Policy.MaxDelay
	if e.parts.Has(change.Pace) || e.site.Supervisor {
		longest = max(longest, time.Minute)
	}
	if first := e.first(); first > 0 {
		return e.Duration(max(longest, 4*first))
	}
	if base := e.use.Options[catalog.Base]; base != nil && !e.IsPure(base) {
		e.Abandon() // it would be evaluated twice
	}
	return "8 * " + e.base(false)
}

// namesSomething reports whether x is more than a number and a unit.
func (e editor) namesSomething(x ast.Expr) bool {
	return slices.ContainsFunc(slices.Collect(source.All[*ast.Ident](x)), func(id *ast.Ident) bool {
		obj := e.Info.Uses[id]
		_, qualifier := obj.(*types.PkgName)
		return !qualifier && obj != nil && obj.Pkg() != nil && obj.Pkg().Path() != "time"
	})
}
