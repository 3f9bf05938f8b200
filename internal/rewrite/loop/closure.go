package loop

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Call returns the fix for a retry that is written elsewhere. It changes the
// closure that the retry runs, or the figures that it is given.
func (f Fixer) Call(job Job) (*change.Fix, *reason.Reason) {
	r, why := f.open(job)
	if why != nil {
		return nil, why
	}
	call, ok := job.Site.Node.(*ast.CallExpr)
	if !ok || job.Parts.Has(^(change.Backoff | change.Stop | change.RetryAfter | change.Fewer)) {
		return nil, reason.New(reason.NotEditable, job.Site.Node, "the retry is written in %s, which this fix cannot edit; change the options that it is given", job.Site.Name)
	}
	if job.Parts.Has(change.Backoff) {
		r.jitterArgument(call)
	}
	if job.Parts.Has(change.Fewer) {
		r.lowerLimit()
	}
	if job.Parts.Has(change.Stop | change.RetryAfter) {
		r.editClosure(call)
	}
	return r.finish(job.Parts.Fix())
}

// jitterArgument gives each call of a helper a wait of its own.
func (r *retry) jitterArgument(call *ast.CallExpr) {
	args := slices.DeleteFunc(slices.Clone(call.Args), func(arg ast.Expr) bool { return !isDuration(r.Info.TypeOf(arg)) })
	if len(args) > 1 {
		signature := r.Info.TypeOf(call.Fun).Underlying().(*types.Signature)
		args = slices.DeleteFunc(args, func(arg ast.Expr) bool {
			return !catalog.IsFirstDelay(signature.Params().At(min(slices.Index(call.Args, arg), signature.Params().Len()-1)).Name())
		})
	}
	if len(args) != 1 {
		r.Refuse(reason.New(reason.NotEditable, call, "the wait is set in %s, which this fix cannot edit", r.Site.Name))
		return
	}
	length := r.Text(args[0])
	if n, constant := r.Int(args[0]); constant && n == 0 {
		length = r.At(call.Pos()).Duration(r.settings.Policy.BaseDelay)
	}
	r.Replace(args[0], r.formatArgument(call, r.call(call.Pos(), "Jitter", length)))
}

// editClosure decides about statuses wherever the closure returns after one.
func (r *retry) editClosure(call *ast.CallExpr) {
	i := slices.IndexFunc(r.Site.Attempts, func(a *model.Attempt) bool { return a.Closure != nil })
	if i < 0 {
		r.Refuse(statusLost(call, "the function that is retried is in another package"))
		return
	}
	closure := r.Site.Attempts[i].Closure
	if decl, named := closure.(*ast.FuncDecl); named {
		r.editNamed(call, decl)
		return
	}
	if !r.Holds(closure) {
		r.Refuse(notEditable(closure))
		return
	}
	r.fn = r.Func(closure)
	r.round, r.stmts = r.fn.Body, slices.Collect(source.All[ast.Stmt](r.fn.Body))
	for ret := range source.All[*ast.ReturnStmt](r.fn.Body) {
		t := newTurn(ret, nil, only(r.Site.StatesBefore(ret), sameRound))
		var results []string
		for _, e := range ret.Results {
			results = append(results, r.Block(e))
		}
		entry := r.attemptIn(ret)
		if t.mixed && r.givesConstants(ret) {
			continue // a good answer gives the same results, so they end the retry
		}
		if entry == nil {
			r.put(t, r.decide(t, results))
			continue
		}
		if len(ret.Results) != 1 || ret.Results[0] != entry {
			r.hoistAttempt(ret, entry, results)
			continue
		}
		results = r.resultNames(r.fn.Signature, r.fn.Node)
		t = r.turnAfter(ret, entry, results)
		if code := r.decide(t, results); code != "" {
			list := strings.Join(results, ", ")
			r.Expand(ret, list+" := ", source.Format(source.Lines(code, "return "+list)))
		}
	}
}

// hoistAttempt names the error of an attempt that a return statement wraps, or lists beside other results.
func (r *retry) hoistAttempt(ret *ast.ReturnStmt, entry *ast.CallExpr, results []string) {
	err, last := r.FreshIn(r.fn.Node, "err", "attemptErr"), len(results)-1
	impure := slices.ContainsFunc(ret.Results[:last], func(e ast.Expr) bool { return !r.IsPure(e) })
	if impure || !source.Is(r.Info.TypeOf(entry), "error") || !source.Within(entry, ret.Results[last]) {
		r.Refuse(tangled(ret, "the closure's error has no name"))
		return
	}
	results[last] = r.Text(source.Span(ret.Results[last].Pos(), entry.Pos())) + err + r.Text(source.Span(entry.End(), ret.End()))
	if code := r.decide(r.turnAfter(ret, entry, []string{err}), results); code != "" {
		r.Lead(source.LastLane, ret, source.Format(source.Lines(err+" := "+r.Block(entry), code)))
		r.Replace(entry, err)
	}
}

// editNamed puts a literal around a declared function, whose other callers must get its errors as they are.
func (r *retry) editNamed(call *ast.CallExpr, decl *ast.FuncDecl) {
	value := r.Naming(call, decl)
	if value == nil {
		r.Refuse(tangled(call, "the function that is retried is not named in the call"))
		return
	}
	signature := r.Info.TypeOf(value).Underlying().(*types.Signature)
	r.fn = &source.Func{Node: r.fn.Node, Type: r.fn.Type, Body: r.fn.Body, Signature: signature}
	var params []string
	if signature.Params().Len() > 0 && isContext(signature.Params().At(0).Type()) {
		params = []string{r.FreshIn(value, "ctx")}
	}
	header, forwarded := r.At(value.Pos()).Forward(value, params...)
	results := r.resultNames(signature, value)
	list := strings.Join(results, ", ")
	code := r.decide(r.turnAfter(r.Stmt(call), nil, results), results)
	r.Replace(value, strings.TrimPrefix(source.Format("_ = "+source.Block(header, list+" := "+forwarded, code, "return "+list)), "_ = "))
}

func (r *retry) resultNames(signature *types.Signature, in ast.Node) []string {
	err := r.FreshIn(in, "err", "attemptErr")
	if signature.Results().Len() == 2 {
		return []string{r.FreshIn(in, "result", "value"), err}
	}
	return []string{err}
}

// turnAfter returns the turn that follows a call whose results the closure returns as they are.
func (r *retry) turnAfter(stmt ast.Stmt, entry *ast.CallExpr, results []string) *turn {
	t := &turn{stmt: stmt, err: results[len(results)-1]}
	for _, a := range r.Site.Attempts {
		if entry == nil || a.Entry == entry {
			s := model.State{Attempt: a}
			s.Outcomes = a.MayRepeat
			t.failures = append(t.failures, s)
		}
	}
	return t
}

// decide spells what a closure does about statuses before it returns some results.
func (r *retry) decide(t *turn, results []string) string {
	if !t.outcomes().Meets(outcome.Statuses.Union(outcome.Codes)) && r.When == nil && (!r.Carried || len(t.failures) == 0) {
		return ""
	}
	var stop, wait string
	if permanent := r.permanentAt(t); permanent != "" {
		if end := r.breaker(t); end != "" {
			stop = source.Block("if "+permanent, end)
		} else {
			stop = source.Block("if "+permanent, "return "+strings.Join(r.final(t, results), ", "))
		}
	}
	if r.asksServer(t) {
		wait, _ = r.sleep(t.pos(), r.call(t.pos(), "RetryAfter", r.statusAt(t), "0"))
	}
	return source.Lines(stop, wait)
}

// breaker spells the call with which a closure ends its retry, if it is given something that has one.
func (r *retry) breaker(t *turn) string {
	for v := range r.fn.Signature.Params().Variables() {
		if method, ok := source.Member(v.Type(), "Break").(*types.Func); ok && method.Signature().Params().Len() == 0 && r.Visible(t.pos(), v) {
			return v.Name() + ".Break()"
		}
	}
	return ""
}

// final returns the results with which a closure ends its retry, in place of those with which it goes on.
func (r *retry) final(t *turn, results []string) []string {
	all := r.fn.Signature.Results()
	if len(results) == 0 {
		for v := range all.Variables() {
			results = append(results, v.Name())
		}
	}
	results = slices.Clone(results)
	i := all.Len() - 1
	if i < 0 || len(results) != all.Len() || !source.IsError(all.At(i).Type()) && r.Site.Library == nil {
		r.Refuse(noMark(r.Site))
		return nil
	}
	if results[i] == "nil" {
		if results[i] = r.causeAt(t); results[i] == "" {
			r.Refuse(statusLost(t.stmt, "the closure has no error to stop with"))
		}
	}
	at, use := r.At(t.pos()), r.Site.Library
	flag := slices.IndexFunc(results, func(s string) bool { return s == "true" || s == "false" })
	switch mark := r.mark(); {
	case use != nil && use.Retry.Trigger == catalog.NotDone:
	case use != nil && use.Retry.Trigger == catalog.MarkedError:
		marked, _ := t.stmt.(*ast.ReturnStmt)
		if marked == nil || len(marked.Results) != all.Len() || !strings.HasSuffix(r.Callee(marked.Results[i]), "."+use.Symbol(catalog.Retryable)) {
			r.Refuse(tangled(t.stmt, "its error is marked as retryable somewhere else"))
			return nil
		}
		if _, results[i], _ = strings.Cut(strings.TrimSuffix(results[i], ")"), "("); mark != "" {
			results[i] = at.Call(mark, results[i])
		}
	case mark != "":
		results[i] = at.Call(mark, results[i])
	case use == nil && flag >= 0:
		// The closure says by a flag whether to go on, and here it goes on.
		results[flag] = map[string]string{"true": "false", "false": "true"}[results[flag]]
	case source.Is(all.At(i).Type(), "error") && all.Len() == 1:
		results[i] = r.useFinal() + ".Stop(" + results[i] + ")"
	default:
		r.Refuse(noMark(r.Site))
	}
	return results
}

// useFinal returns the name of a variable that takes a final error past a retry that has no mark for one.
func (r *retry) useFinal() string {
	call := r.Site.Node.(*ast.CallExpr)
	start := r.Stmt(call)
	name := r.Fresh(call, "final"+r.rank(), "permanent"+r.rank())
	_, deferred := r.Parent(call).(*ast.DeferStmt)
	_, detached := r.Parent(call).(*ast.GoStmt)
	if !source.Is(r.Info.TypeOf(call), "error") || !source.Within(r.fn.Node, call) && r.fn.Node != r.Func(call).Node || deferred || detached || r.JumpsOver(start) {
		r.Refuse(noMark(r.Site))
	}
	r.Before(start, "var "+name+" "+helper.Ref(r.At(start.Pos()), r.settings, "Final"))
	r.Insert(call.Pos(), name+".Or(")
	r.Replace(source.Span(call.Rparen, call.End()), "))")
	return name
}

func noMark(s *model.Site) *reason.Reason {
	return reason.New(reason.NotEditable, s.Node, "%s has no way to be told that a failure is final; give it one, and stop on permanent failures", s.Name)
}

// Marks reports whether the closure of a retry has a way to say that an error is final.
func (f Fixer) Marks(s *model.Site) bool {
	r, _ := f.open(Job{Site: s})
	return r != nil && r.mark() != ""
}

// mark returns the function that tells the retry that an error is final, or "".
func (r *retry) mark() string {
	call, ok := r.Site.Node.(*ast.CallExpr)
	if !ok {
		return ""
	}
	callee := typeutil.Callee(r.Info, call)
	if use := r.Site.Library; use != nil {
		name := use.Symbol(catalog.Permanent)
		if name == "" {
			return ""
		}
		// Each major version knows only its own mark.
		if callee != nil && slices.Contains(use.Paths, callee.Pkg().Path()) {
			return callee.Pkg().Path() + "." + name
		}
		return use.Paths[0] + "." + name
	}
	if callee == nil || callee.Pkg() == nil {
		return ""
	}
	return helper.Mark(callee.Pkg(), callee.Pkg() == r.Pass.Pkg)
}
