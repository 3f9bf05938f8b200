package library

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

func init() {
	speak(dialect{
		client: true, schedule: editor.scheduleResty, stop: editor.stopResty, off: editor.offResty,
		timeout: editor.limitResty, key: editor.keyResty, body: editor.bodyResty,
	}, catalog.RestyV2, catalog.RestyV3)
}

func (e editor) scheduleResty(p plan) {
	var changes []change
	if p.cap {
		changes = append(changes, change{catalog.Retries, "SetRetryCount", e.retries()})
	}
	if p.delay && e.use.Policy.Base.Off() {
		changes = append(changes, change{catalog.Base, "SetRetryWaitTime", e.base(p)})
	}
	if strategy := e.optionOf(catalog.DelayFunc); p.delay && strategy != nil && e.expendable(strategy.Args[0]) {
		e.Replace(strategy.Args[0], "nil") // the default grows, with jitter
	}
	// The ceiling of the waits also cuts short what the server asks for.
	budget, ceiling := e.settings.Policy.TotalBudget, e.use.Policy.Ceiling
	if p.retryAfter && ceiling.State == catalog.Constant && ceiling.Number < float64(budget) {
		changes = append(changes, change{catalog.Ceiling, "SetRetryMaxWaitTime", e.Duration(budget)})
	} else if p.ceiling || p.delay && !e.keepsCeiling(p) {
		changes = append(changes, change{catalog.Ceiling, "SetRetryMaxWaitTime", e.ceiling(p)})
	}
	var calls []string
	for _, c := range e.apply(changes) {
		calls = append(calls, method(c.name, c.value))
	}
	if own := e.knob(catalog.RetryAfter); p.retryAfter && own != nil {
		e.prelude(own, []string{"client", "resp"}, func(e editor, param func(int) string) string {
			return block("if asked := "+e.askedOf(param(1))+"; asked > 0", "return asked, nil")
		})
	} else if p.retryAfter {
		header := "func(_ *" + e.ref("Client") + ", resp *" + e.ref("Response") + ") (" + e.Ref("time.Duration") + ", error)"
		asked := e.askedOf("resp")
		body := []string{block("if asked := "+asked+"; asked > 0", "return asked, nil"), "return 0, nil // back off as usual"}
		calls = append(calls, method("SetRetryAfter", block(header, body...)))
	}
	e.configure(calls...)
}

func (e editor) askedOf(resp string) string {
	return spell.New(e.Patch, e.model, e.settings).RetryAfter(resp + ".RawResponse")
}

// configure calls more setters where the count of retries is set.
func (e editor) configure(calls ...string) {
	count := e.knob(catalog.Retries)
	if len(calls) == 0 || count == nil {
		e.chain(nil, calls...)
		return
	}
	switch parent := e.Parent(count).(type) {
	case *ast.AssignStmt:
		if field, ok := parent.Lhs[0].(*ast.SelectorExpr); ok {
			e.After(parent, e.Text(field.X)+"."+strings.Join(calls, "."))
		}
	case *ast.CallExpr:
		if stmt, alone := e.Parent(parent).(*ast.ExprStmt); alone && isName(receiver(parent)) {
			client := e.Text(receiver(parent)) + "."
			e.After(stmt, client+strings.Join(calls, "\n"+client))
		} else {
			e.chain(parent, calls...)
		}
	}
}

func (e editor) offResty() {
	if len(e.apply([]change{{catalog.Retries, "SetRetryCount", "0"}})) > 0 {
		e.Abandon()
	}
}

// stopResty has each condition refuse the permanent statuses. The caller then gets the response, as it did after the last attempt.
func (e editor) stopResty(s *model.Site, a *model.Attempt) {
	permanent := func(e editor, resp string) string { return e.isFutile(resp+".StatusCode()", s, a) }
	if call, ok := e.knob("AnyErrorStatus").(*ast.CallExpr); ok {
		header := "func(resp *" + e.in(call).ref("Response") + ", _ error) bool"
		cond := permanent(e, "resp")
		if strings.Contains(cond, " ") {
			cond = "(" + cond + ")"
		}
		e.Replace(source.CalleeName(call), "AddRetryCondition")
		e.Insert(call.Rparen, block(header, "return resp != nil && resp.IsError() && !"+cond))
	}
	for _, x := range e.conditions() {
		e.prelude(x, []string{"resp", "err"}, func(e editor, param func(int) string) string {
			return block("if "+param(0)+" != nil && "+permanent(e, param(0)), "return false")
		})
	}
}

// conditions returns the conditions that are added beside the last, less those that only look at the error.
func (e editor) conditions() (conditions []ast.Expr) {
	last := e.knob(catalog.Predicate)
	if last == nil {
		return nil
	}
	_, decl := e.declaration(last)
	for n := range ast.Preorder(decl) {
		call, ok := n.(*ast.CallExpr)
		if !ok || !e.is(call, "AddRetryCondition", "AddRetryConditions", "SetRetryConditions") || call.Ellipsis.IsValid() {
			continue
		}
		conditions = append(conditions, slices.DeleteFunc(slices.Clone(call.Args), func(x ast.Expr) bool {
			fn := e.body(x)
			return e.symbol(x) != "" || fn != nil && len(e.Uses(fn.Body, fn.Signature.Params().At(0))) == 0
		})...)
	}
	return conditions
}

// limitResty sets the timeout of the client, which covers one attempt, or else that of the request.
func (e editor) limitResty(c *model.Call) {
	timeout, send := e.Duration(e.settings.Policy.AttemptTimeout), c.Innermost()
	switch {
	case e.canLimitClient(c) && e.is(c.Client, "New", "NewWithClient"):
		e.in(c.Client).chain(c.Client, method("SetTimeout", timeout))
	case !c.Direct || !e.Holds(send):
	case e.use.Library == catalog.RestyV3:
		e.chain(receiver(send), method("SetTimeout", timeout))
	case c.Context == model.NoContext:
		// v2 has read the body by the time that it returns.
		stmt := e.mustStep(send)
		ctx, cancel := e.Fresh(send, "ctx", "callCtx")+e.rank(c), e.Fresh(send, "cancel", "cancelCall")+e.rank(c)
		code := ctx + ", " + cancel + " := " + e.Call("context.WithTimeout", e.Call("context.Background"), compact(timeout))
		if _, assigns := stmt.(*ast.AssignStmt); assigns && e.inLoop(stmt, nil) {
			e.Trail(stmt, cancel+"()")
		} else {
			code += "\ndefer " + cancel + "()"
		}
		e.Lead(source.SecondLane, stmt, code)
		e.chain(receiver(send), method("SetContext", ctx))
	}
}

// keyResty sets a key on the request. It is made there if only resty repeats the request, and else before the retry.
func (e editor) keyResty(s *model.Site, a *model.Attempt) {
	key := e.newKey()
	var outermost ast.Node
	for _, other := range e.model.Sites() {
		repeats := slices.ContainsFunc(other.Attempts, func(b *model.Attempt) bool { return b.Innermost() == a.Innermost() })
		if repeats && other.Form != model.Client && (outermost == nil || source.Within(outermost, other.Node)) {
			outermost = other.Node
			if i := slices.IndexFunc(other.Attempts, func(b *model.Attempt) bool { return b.Closure != nil }); i >= 0 {
				outermost = other.Attempts[i].Closure
			}
		}
	}
	if outermost != nil {
		if !source.Within(e.call, outermost) || e.Stmt(outermost) == nil || e.JumpsOver(e.Stmt(outermost)) {
			e.Abandon()
			return
		}
		name := e.Fresh(e.call, "key", "idempotencyKey") + e.rank(a.Call)
		e.Lead(source.LastLane, e.Stmt(outermost), name+" := "+key)
		key = name
	}
	e.chain(receiver(e.call), method("SetHeader", `"Idempotency-Key"`, key))
}

// bodyResty gives resty the bytes themselves, which it can send again.
func (e editor) bodyResty(a *model.Attempt) {
	var body ast.Expr
	for call := range source.All[*ast.CallExpr](e.Func(e.call).Body) {
		if e.is(call, "SetBody") && call.End() <= e.call.End() {
			body = call.Args[0]
		}
	}
	if body == nil {
		return
	}
	e = e.in(body)
	made, _ := body.(*ast.CallExpr)
	switch t := e.Info.TypeOf(body); {
	case slices.Contains([]string{"bytes.NewReader", "bytes.NewBuffer", "bytes.NewBufferString", "strings.NewReader"}, e.Callee(body)):
		e.Delete(source.Span(made.Pos(), made.Args[0].Pos()))
		e.Delete(source.Span(made.Args[0].End(), made.End()))
	case source.Is(t, "*bytes.Buffer") && isName(body):
		e.Insert(body.End(), ".Bytes()")
	case source.Is(t, "*bytes.Buffer") && literal(body) == nil && made == nil:
		e.Replace(body, e.Text(body.(*ast.UnaryExpr).X)+".Bytes()")
	default:
		stmt := e.mustStep(body)
		for _, s := range e.model.Sites() { // a loop of the author's own would read it again, too
			if s.Form != model.Client && source.Within(body, s.Node) && e.Stmt(s.Node) != nil && s.Node.Pos() < stmt.Pos() {
				stmt = e.Stmt(s.Node)
			}
		}
		if !e.Movable(body, stmt.Pos()) {
			e.Abandon()
		}
		payload, err := e.Fresh(body, "payload", "bodyBytes")+e.rank(a.Call), e.errBefore(stmt, "readErr")
		e = e.in(stmt)
		e.Lead(source.FirstLane, stmt, payload+", "+err+" := "+e.Call("io.ReadAll", e.Block(body))+"\n"+
			block("if "+err+" != nil", e.Fail(e.Func(stmt), source.Because(err))))
		e.Replace(body, payload)
	}
}
