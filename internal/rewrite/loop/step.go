package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

func (r *retry) step() {
	if r.limitHook() {
		return
	}
	if len(r.turns) == 0 && r.Parts.Has(change.Cap|change.Stop|change.RetryAfter|change.Budget|change.Log) {
		r.Refuse(tangled(r.Site.Node, "it is not clear where a failure leads to the next attempt"))
	}
	for _, w := range r.waits {
		r.editWait(w)
	}
	if r.Parts.Has(change.Cap | change.Pace) {
		r.leaveOnDone()
	}
	if call := r.Site.Delay.Undecoded; call != nil && !r.inRound(call) && r.Parts.Has(change.Backoff) {
		r.waitAfter(call)
		return
	}
	waited := r.waitAtTop()
	kept := r.keepError()
	reset := false
	for _, t := range r.turns {
		code := source.Lines(kept(t), r.check(t), r.logAt(t))
		if !waited {
			code = source.Lines(code, r.newWait(t))
		}
		if t.mixed && code != "" {
			if code = source.Block("if "+r.failedAt(t), code); r.resets() && len(r.turns) == 1 {
				code, reset = code+" "+source.Block("else", r.retrier+".Reset()"), true
			}
		}
		r.put(t, code)
	}
	if r.Parts.Has(change.Fewer) {
		r.lowerLimit()
	}
	if r.resets() && !reset {
		r.onSuccess(r.retrier + ".Reset()")
	}
	if r.retrier != "" {
		r.declareRetrier()
	}
}

// check returns the statement with which a turn gives up, unless the author's own test can take the condition.
func (r *retry) check(t *turn) string {
	if t.passesOn {
		return ""
	}
	var conds []string
	if permanent := r.permanentAt(t); permanent != "" {
		conds = append(conds, permanent)
	}
	skips := r.Site.Bound.Skips
	caps := r.Parts.Has(change.Cap) && (skips.Empty() || t.outcomes().Meets(skips))
	recount := ""
	if caps && !skips.Empty() {
		recount, caps = r.recount(t)
	}
	if caps && !t.mixed && r.failureAt(t).Format == "" && r.passesSuccess(t) {
		r.Refuse(tangled(t.anchor(), "the loop also repeats after a success, so a cap would count those; count the failures where they are handled"))
	}
	if caps || r.Parts.Has(change.Budget) {
		r.exhausts = true
		conds = append(conds, r.useRetrier()+".Exhausted()")
	}
	if test := r.capTestOf(t); len(conds) == 0 || test != nil && !caps && !t.mixed && r.extend(test, t, conds) {
		return recount
	}
	return source.Lines(source.Block("if "+strings.Join(conds, " || "), r.giveUp(t, caps)), recount)
}

// passesSuccess reports whether a branch for no error comes to a turn, as in a loop over pages.
// The model can miss that where it has not seen how the pages end.
func (r *retry) passesSuccess(t *turn) bool {
	for test := range each[*ast.IfStmt](r) {
		cond, ok := test.Cond.(*ast.BinaryExpr)
		succeeded := ok && cond.Op == token.EQL && source.IsError(r.Info.TypeOf(cond.X)) && r.Info.Types[cond.Y].IsNil()
		if succeeded && test.End() <= t.pos() && !r.Leaves(test.Body) {
			return true
		}
	}
	return false
}

// extend adds conditions to the author's own test, and reports whether it could.
func (r *retry) extend(test *capTest, t *turn, conds []string) bool {
	same := func(s model.State) bool {
		return !slices.ContainsFunc(slices.Concat(s.Errors, s.Responses), func(v *types.Var) bool {
			setLater := slices.ContainsFunc(r.Writes(r.fn.Body, v), func(n ast.Node) bool { return test.Cond.End() < n.Pos() && n.Pos() < t.pos() })
			return slices.Contains(words(source.Lines(conds...)), v.Name()) && r.Visible(t.pos(), v) && (!r.Visible(test.Cond.Pos(), v) || setLater)
		})
	}
	if len(only(t.failures, same)) < len(t.failures) || r.countJudgedAfter() {
		return false
	}
	text := ""
	for _, cond := range conds {
		switch {
		case !test.goesOn:
			text += " || " + cond
		case strings.Contains(cond, " && "):
			text += " && !(" + cond + ")"
		default:
			text += " && !" + cond
		}
	}
	r.Insert(test.Cond.End(), text)
	return true
}

// resets reports whether the count and the delay must start afresh after a good answer.
// A connection that is made and lost at once is none; there the Retrier goes by the time that it lasted.
func (r *retry) resets() bool {
	connects := slices.ContainsFunc(r.Site.Attempts, func(a *model.Attempt) bool { return a.Protocol == catalog.Connect || a.Streaming })
	return r.retrier != "" && !(r.Site.Supervisor && !r.Site.Worker && connects) && r.polls()
}

// onSuccess puts a statement where the good answers pass that go round, unless it is there already.
func (r *retry) onSuccess(code string) {
	for call := range source.All[*ast.CallExpr](r.fn.Body) {
		if r.Text(call) == code {
			return
		}
	}
	var lastTest *ast.IfStmt
	for _, stmt := range r.stmts {
		if r.attemptIn(source.Span(stmt.End(), r.round.End())) != nil {
			continue
		}
		states := only(r.Site.StatesBefore(stmt), sameRound)
		if _, good := sortOut(states); len(good) == len(states) && slices.ContainsFunc(good, repeats) && r.attemptIn(stmt) == nil {
			r.Before(stmt, code)
			return
		}
		if test, ok := stmt.(*ast.IfStmt); ok && test.Else == nil && r.nonNil(test.Cond) != nil && lastTest == nil {
			lastTest = test
		}
	}
	if lastTest != nil {
		r.unlessFailed(lastTest, code)
	} else if r.Parts.Has(change.Cap) {
		r.Refuse(tangled(r.Site.Node, "the loop also repeats after a success, and has no place to reset a count; count only failures in a row"))
	}
}

// unlessFailed puts a statement where a test finds no error.
func (r *retry) unlessFailed(test *ast.IfStmt, code string) {
	switch otherwise, _ := test.Else.(*ast.BlockStmt); {
	case r.Leaves(test.Body):
		r.After(r.Stmt(test), code)
	case otherwise != nil:
		r.Prepend(otherwise, code)
	case test.Else == nil:
		r.Else(test, code)
	}
}

// useRetrier returns the name of the retry's Retrier.
func (r *retry) useRetrier() string {
	if v := r.oldRetrier(); v != nil {
		r.retrier = v.Name()
	} else if r.retrier == "" {
		r.retrier = r.Fresh(r.Site.Node, "retries"+r.rank(), "attempts"+r.rank(), "tries"+r.rank())
	}
	return r.retrier
}

// rank tells a retry from those before it in its function, whose fixes may be applied at the same time.
func (r *retry) rank() string {
	earlier := slices.DeleteFunc(slices.Clone(r.model.SitesIn(r.Func(r.Site.Node).Node)), func(s *model.Site) bool {
		return (s.Form > model.Recursion) != (r.Site.Form > model.Recursion) || s.Node.Pos() >= r.Site.Node.Pos()
	})
	if len(earlier) == 0 {
		return ""
	}
	return strconv.Itoa(len(earlier) + 1)
}

// oldRetrier returns the Retrier that an earlier fix gave the retry, or nil.
func (r *retry) oldRetrier() *types.Var {
	for id := range each[*ast.Ident](r) {
		if v := r.Var(id); v != nil && !r.inRound(v) && r.isRetrier(v.Type()) {
			return v
		}
	}
	return nil
}

func (r *retry) isRetrier(t types.Type) bool {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := t.(*types.Named)
	return ok && helper.Is(r.File, named.Obj(), "Retrier")
}

// awaits reports whether the retry waits for something to start, by its names or by what it logs.
func (r *retry) awaits() bool {
	for message := range each[*ast.BasicLit](r) {
		if catalog.SaysAwaiting(r.String(message)) {
			return true
		}
	}
	return r.Site.Readiness()
}

// ridesOut reports whether the author has planned for a long outage: the waits grow to a ceiling, and the caller can end them.
func (r *retry) ridesOut() bool {
	delay := r.Site.Delay
	return r.Site.Bound.Limit == model.CancelOnly && r.Site.Bound.Skips.Empty() && delay.Grows == model.Yes && delay.Ceiling == model.Yes && !delay.Overflows
}

// limitFields returns the fields that make the Retrier give up.
func (r *retry) limitFields(at source.Scope) []string {
	policy := r.settings.Policy
	switch {
	case !r.exhausts:
	case r.Parts.Has(change.Cap) && (r.awaits() || r.ridesOut()):
		return []string{"Budget: " + at.Duration(policy.StartupBudget)}
	case r.Parts.Has(change.Cap):
		attempts := strconv.Itoa(policy.MaxAttempts)
		if limit := r.limit(); limit != nil && !r.Site.Bound.Skips.Empty() {
			if n, _ := r.Int(limit); n > int64(policy.MaxAttempts) {
				attempts = strconv.FormatInt(n, 10)
			}
		}
		// The budget leaves room for the author's wait to double and get its jitter.
		room := min(r.Site.Delay.First, time.Hour) * 3 / 2 << min(policy.MaxAttempts-1, 8)
		return []string{"Attempts: " + attempts, "Budget: " + at.Duration(max(policy.TotalBudget, room.Round(policy.TotalBudget)))}
	case r.Parts.Has(change.Budget):
		return []string{"Budget: " + at.Duration(r.Site.Budget(policy.TotalBudget, policy.MaxAttempts-1))}
	}
	return nil
}

func (r *retry) declareRetrier() {
	if old := r.oldRetrier(); old != nil {
		r.limitOldRetrier(old)
		return
	}
	pos := r.Site.Node.Pos()
	if r.Site.Form != model.Recursion {
		pos = r.Stmt(r.Site.Node).Pos()
	}
	at := r.At(pos)
	fields := r.limitFields(at)
	if r.delays {
		fields = append(fields, "MaxDelay: "+at.Duration(r.maxDelay()))
	}
	name := helper.Ref(at, r.settings, "Retrier")
	value := name + "{" + strings.Join(fields, ", ") + "}"
	switch start := r.Stmt(r.Site.Node); {
	case r.Site.Form == model.Recursion:
		r.passDown(name, value)
	case r.JumpsOver(start):
		r.Refuse(tangled(start, "a goto would jump over the new variable"))
	default:
		r.Before(start, r.retrier+" := "+value)
	}
}

func (r *retry) limitOldRetrier(v *types.Var) {
	for lit := range source.All[*ast.CompositeLit](r.Syntax) {
		passed, _ := r.Parent(r.Parent(lit)).(*ast.CallExpr)
		own := slices.Contains(r.Assigned(r.Parent(lit)), v) || passed != nil && source.Declaration(r.Pass, passed) == r.fn.Node
		if own && r.isRetrier(r.Info.TypeOf(lit)) && len(lit.Elts) > 0 {
			fields := slices.DeleteFunc(r.limitFields(r.At(lit.Pos())), func(field string) bool {
				key, _, _ := strings.Cut(field, ":")
				return strings.Contains(r.Text(lit), key+":")
			})
			if len(fields) > 0 {
				r.AddFields(lit, fields...)
			}
			return
		}
	}
	r.Refuse(tangled(r.Site.Node, "its Retrier is made elsewhere"))
}
