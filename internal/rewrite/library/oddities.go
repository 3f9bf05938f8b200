package library

import (
	"cmp"
	"go/ast"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// An oddity holds the steps of a schedule that a library takes in its own way. Any may be nil.
type oddity struct{ prepare, pace, retryAfter, count, budget, log func(editor) }

var (
	avast      = oddity{pace: editor.paceAvast, count: editor.countAvast, budget: editor.budgetAvast}
	backoffV4  = oddity{pace: editor.paceBackoff, count: editor.countBackoff, budget: editor.budgetBackoff, log: editor.logBackoff}
	backoffV5  = oddity{pace: editor.paceBackoff}
	failsafe   = oddity{pace: editor.paceFailsafe}
	middleware = oddity{pace: editor.paceMiddleware}
	kubernetes = oddity{prepare: editor.sparePolls, pace: editor.paceKubernetes, budget: editor.budgetPoll}

	oddities = map[*catalog.Library]oddity{
		catalog.AvastV3: avast, catalog.AvastV4: avast, catalog.AvastV5: avast,
		catalog.CenkaltiV2: backoffV4, catalog.CenkaltiV3: backoffV4, catalog.CenkaltiV4: backoffV4,
		catalog.CenkaltiV5: backoffV5, catalog.CenkaltiV6: backoffV5, catalog.CenkaltiV7: backoffV5,
		catalog.Failsafe: failsafe, catalog.FailsafeHTTP: failsafe, catalog.FailsafeGRPC: failsafe,
		catalog.GRPCMiddlewareV1: middleware, catalog.GRPCMiddlewareV2: middleware,
		catalog.KubernetesWait: kubernetes, catalog.KubernetesRetry: kubernetes,
		catalog.Sethvargo:     {prepare: editor.spellOutGoRetry, pace: editor.paceGoRetry},
		catalog.Resiliency:    {pace: editor.paceRetrier, count: editor.countRetrier},
		catalog.RetryableHTTP: {retryAfter: editor.obeyRetryable},
		catalog.RestyV2:       {retryAfter: editor.obeyResty},
	}
)

// paceAvast adds RandomDelay, which only lengthens a wait, to the library's delay.
func (e editor) paceAvast() {
	if e.hasOwnDelay() || !e.parts.Has(pacing) {
		e.pace()
		return
	}
	policy, kind := e.use.Policy, "FixedDelay"
	if e.grows() || e.mustGrow() {
		kind = "BackOffDelay"
	}
	if policy.Base.Off() {
		e.set(catalog.Base, e.base(false))
	}
	if delay := e.fn("CombineDelay", e.ref(kind), e.ref("RandomDelay")); e.option(catalog.DelayFunc) != nil {
		e.replace(e.option(catalog.DelayFunc), delay)
	} else if policy.Stock.Off() {
		e.set(catalog.DelayFunc, delay)
	}
	// The default width stays where the wait is not known, since a width of zero panics.
	if e.first() > 1 && policy.Jitter.Off() && e.use.Options[catalog.MaxJitter] == nil {
		e.set(catalog.MaxJitter, e.Duration(e.first()/2))
	}
	// MaxDelay applies after the jitter.
	cutsJitter := policy.Ceiling.State == catalog.Constant && policy.Ceiling.On() && time.Duration(policy.Ceiling.Number) <= e.first()
	if e.needsCeiling() || e.mustGrow() && policy.Ceiling.Off() && !e.counts() {
		e.set(catalog.Ceiling, e.ceiling())
	} else if cutsJitter {
		e.set(catalog.Ceiling, e.Duration(time.Duration(policy.Ceiling.Number)*3/2))
	}
}

func (e editor) countAvast() {
	if x := e.option(catalog.Attempts); e.is(x, "UntilSucceeded") {
		e.replace(x, e.fn("Attempts", strconv.Itoa(e.attempts())))
	} else {
		e.setCount(e.attempts())
	}
}

// budgetAvast gives the retry a context, which is the only budget that the library knows.
func (e editor) budgetAvast() {
	call, given := e.optionsCall(), e.option(catalog.Context)
	if call == nil || !source.Within(call, e.node) || e.repeats(e.node, e.Func(e.node).Body) || given != nil && !source.Within(given, call) {
		e.refuse(reason.NoOption, "%s is only limited in time by a context, and none can be made for this call alone", e.use.Name)
		return
	}
	parent, ctx, cancel := cmp.Or(e.context(), e.Call("context.Background")), e.name("retryCtx"), e.name("cancelRetry")
	if given != nil {
		parent = e.Text(given)
		e.replace(given, ctx)
	} else {
		e.set(catalog.Context, ctx)
	}
	e.lead(e.node, ctx+", "+cancel+" := "+method(e.Ref("context.WithTimeout"), parent, e.budget()), "defer "+cancel+"()")
}

func (e editor) isExponential() bool {
	return e.is(e.made, "ExponentialBackOff", "NewExponentialBackOff")
}

// rebuildsBackoff reports whether a constant policy must give way, since it can neither grow nor hold a budget.
func (e editor) rebuildsBackoff() bool {
	return !e.isExponential() && (e.mustGrow() || e.needsPolicyBudget())
}

func (e editor) needsPolicyBudget() bool {
	return e.member("WithMaxTries") == nil && (e.parts.Has(change.Budget) || e.parts.Has(change.Cap) && !e.counts())
}

func (e editor) paceBackoff() {
	switch {
	case e.rebuildsBackoff():
		e.rebuild(editor.exponential)
	case e.isExponential() || e.madeEachTime():
		e.pace()
	default: // each retry draws its own jitter
		e.rebuild(func(e editor) string { return e.fn("NewConstantBackOff", e.helper("Jitter", e.base(false))) })
	}
}

// exponential spells a policy in the one way that all versions have.
func (e editor) exponential() string {
	factor, ceiling := "1", e.base(true)
	if e.mustGrow() {
		factor, ceiling = "2", e.ceiling()
	}
	fields := []string{"InitialInterval: " + e.base(true), "MaxInterval: " + ceiling, "Multiplier: " + factor, "RandomizationFactor: " + e.spread()}
	if e.needsPolicyBudget() {
		fields = append(fields, "MaxElapsedTime: "+e.budget())
	}
	if e.needsPolicyBudget() && e.use.Library != catalog.CenkaltiV2 {
		fields = append(fields, "Stop: "+e.ref("Stop"))
	}
	if e.member("SystemClock") != nil {
		fields = append(fields, "Clock: "+e.ref("SystemClock"))
	}
	return strings.TrimPrefix(source.Format("_ = &"+source.Block(e.ref("ExponentialBackOff"), strings.Join(fields, ",\n")+",")), "_ = ")
}

// lacksStop reports whether the author did set a budget, in a literal that cannot say when it is spent.
func (e editor) lacksStop() bool {
	n, constant := e.Int(cmp.Or[ast.Expr](e.use.Options[catalog.Budget], &ast.BadExpr{}))
	return e.use.Policy.Budget.Off() && e.isWritten(catalog.Budget) && (!constant || n > 0)
}

func (e editor) countBackoff() {
	if e.lacksStop() && !e.parts.Has(change.Fewer) {
		e.set(catalog.StopValue, e.ref("Stop"))
	} else {
		e.setCount(e.attempts())
	}
}

func (e editor) budgetBackoff() {
	switch {
	case !e.isExponential() && !e.parts.Has(pacing):
		e.rebuild(editor.exponential)
	case !e.isExponential(), e.lacksStop() && e.counts() && !e.parts.Has(change.Fewer): // already done
	case e.lacksStop():
		e.set(catalog.StopValue, e.ref("Stop"))
	default:
		e.setBudget()
		if source.Literal(e.made) != nil && e.use.Library == catalog.CenkaltiV4 && !e.isWritten(catalog.StopValue) {
			e.set(catalog.StopValue, e.ref("Stop"))
		}
	}
}

// logBackoff calls the form of Retry that takes a hook.
func (e editor) logBackoff() {
	if !e.is(e.call, "Retry", "RetryWithData") {
		e.Abandon()
		return
	}
	name := source.CalleeName(e.call)
	e.Replace(name, strings.Replace(name.Name, "Retry", "RetryNotify", 1))
	e.add(argument, e.logHook())
}

// paceFailsafe sets the first wait and the ceiling together, which is how that library is told to grow.
func (e editor) paceFailsafe() {
	if !e.mustGrow() || e.grows() || e.hasOwnDelay() {
		e.pace()
		return
	}
	jitters := e.use.Policy.Jitter.Off()
	if x := e.value(catalog.Base); x != nil && e.is(e.Parent(x), "WithDelay") {
		e.Replace(source.CalleeName(e.Parent(x).(*ast.CallExpr)), "WithBackoff")
		e.replace(x, source.Compact(e.in(x).base(jitters)+", "+e.in(x).ceiling()))
	} else {
		e.add(catalog.Setter, "WithBackoff", e.base(jitters), e.ceiling())
	}
	if jitters {
		e.set(catalog.Jitter, e.spread())
	}
}

// paceMiddleware picks another of the interceptor's delay functions.
func (e editor) paceMiddleware() {
	old := e.option(catalog.DelayFunc)
	if old == nil || e.hasOwnDelay() {
		e.pace()
		return
	}
	switch e := e.in(old); {
	case !e.grows() && !e.mustGrow():
		e.replace(old, e.fn("BackoffLinearWithJitter", e.base(true), e.spread()))
	case e.parts.Has(change.Ceiling) && !e.counts() || e.attempts() == 0 || e.attempts() > 10:
		e.replace(old, e.fn("BackoffExponentialWithJitterBounded", e.base(true), e.spread(), e.ceiling()))
	default:
		e.replace(old, e.fn("BackoffExponentialWithJitter", e.base(true), e.spread()))
	}
}

func (e editor) isPoll() bool { return strings.HasPrefix(e.symbol(e.call), "Poll") }

// sparePolls refuses to change a poll that also goes round while all is well: its interval and its timeout are not the failure's alone.
func (e editor) sparePolls() {
	if e.isPoll() && e.site.Polls() && !e.site.Readiness() {
		e.refuse(reason.SideEffect, "the poll also waits for a healthy answer to change; count its failures in the condition")
	}
}

// paceKubernetes minds that a Backoff ends when its delay reaches Cap, and that a poll has only an interval.
func (e editor) paceKubernetes() {
	few := e.attempts() > 0 && e.attempts() <= 10
	if interval := e.value(catalog.Base); e.isPoll() && interval != nil && !e.parts.Has(change.Pace|change.Grow) {
		e.replace(interval, e.fn("Jitter", e.in(interval).base(false), e.spread()))
		return
	}
	if e.parts.Has(pacing) && e.use.Policy.Base.Off() {
		e.set(catalog.Base, e.base(false))
	}
	if e.mustGrow() && !e.grows() && few && e.use.Policy.Ceiling.Off() {
		e.set(catalog.Factor, "2")
	}
	if e.parts.Has(change.Ceiling) && !few {
		e.flattenSteps()
	}
	if e.parts.Has(change.Pace|change.Grow) && !few {
		e.refuse(reason.NoOption, "the waits of %s cannot grow to a ceiling and stay there", e.use.Name)
	}
	if e.parts.Has(pacing) && e.use.Policy.Jitter.Off() {
		e.set(catalog.Jitter, e.spread())
	}
}

// flattenSteps sets a Cap, and a factor that keeps all the steps beneath it.
func (e editor) flattenSteps() {
	first := e.first()
	if first == 0 || e.attempts() == 0 {
		e.refuse(reason.SideEffect, "reaching Cap would end the retry; lower Steps or Factor")
		return
	}
	ceiling := max(time.Minute, 4*first)
	factor := math.Pow(float64(ceiling)/float64(first), 1/float64(e.attempts()))
	e.set(catalog.Factor, strconv.FormatFloat(math.Floor(1000*factor)/1000, 'f', -1, 64))
	e.set(catalog.Ceiling, e.Duration(ceiling))
}

// withTimeout gives, for each poll that has none, the one that takes a timeout after its interval.
var withTimeout = map[string]string{
	"PollInfinite": "Poll", "PollImmediateInfinite": "PollImmediate", "PollUntilContextCancel": "PollUntilContextTimeout",
	"PollInfiniteWithContext": "PollWithContext", "PollImmediateInfiniteWithContext": "PollImmediateWithContext",
	"PollUntilWithContext": "PollWithContext", "PollImmediateUntilWithContext": "PollImmediateWithContext",
}

func (e editor) budgetPoll() {
	if name, ok := withTimeout[e.symbol(e.call)]; ok && e.value(catalog.Base) != nil {
		e.Replace(source.CalleeName(e.call), name)
		e.Insert(e.value(catalog.Base).End(), ", "+source.Compact(e.budget()))
	} else {
		e.setBudget()
	}
}

// spellOutGoRetry turns a short form such as Constant(ctx, d, op) into Do with a policy, which can be wrapped.
func (e editor) spellOutGoRetry() {
	if kind := e.symbol(e.call); e.is(e.call, "Constant", "Exponential", "Fibonacci") {
		if kind == "Constant" && e.mustGrow() {
			kind = "Exponential"
		}
		e.Replace(source.CalleeName(e.call), "Do")
		e.add(catalog.WrapsLast, "New"+kind)
	}
}

func (e editor) paceGoRetry() {
	jitters := e.parts.Has(pacing) && e.use.Policy.Jitter.Off()
	switch {
	case e.mustGrow() && !e.grows() && e.is(e.call, "Constant"):
		e.replace(e.policy(), e.base(true))
		if !e.counts() {
			e.add(catalog.WrapsLast, "WithCappedDuration", e.ceiling())
		}
		e.set(catalog.Jitter, e.spread())
	case e.mustGrow() && !e.grows():
		e.rebuild(func(e editor) string {
			policy := e.fn("NewExponential", e.base(jitters))
			if e.attempts() == 0 || e.attempts() > 10 {
				policy = e.fn("WithCappedDuration", e.ceiling(), policy)
			}
			if jitters || !e.madeEachTime() && !source.Within(e.use.Options[catalog.Jitter], e.call) {
				policy = e.fn("WithJitterPercent", e.spread(), policy)
			}
			return policy
		})
	case !e.parts.Has(pacing) && e.needsCeiling() && e.owns(e.made) && e.made != e.policy():
		// A ceiling on top would cut off the author's jitter.
		e.Wrap(e.made, e.in(e.made).ref("WithCappedDuration")+"("+source.Compact(e.in(e.made).ceiling())+", ", ")")
	default:
		e.pace()
	}
}

// paceRetrier changes the call that lists the retrier's waits.
func (e editor) paceRetrier() {
	base := e.value(catalog.Base)
	if base == nil || !e.is(e.Parent(base), "ConstantBackoff", "ExponentialBackoff", "LimitedExponentialBackoff") {
		e.refuseShared()
		return
	}
	e, waits := e.in(base), e.Parent(base).(*ast.CallExpr)
	first := e.base(false)
	if e.parts.Has(pacing) && e.use.Policy.Jitter.Off() {
		first = e.helper("Jitter", first) // SetJitter would also shorten the waits
	}
	if (e.mustGrow() || e.parts.Has(change.Ceiling)) && len(waits.Args) == 2 {
		e.Replace(source.CalleeName(waits), "LimitedExponentialBackoff")
		first += ", " + e.ceiling()
	}
	e.replace(base, first)
}

// countRetrier takes off WithInfiniteRetry. The author's list of waits stays, if it is long enough.
func (e editor) countRetrier() {
	if call, ok := e.option(catalog.EndlessRetry).(*ast.CallExpr); ok {
		if stmt, alone := e.Parent(call).(*ast.ExprStmt); alone && e.IsPure(receiver(call)) {
			e.Delete(stmt)
		} else {
			e.Delete(source.Span(receiver(call).End(), call.End()))
		}
		if n, constant := e.Int(cmp.Or[ast.Expr](e.value(catalog.Retries), &ast.BadExpr{})); !constant || int(n) >= e.attempts() && n < 1e5 {
			return
		}
	}
	e.setCount(e.attempts())
}

func (e editor) obeyRetryable() {
	if old := e.option(catalog.DelayFunc); e.is(old, "LinearJitterBackoff") && e.member("RateLimitLinearJitterBackoff") != nil {
		e.replace(old, e.in(old).ref("RateLimitLinearJitterBackoff"))
	} else {
		e.rewriteDelay()
	}
}

// obeyResty installs a function for Retry-After, whose zero means the usual wait.
// The ceiling of the waits would cut its result short.
func (e editor) obeyResty() {
	budget, ceiling := e.Settings.Policy.TotalBudget, e.use.Policy.Ceiling
	if ceiling.State == catalog.Constant && time.Duration(ceiling.Number) < budget {
		e.set(catalog.Ceiling, e.Duration(budget))
	}
	if own := e.use.Options[catalog.RetryAfter]; own != nil {
		e.guard(e.option(catalog.RetryAfter), func(c callback) string {
			return source.Block("if asked := "+c.helper("RetryAfter", c.response(), "0")+"; asked > 0", "return asked, nil")
		})
		return
	}
	header := "func(_ *" + e.ref("Client") + ", resp *" + e.ref("Response") + ") (" + e.Ref("time.Duration") + ", error)"
	e.set(catalog.RetryAfter, source.Block(header, "return "+e.helper("RetryAfter", "resp.RawResponse", "0")+", nil"))
}
