package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A wait is a call of the author's that sets the time between attempts.
type wait struct {
	call *ast.CallExpr
	// length is the argument that a fix may change. It is nil if the call has none, or
	// if it is the interval of a healthy poll.
	length ast.Expr
	// host is the statement of the round that waits, with any test of the count around it.
	host    ast.Stmt
	guarded bool
	// once reports that the call is made before the first attempt, as for a ticker.
	once bool
	// behind is the length of the sleep in the backoff function that the call runs, if the fix may change that.
	behind   ast.Expr
	jittered bool // there
}

func (r *retry) findWaits() (waits []*wait) {
	for _, call := range r.Site.Delay.Waits {
		if !r.Holds(call) || !source.Within(call, r.fn.Body) {
			continue
		}
		w := &wait{call: call, once: !r.inRound(call)}
		if i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return isDuration(r.Info.TypeOf(arg)) }); i >= 0 {
			w.length = call.Args[i]
		}
		if w.host = r.hostOf(w); w.host != nil {
			// A supervisor's success is a connection that has ended, so its wait is no interval.
			reconnects := r.Site.Supervisor && !r.Site.Worker && !w.once && (w.length == nil || !catalog.NamesPeriod(r.Text(w.length)))
			// Nor is that of a helper whose operation asks for another attempt, or one that grows.
			backsOff := !w.once && (r.Site.Delay.Grows == model.Yes && len(r.Site.Delay.Waits) == 1 || r.repeatsOnRequest())
			_, good := sortOut(r.Site.StatesBefore(w.host))
			if !backsOff && (slices.ContainsFunc(good, repeats) && !reconnects || r.pacesOtherWork(w)) {
				w.length = nil
			} else {
				w.behind = r.sleepBehind(call)
			}
			r.liftOverGuards(w)
		} else if w.once && r.polls() {
			w.length = nil
		}
		waits = append(waits, w)
	}
	return waits
}

// repeatsOnRequest reports whether a capped retry runs a function that it is given, and asks that whether to go on.
func (r *retry) repeatsOnRequest() bool {
	return !r.endless() && len(r.Site.Attempts) > 0 && !slices.ContainsFunc(r.Site.Attempts, func(a *model.Attempt) bool {
		return a.Entry == nil || a.Protocol != catalog.Opaque || typeutil.StaticCallee(r.Info, a.Entry) != nil ||
			!slices.ContainsFunc(source.Results(r.Info, a.Entry), func(t types.Type) bool { return source.Is(t, "bool") })
	})
}

// sleepBehind returns the length of the one sleep in the function that a call runs, if that function
// works the length out and serves only retries. Where tests can replace the function, it returns its default, time.Sleep.
func (r *retry) sleepBehind(call *ast.CallExpr) (length ast.Expr) {
	callee := typeutil.Callee(r.Info, call)
	if callee == nil || callee.Pkg() != r.Pass.Pkg {
		return nil
	}
	inRetries := 0
	for _, s := range r.model.SitesIn(r.Syntax) {
		if s.Form <= model.Recursion {
			inRetries += len(r.Uses(s.Node, callee))
		}
	}
	if !catalog.NamesRetry(callee.Name()) && r.Occurrences(callee.Name()) > max(inRetries, len(r.Uses(r.fn.Body, callee)))+1 {
		return nil
	}
	if v, ok := callee.(*types.Var); ok {
		if file := source.Open(r.Pass, &ast.Ident{NamePos: v.Pos()}); file != nil && len(file.Writes(file.Syntax, v)) == 1 {
			if value, ok := file.ValueOf(file.Writes(file.Syntax, v)[0], v).(*ast.SelectorExpr); ok && r.Callee(&ast.CallExpr{Fun: value}) == "time.Sleep" {
				return value
			}
		}
		return nil
	}
	decl := source.DeclarationOf(r.Pass, callee)
	if decl == nil {
		return nil
	}
	for sleep := range source.All[*ast.CallExpr](decl.Body) {
		if !slices.Contains([]string{"time.Sleep", "time.After", "time.NewTimer"}, r.Callee(sleep)) {
			continue
		}
		if v := r.Var(sleep.Args[0]); length != nil || v != nil && v.Kind() == types.ParamVar {
			return nil
		}
		length = sleep.Args[0]
	}
	return length
}

// jitterBehind adds the jitter where a wait's own function sleeps, and reports whether it did.
func (r *retry) jitterBehind(w *wait) bool {
	if w.behind == nil || !r.lacksJitter() || r.grows(w) {
		return false
	}
	p := r.In(w.behind, r.settings)
	if p == nil {
		return false
	}
	at := p.At(w.behind.Pos())
	if isDuration(r.Info.TypeOf(w.behind)) {
		p.Replace(w.behind, helper.Call(at, r.settings, "Jitter", p.Text(w.behind)))
	} else {
		p.Replace(w.behind, "func(d "+at.Ref("time.Duration")+") { "+p.Text(w.behind)+"("+helper.Call(at, r.settings, "Jitter", "d")+") }")
	}
	return true
}

// pacesOtherWork reports whether a wait is also, or only, that of rounds which make no attempt.
func (r *retry) pacesOtherWork(w *wait) bool {
	if r.attemptIn(w.host) == nil {
		return r.attemptIn(source.Span(r.round.Pos(), w.host.Pos())) != nil && r.idles(w.host.Pos(), r.Site.StatesBefore(w.host))
	}
	for clause := range source.All[*ast.CommClause](w.host) {
		if clause.Comm != nil && r.attemptIn(clause) != nil {
			return !source.Within(w.call, clause) && !r.ticksIn(w, clause.Comm)
		}
	}
	return false
}

func (r *retry) ticksIn(w *wait, n ast.Node) bool {
	return slices.ContainsFunc(r.Variables(n), func(v *types.Var) bool { return slices.Contains(r.Assigned(r.Parent(w.call)), v) })
}

func (r *retry) hostOf(w *wait) ast.Stmt {
	var host ast.Stmt
	if !w.once {
		host = r.Stmt(w.call)
	} else {
		for receive := range each[*ast.UnaryExpr](r) {
			if receive.Op == token.ARROW && r.ticksIn(w, receive) {
				host = r.Stmt(receive)
			}
		}
	}
	if label, ok := host.(*ast.LabeledStmt); ok && r.OnlyJumpedTo(label) {
		return label.Stmt
	}
	if host == r.Stmt(r.Site.Node) {
		return nil
	}
	return host
}

// liftOverGuards widens the host to a test such as "if attempt < last", which says nothing of the outcome.
func (r *retry) liftOverGuards(w *wait) {
	for {
		test, ok := r.Parent(r.Parent(w.host)).(*ast.IfStmt)
		if !ok || test.Init != nil || test.Else != nil || r.Stmt(test) != test || r.Leaves(test.Body) || !r.inRound(test) || r.attemptIn(test) != nil {
			return
		}
		outcomeMatters := slices.ContainsFunc(r.Variables(test.Cond), func(v *types.Var) bool { return r.varies(v) && !isInteger(v.Type()) })
		if outcomeMatters || !r.IsPure(test.Cond) || outcomesOf(r.Site.StatesBefore(test)) != outcomesOf(r.Site.StatesBefore(w.host)) && len(r.Site.StatesBefore(w.host)) > 0 {
			return
		}
		w.host, w.guarded = test, true
	}
}

// lacksJitter reports whether the fix is to add jitter to the author's waits.
func (r *retry) lacksJitter() bool {
	return r.Parts.Has(change.Backoff|change.Pace) && r.Site.Delay.Jitter == model.No
}

// grows reports whether the fix is to make a wait grow. Under a cap or a deadline that
// would change how long the retry lasts, or how many attempts fit.
func (r *retry) grows(w *wait) bool {
	fixed := r.Site.Delay.Grows == model.No || w.length != nil && r.Info.Types[w.length].Value != nil
	// A ticker cannot grow. Nor does the interval between reconnects, on which settings, logs and sessions depend.
	reconnects := r.Site.Supervisor && !r.Site.Worker
	return fixed && (r.Parts.Has(change.Pace|change.Grow) || r.lacksJitter() && r.endless() && !w.once && !reconnects)
}

// editWait changes one of the author's waits.
func (r *retry) editWait(w *wait) {
	if w.jittered = r.jitterBehind(w); w.jittered && r.Parts&^change.Backoff == 0 {
		return
	}
	if w.length == nil || w.once && r.grows(w) {
		return
	}
	pos := w.call.Pos()
	length := r.withCeilings(w.length)
	conversion, _ := w.length.(*ast.CallExpr)
	bare := r.Site.Delay.Bare == w.length || r.Site.Delay.Unitless && conversion != nil && r.Info.Types[conversion.Fun].IsType()
	if bare {
		length = r.withUnit(w.length)
	}
	if r.Parts.Has(change.Restrain) {
		length = r.restrained(pos, length)
	}
	switch {
	case r.grows(w):
		length = r.growing(length)
	case r.lacksJitter() && !w.jittered || bare:
		length = r.call(pos, "Jitter", length)
		if ceiling := r.statedCeiling(w); ceiling != nil {
			length = "min(" + length + ", " + r.Text(ceiling) + ")" // the earlier waits have spread the clients
		}
	}
	asks := slices.IndexFunc(r.turns, func(t *turn) bool { return t.wait == w && r.asksServer(t) })
	if asks >= 0 && !w.once {
		length = r.call(pos, "RetryAfter", r.statusAt(r.turns[asks]), length)
	}

	// A wait that the fix makes much longer must not hold up a shutdown.
	sleeps := r.Callee(w.call) == "time.Sleep" || r.Callee(w.call) == "time.After" && received(r.Stmt(w.call)) == w.call
	if sleeps && (r.Parts.Has(change.Listen) || r.grows(w) || asks >= 0 && r.Site.Bound.Cancellable) {
		if code, listens := r.sleep(pos, length); listens {
			r.Replace(r.Stmt(w.call), source.Format(code))
			return
		}
	}
	if r.Parts.Has(change.Listen) && sleeps {
		r.Refuse(reason.New(reason.DeafAttempts, w.call, "the attempts do not end with the context, so a shorter wait would only use them up"))
	}
	if length != r.Text(w.length) {
		r.Replace(w.length, r.formatArgument(w.call, length))
	}
}

// statedCeiling returns the named limit to which the author holds the variable that is waited for, or nil.
func (r *retry) statedCeiling(w *wait) ast.Expr {
	v := r.Var(w.length)
	if v == nil || r.Parts.Has(change.Ceiling) || !r.At(w.call.Pos()).HasBuiltin("min") {
		return nil
	}
	for _, write := range r.Writes(r.round, v) {
		value := r.ValueOf(write, v)
		var limits []ast.Expr
		if value != nil && r.Callee(value) == "min" {
			limits = ast.Unparen(value).(*ast.CallExpr).Args
		} else if test, ok := r.Parent(r.Parent(write)).(*ast.IfStmt); ok && value != nil && r.Text(test.Cond) == v.Name()+" > "+r.Text(value) {
			limits = []ast.Expr{value}
		}
		for _, limit := range limits {
			named := source.LastName(limit) != nil && !strings.HasPrefix(r.Text(limit), "time.")
			if named && r.Movable(limit, w.call.Pos()) && !slices.ContainsFunc(r.Variables(limit), r.varies) {
				return limit
			}
		}
	}
	return nil
}

// formatArgument spaces an argument as gofmt will in a call.
func (r *retry) formatArgument(call *ast.CallExpr, arg string) string {
	before, after := "f(", ")"
	if len(call.Args) > 1 {
		before = "f(x, "
	}
	return strings.TrimSuffix(strings.TrimPrefix(source.Format(before+arg+after), before), after)
}

// withUnit reads a bare number as seconds, or from 100 up as milliseconds.
func (r *retry) withUnit(bare ast.Expr) string {
	unit, text := "time.Second", r.Text(bare)
	if n, _ := r.Int(bare); n >= 100 {
		unit = "time.Millisecond"
	}
	if _, sum := bare.(*ast.BinaryExpr); sum {
		text = "(" + text + ")"
	}
	return text + " * " + r.At(bare.Pos()).Ref(unit)
}

func (r *retry) asksServer(t *turn) bool {
	return r.Parts.Has(change.RetryAfter) && (t.outcomes().Meets(outcome.Of(429)) || len(r.Callers) > 0 || r.Carried)
}

// newWait returns the statement that a turn needs besides the author's waits, or "".
func (r *retry) newWait(t *turn) string {
	var length string
	if r.needsWait(t) {
		length = r.newLength(t)
	}
	if inAuthors := t.wait != nil && t.wait.length != nil && !t.wait.once; r.asksServer(t) && !inAuthors {
		if length == "" {
			length = "0"
		}
		length = r.call(t.pos(), "RetryAfter", r.statusAt(t), length)
	}
	if length == "" {
		return ""
	}
	code, _ := r.sleep(t.pos(), length)
	return code
}

// needsWait reports whether some failure passes a turn with no wait, or with none that the fix can change.
func (r *retry) needsWait(t *turn) bool {
	if !r.Parts.Has(change.Backoff|change.Pace|change.Grow) || t.passesOn {
		return false
	}
	delay := r.Site.Delay
	edited := func(w *wait) bool { return w.jittered || w.length != nil && !(w.once && r.grows(w)) }
	if t.wait != nil && edited(t.wait) {
		return false
	}
	// A 200 that cannot be decoded is not among the model's failures.
	if t.wait == nil && (t.outcomes().Meets(delay.Immediate) || delay.Undecoded != nil && len(t.failures[0].Errors) > 0) {
		return true
	}
	atTop := func(w *wait) bool {
		return edited(w) && !slices.ContainsFunc(r.turns, func(t *turn) bool { return t.wait == w })
	}
	waits := len(delay.Waits) > 0 && (r.lacksJitter() || r.Parts.Has(change.Pace|change.Grow) && delay.Grows == model.No)
	second := waits && !slices.ContainsFunc(r.waits, atTop) && (t.wait != nil || !slices.ContainsFunc(r.waits, edited))
	// An endless poll may wait longer after a failure. Beside a backoff, a second sleep would only hide its fault.
	slowsDown := r.Parts.Has(change.Pace|change.Grow|change.Cap) || t.wait != nil && t.wait.once || r.Site.Unbounded() && r.polls()
	if second && !slowsDown {
		if !slices.ContainsFunc(r.waits, edited) {
			r.Refuse(reason.New(reason.NotEditable, t.anchor(), "the wait also paces other work; give the failures a wait of their own, with a random part"))
		}
		return false
	}
	return second
}

func (r *retry) newLength(t *turn) string {
	at, policy := r.At(t.pos()), r.settings.Policy
	base, immediate := at.Duration(policy.BaseDelay), t.outcomes().Meets(r.Site.Delay.Immediate)
	authors := slices.IndexFunc(r.waits, func(w *wait) bool {
		return immediate && w.length != nil && w.length != r.Site.Delay.Bare && r.Info.Types[w.length].Value != nil && r.Movable(w.length, t.pos())
	})
	if authors >= 0 {
		base = r.Text(r.waits[authors].length)
	}
	switch {
	case r.endless() || r.Parts.Has(change.Grow):
		return r.growing(base)
	case authors >= 0 || !immediate || r.loop == nil:
		return r.call(t.pos(), "Jitter", base)
	}
	if n := r.failuresSoFar(t.pos(), 1); n != "" && !r.polls() {
		return r.backoff(t.pos(), n)
	}
	return r.growing(base)
}

// growing spells a wait that doubles from least, with jitter.
func (r *retry) growing(least string) string {
	r.delays = true
	return r.useRetrier() + ".Delay(" + least + ")"
}

func (r *retry) backoff(pos token.Pos, failures string) string {
	at, policy := r.At(pos), r.settings.Policy
	return r.call(pos, "Backoff", failures, at.Duration(policy.BaseDelay), at.Duration(policy.MaxDelay))
}

// waitAtTop gives a counted loop that has no wait a single one, which serves all its
// paths and does not follow the last attempt. It reports whether it did.
func (r *retry) waitAtTop() bool {
	plain := r.Parts.Has(change.Backoff) && !r.Parts.Has(change.RetryAfter) && len(r.Site.Delay.Waits) == 0
	if !plain || r.endless() || r.body == nil || r.polls() || r.judgesInHeader() || r.attemptIn(r.body) == nil {
		return false
	}
	pos := r.body.Lbrace + 1
	n := r.failuresSoFar(pos, 0)
	if n != "" {
		code, _ := r.sleep(pos, r.backoff(pos, n))
		r.Begin(r.body, source.Format(code))
	}
	return n != ""
}

// waitAfter adds a wait where a function beneath the loop handles the error of a call, and tells nobody of it.
func (r *retry) waitAfter(call *ast.CallExpr) {
	p := r.In(call, r.settings)
	if p == nil {
		r.Refuse(notEditable(call))
		return
	}
	list := source.List(p.Parent(p.Stmt(call)))
	for _, stmt := range list[slices.Index(list, p.Stmt(call)):] {
		if test, ok := stmt.(*ast.IfStmt); ok && r.nonNil(test.Cond) != nil {
			at := p.At(test.Body.Rbrace)
			code := source.Format(at.Call("time.Sleep", helper.Call(at, r.settings, "Jitter", at.Duration(time.Second))))
			if p.Leaves(test.Body) {
				p.Before(last(test.Body), code)
			} else {
				p.Append(test.Body, code)
			}
			return
		}
	}
}

// sleep spells a wait, and reports whether it ends with the retry's context or stop channel.
func (r *retry) sleep(pos token.Pos, length string) (code string, listens bool) {
	if ctx := r.context(pos); ctx != "" {
		return r.call(pos, "SleepContext", ctx, length), true
	}
	at := r.At(pos)
	for clause := range each[*ast.CommClause](r) {
		ch := received(clause.Comm)
		_, returns := last(clause).(*ast.ReturnStmt)
		if ch != nil && !r.isTimer(ch) && returns && r.Movable(clause, pos) && r.Site.Bound.Cancellable {
			return "select {\n" + r.Block(clause) + "\ncase <-" + at.Call("time.After", length) + ":\n}", true
		}
	}
	return at.Call("time.Sleep", length), false
}

// context spells the context whose end also ends the retry, or returns "". A wait that listened
// to any other would let the retry spin, or use up the attempts that it makes during a shutdown.
func (r *retry) context(pos token.Pos) string {
	outlasts := func(e ast.Expr) bool {
		return r.Movable(e, pos) && !slices.ContainsFunc(r.Variables(e), func(v *types.Var) bool { return r.inRound(v) && v.Kind() != types.ParamVar })
	}
	var used string
	for e := range each[ast.Expr](r) {
		if !isContext(r.Info.TypeOf(e)) || r.Info.Types[e].IsType() || !outlasts(e) {
			continue
		}
		selector, _ := r.Parent(e).(*ast.SelectorExpr)
		if selector != nil && selector.X != e {
			continue
		}
		if call, ok := e.(*ast.CallExpr); ok && (len(call.Args) > 0 || r.CalleePackage(call) == "context") {
			continue
		}
		if selector != nil && (selector.Sel.Name == "Done" || selector.Sel.Name == "Err") && r.Site.Bound.Cancellable {
			return r.Text(e)
		}
		used = r.Text(e)
	}
	bounded := !r.endless() || r.Parts.Has(change.Cap) || r.Site.Bound.Cancellable || r.Site.Requeue != nil
	if !bounded || !r.attemptsListen() {
		return ""
	}
	req := r.Local(pos, func(v *types.Var) bool { return v.Kind() == types.ParamVar && source.Is(v.Type(), "*net/http.Request") })
	if used == "" && r.Site.Transport && req != nil {
		return req.Name() + ".Context()"
	}
	return used
}

func (r *retry) attemptsListen() bool {
	return !slices.ContainsFunc(r.Site.Attempts, func(a *model.Attempt) bool {
		return a.Context == model.NoContext || a.Context == model.Background
	})
}
