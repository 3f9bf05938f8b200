package library

import (
	"go/ast"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

func init() {
	speak(dialect{
		client: true, makers: []string{"NewClient", "Client"}, schedule: editor.scheduleRetryable, stop: editor.stopRetryable,
		off:     func(e editor) { e.setFields([]change{{catalog.Retries, "RetryMax", "0"}}) },
		timeout: editor.limitRetryable, key: editor.keyRetryable,
	}, catalog.RetryableHTTP)
}

var backoffParams = []string{"first", "longest", "attempt", "resp"}

func (e editor) scheduleRetryable(p plan) {
	var changes []change
	if p.cap {
		changes = append(changes, change{catalog.Retries, "RetryMax", e.retries()})
	}
	old := e.knob(catalog.DelayFunc)
	switch {
	case p.delay && e.mustKeepDelayFunc(p):
		e.addJitter(p, 2)
	case p.delay || p.ceiling:
		if e.use.Policy.Base.Off() || e.hasOwnDelayFunc() && p.Delay.First > 0 && float64(p.Delay.First) != e.use.Policy.Base.Number {
			changes = append(changes, change{catalog.Base, "RetryWaitMin", e.Duration(e.first(p))})
		}
		if !e.keepsCeiling(p) {
			changes = append(changes, change{catalog.Ceiling, "RetryWaitMax", e.ceiling(p)})
		}
		if old != nil && old != e.use.Made && e.expendable(old) {
			e.Replace(old, e.in(old).jitteredBackoff())
		} else {
			changes = append(changes, change{catalog.DelayFunc, "Backoff", e.jitteredBackoff()})
		}
		p.retryAfter = false
	}
	switch {
	case !p.retryAfter:
	case old != nil && e.is(old, "LinearJitterBackoff") && e.member("RateLimitLinearJitterBackoff") != nil:
		e.Replace(old, e.in(old).ref("RateLimitLinearJitterBackoff"))
	default:
		e.prelude(old, backoffParams, func(e editor, param func(int) string) string { return e.returnAsked(param(3)) })
	}
	e.setFields(changes)
}

// jitteredBackoff spells a delay that both grows and varies, which none of the library's does.
func (e editor) jitteredBackoff() string {
	before, after := e.jittered()
	header := "func(first, longest " + e.Ref("time.Duration") + ", attempt int, resp *" + e.Ref("net/http.Response") + ") " + e.Ref("time.Duration")
	return block(header, e.returnAsked("resp"), "return "+before+e.fn("DefaultBackoff", "first", "longest", "attempt", "nil")+after)
}

// returnAsked spells the statement with which a delay function obeys Retry-After, within the budget.
func (e editor) returnAsked(resp string) string {
	limit := e.Duration(e.settings.Policy.TotalBudget)
	body := "return " + method("min", "asked", limit)
	if !e.HasBuiltin("min") {
		body = block("if asked > "+compact(limit), "return "+limit) + "\nreturn asked"
	}
	return block("if asked := "+spell.New(e.Patch, e.model, e.settings).RetryAfter(resp)+"; asked > 0", body)
}

// stopRetryable has CheckRetry give up with an error, as the client did after its last attempt.
func (e editor) stopRetryable(s *model.Site, a *model.Attempt) {
	e.prelude(e.knob(catalog.Predicate), []string{"ctx", "resp", "err"}, func(e editor, param func(int) string) string {
		resp := param(1)
		err := e.Error(source.Failure{Format: "unexpected HTTP status %s", Args: []string{resp + ".Status"}})
		return block("if "+resp+" != nil && "+e.isFutile(resp+".StatusCode", s, a), "return false, "+err)
	})
}

// isFutile spells the condition that a status is one to stop on, and was repeated.
func (e editor) isFutile(status string, s *model.Site, a *model.Attempt) string {
	speller := spell.New(e.Patch, e.model, e.settings)
	futile := s.RetriedPermanent(a, e.settings.RetryableStatuses)
	if speller.Stops(a).Intersect(futileStatuses).Without(futile).Empty() {
		return speller.Permanent(status, a)
	}
	var tests []string
	for n := range futile.Numbers() {
		tests = append(tests, status+" == "+strconv.Itoa(n))
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return "(" + strings.Join(tests, " || ") + ")"
}

// limitRetryable sets the timeout of the inner client, which covers one attempt.
func (e editor) limitRetryable(c *model.Call) {
	timeout := e.Duration(e.settings.Policy.AttemptTimeout)
	if call := c.Innermost(); c.Direct && e.Holds(call) && e.is(call, "Get", "Head", "Post", "PostForm") && e.Info.Selections[selector(call)] == nil {
		e.node = call
		name := e.Fresh(call, "client", "retryClient") + e.rank(c)
		e.Lead(source.SecondLane, e.mustStep(call), name+" := "+e.fn("NewClient")+"\n"+name+".HTTPClient.Timeout = "+timeout)
		e.Replace(receiver(call), name)
		return
	}
	if !e.canLimitClient(c) || !e.is(c.Client, "NewClient", "Client") {
		return
	}
	e = e.in(c.Client)
	if lit := literal(c.Client); lit != nil {
		e.addFields(lit, "HTTPClient: &"+e.Ref("net/http.Client")+"{Timeout: "+timeout+"}")
	} else if holder, stmt := e.holder(c.Client); holder != "" {
		for later := range source.All[*ast.AssignStmt](e.Parent(stmt)) {
			if later.Pos() > stmt.Pos() && e.Text(later.Lhs[0]) == holder+".HTTPClient" {
				e.limitReplacement(later.Rhs[0], timeout)
				return
			}
		}
		e.Trail(stmt, holder+".HTTPClient.Timeout = "+timeout)
	} else {
		e.wrap(c.Client, "func() *"+e.ref("Client")+" {\n\tclient := ", "\n\tclient.HTTPClient.Timeout = "+timeout+"\n\treturn client\n}()")
	}
}

// limitReplacement limits an inner client of the author's, unless others may share it.
func (e editor) limitReplacement(client ast.Expr, timeout string) {
	if lit := literal(client); lit != nil {
		e.addFields(lit, "Timeout: "+timeout)
	}
}

// keyRetryable builds the request that Post would, so that it can be given a key.
func (e editor) keyRetryable(s *model.Site, a *model.Attempt) {
	call := e.call
	if !e.is(call, "Post", "PostForm") || s.Form != model.Client {
		return // the request is the author's own, and is mended like any other
	}
	stmt, req := e.mustStep(call), e.Fresh(call, "req", "postReq")+e.rank(a.Call)
	e = e.in(stmt)
	contentType, body := `"application/x-www-form-urlencoded"`, e.Call("strings.NewReader", e.Text(call.Args[1])+".Encode()")
	if e.is(call, "Post") {
		contentType, body = e.Text(call.Args[1]), e.Block(call.Args[2])
	}
	if !e.Movable(call, stmt.Pos()) || len(e.Comments(call)) > 0 {
		e.Abandon()
	}
	err := e.errBefore(stmt, "reqErr")
	e.Lead(source.LastLane, stmt, strings.Join([]string{
		req + ", " + err + " := " + e.fn("NewRequest", e.Ref("net/http.MethodPost"), e.Text(call.Args[0]), body),
		block("if "+err+" != nil", e.Fail(e.Func(stmt), source.Because(err))),
		req + `.Header.Set("Content-Type", ` + contentType + ")",
		req + `.Header.Set("Idempotency-Key", ` + e.newKey() + ")",
	}, "\n"))
	if e.Info.Selections[selector(call)] == nil { // the package has no Do, and its client no timeout
		e.limitRetryable(a.Call)
	}
	e.Replace(source.Span(source.CalleeName(call).Pos(), call.End()), method("Do", req))
}

func selector(call *ast.CallExpr) *ast.SelectorExpr {
	sel, _ := call.Fun.(*ast.SelectorExpr)
	return sel
}
