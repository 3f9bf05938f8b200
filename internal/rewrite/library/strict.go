package library

import (
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
	"github.com/retryvet/retryvet/internal/settings"
)

// tighten adds to a plan the faults whose checks are off by default, as far as the library has terms for them.
func (f *Fixer) tighten(p *plan) {
	if p.Library == nil { // a response hook
		return
	}
	s, d, reviewed := p.Site, dialects[p.Library.Library], f.settings.Fixes != settings.SafeFixes
	p.fewer = reviewed && f.wants(s, "missingbudget/attempts") && s.Exceeds(f.settings.Policy.MaxAttempts)
	p.timed = p.cap || reviewed && d.hasBudget && f.wants(s, "missingbudget/total") && s.Untimed()
	p.listen = d.takesContext && f.wants(s, "missingbudget/deaf-wait") && s.DeafWait()
	p.cap = p.cap || p.fewer
	p.delay = p.delay || f.wants(s, "missingbackoff/no-growth") && s.NoGrowth()
	p.log = p.cap && f.wants(s, "silentretry/unlogged") && s.Unlogged() && f.logAlone(*p, f.settings.Policy.MaxAttempts) != nil
}

// Mends reports whether [Fixer.Schedule] does something about a check of missingbudget.
func (f *Fixer) Mends(s *model.Site, category string) bool {
	p := f.plan(s)
	return map[string]bool{"attempts": p.fewer, "total": p.timed, "deaf-wait": p.listen}[category]
}

// lowerCount is the schedule of a library of which nothing else is mended.
func (e editor) lowerCount(p plan) {
	if x := e.value(catalog.Attempts); p.fewer && x != nil {
		e.put(x, e.attempts())
	} else if x := e.value(catalog.Retries); p.fewer && x != nil {
		e.put(x, e.retries())
	}
}

// Log has the library's hook log each retry, and logs how the last attempt ends.
// The log must know which attempt is the last, so it comes with any new cap.
func (f *Fixer) Log(s *model.Site) *Fix {
	p := f.plan(s)
	if p.log {
		if fix := f.Schedule(s); fix != nil {
			return fix
		}
	}
	return f.logAlone(p, s.Bound.Attempts)
}

func (f *Fixer) logAlone(p plan, attempts int) *Fix {
	return f.write(p.Library, p.Node, "Log each decision", "", func(e editor) { e.log(p, attempts) })
}

// log logs a retry that makes so many attempts, which is 0 if that is no constant.
func (e editor) log(p plan, attempts int) {
	s, d := p.Site, dialects[e.use.Library]
	if d.notify == nil || s.Form != model.Library || len(s.Attempts) == 0 {
		return
	}
	stmt := e.step(e.node)
	if stmt == nil || e.call.Ellipsis.IsValid() || d.notifiesEarly && attempts == 0 && s.Bound.Limit == model.Capped {
		return
	}
	log := spell.Log{Name: e.name("logRetry"), Site: s, Context: e.in(stmt).Context(), Budget: strconv.FormatInt(s.Total().Milliseconds(), 10), NoDelay: d.notifiesEarly}
	retries := e.name("retries")
	hook := d.notify(e, func(params, delay string) string {
		body := retries + "++\n" + log.Call(spell.Retry, retries, delay, "err")
		if d.notifiesEarly && attempts > 0 {
			body = block("if "+retries+" < "+number(attempts-1), body)
		}
		return block("func("+params+")", body)
	})
	code, closing := log.Declare(e.Patch, stmt)+"\n"+retries+" := 0", ")"
	if outcome := e.logOutcome(s, log, retries, attempts); outcome != "" && !e.mustTell(p) {
		name := e.name("logOutcome")
		code, closing = code+"\n"+name+" := "+outcome, "))"
		e.Insert(e.call.Pos(), name+"(")
	}
	e.Lead(source.SecondLane, stmt, source.Format(code))
	// Other fixes insert before the bracket, and must stay ahead of the hook.
	if last := e.call.Args[len(e.call.Args)-1]; e.LineStart(last.End()) == e.LineStart(e.call.Rparen) {
		hook = ", " + hook
	} else {
		hook = source.Nest(hook) + ",\n"
	}
	e.Replace(source.Span(e.call.Rparen, e.call.End()), hook+closing)
}

// logOutcome spells a function that logs the last failure and passes on the
// results of the retry, or "" if nothing tells why it has ended.
func (e editor) logOutcome(s *model.Site, log spell.Log, retries string, attempts int) string {
	body := log.Call(spell.Escalate, retries+"+1", "0", "err")
	if e.stopsEarly(s) {
		if attempts == 0 {
			return ""
		}
		body = block("if "+retries+"+1 < "+number(attempts), log.Call(spell.Stop, retries+"+1", "0", "err")) + block(" else", body)
	}
	params, results, names := "err error", "error", "err"
	if list := paths.Results(e.Info, e.call); len(list) == 2 {
		t := e.Type(list[0])
		params, results, names = "result "+t+", "+params, "("+t+", error)", "result, err"
	}
	return block("func("+params+") "+results, block("if err != nil", body), "return "+names)
}

// stopsEarly reports whether the author can end the retry before its limits do.
func (e editor) stopsEarly(s *model.Site) bool {
	marker := e.member(dialects[e.use.Library].permanent)
	for _, file := range e.Pass.Files {
		for n := range ast.Preorder(file) {
			if id, ok := n.(*ast.Ident); ok && e.Info.Uses[id] == marker {
				return true
			}
		}
	}
	return e.use.Options[catalog.Predicate] != nil || s.Bound.Cancellable || e.in(e.node).Context() != ""
}

// A listener spells a hook with some parameters, among them err, which logs a delay.
type listener func(params, delay string) string

func (e editor) notifyBackoff(hook listener) string {
	fn := hook("err error, wait "+e.Ref("time.Duration"), "wait")
	if e.member("WithNotify") != nil {
		return e.fn("WithNotify", fn)
	}
	name := source.CalleeName(e.call)
	if !e.is(e.call, "Retry", "RetryWithData") {
		e.Abandon()
	}
	e.Replace(name, strings.Replace(name.Name, "Retry", "RetryNotify", 1))
	return fn
}

func (e editor) notifyAvast(hook listener) string {
	if !e.Info.TypeOf(e.call.Fun).(*types.Signature).Variadic() {
		e.Abandon()
	}
	return e.fn("OnRetry", hook("_ uint, err error", ""))
}
