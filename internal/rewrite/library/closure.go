package library

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
	"github.com/retryvet/retryvet/internal/settings"
)

// A closure is the function that a library runs for each attempt. Every return
// with which it asks for another attempt can be given a guard:
//
//	if isPermanent(resp.StatusCode) {
//		return backoff.Permanent(err)
//	}
//	notBefore = time.Now().Add(retryAfter(resp))
//	return err
//
// Few libraries can be told how long to wait, so the next attempt begins by
// waiting out what is left. By then the response is closed, and after the last
// attempt nothing waits.
type closure struct {
	editor
	plan
	op      *source.Func
	opName  ast.Expr // the argument that names op, if a literal must be put around that
	graph   *paths.Graph
	speller spell.Speller

	notBefore string // the variable that holds the server's time
}

// An exit is a return statement that leads to another attempt.
type exit struct {
	stmt    *ast.ReturnStmt
	returns []paths.Return
	// named is the expression in it that must be given a name first, or nil.
	named  ast.Expr
	err    string   // the failure; "" if there is only a status
	others []string // the results before the error
	// mixed reports that some paths that do not ask for another attempt leave by it too.
	mixed bool

	lines []string // what is put before it
}

func (x exit) place() paths.Place { return paths.Place{At: paths.Before, Node: x.stmt} }

// mendClosure has the closure of an attempt stop on permanent failures and obey
// Retry-After. It does both for all its attempts, so that their fixes are the same.
func (e editor) mendClosure(p plan, a *model.Attempt) {
	switch c, ok := e.open(p, a.Closure); {
	case !ok:
		e.Abandon()
	case c.opName != nil:
		c.guardNamed()
	default:
		c.guard(nil)
	}
}

func (e editor) open(p plan, node ast.Node) (*closure, bool) {
	if node == nil {
		return nil, false
	}
	home := source.Open(e.Pass, node)
	if home == nil {
		return nil, false
	}
	c := &closure{editor: e, plan: p, op: home.Func(node), speller: spell.New(e.Patch, e.model, e.settings)}
	region := paths.Region{Stmts: c.op.Body.List, ReturnRepeats: true}
	for _, a := range attemptsIn(p.Site, node) {
		if i := slices.Index(a.Path, a.Entry); i >= 0 {
			region.Attempts = append(region.Attempts, a.Path[i:])
		}
	}
	c.graph = paths.Walk(home, region)
	decl, declared := node.(*ast.FuncDecl)
	if declared && e.call != nil && e.use.Retry.Trigger == catalog.AnyError && c.op.Signature.Results().Len() <= 2 {
		c.opName = e.Naming(e.call, decl)
	}
	shared := !e.Holds(node) || declared && (ast.IsExported(c.op.Name) || e.Occurrences(c.op.Name) > 2)
	return c, c.graph != nil && (!shared || c.opName != nil) && c.op.ErrorResult() == c.op.Signature.Results().Len()-1
}

// guard puts guards before the exits. More, if not nil, spells further statements for each.
func (c *closure) guard(more func(*exit) []string) {
	exits := c.exits()
	for _, x := range exits {
		for _, a := range attemptsIn(c.Site, c.op.Node) {
			if guard := c.guardOf(x, a); guard != "" && x.lines == nil {
				x.lines = []string{guard}
			}
		}
		if more != nil {
			x.lines = append(x.lines, more(x)...)
		}
	}
	first := c.prepare(c.op.Body.Lbrace + 1)
	for _, x := range exits {
		if x.lines != nil {
			c.insert(x, &first)
		}
	}
	if first != "" {
		c.Begin(c.op.Body, first)
	}
}

// guardNamed puts a literal with a guard in the place of a function's name, and leaves that function to its other callers.
func (c *closure) guardNamed() {
	x := &exit{stmt: &ast.ReturnStmt{Return: c.opName.Pos(), Results: []ast.Expr{c.opName}}, err: c.FreshIn(c.opName, "err")}
	if c.op.Signature.Results().Len() > 1 {
		x.others = []string{c.FreshIn(c.opName, "result")}
	}
	x.returns = slices.DeleteFunc(c.graph.Returns(c.op.Signature), func(ret paths.Return) bool { return ret.Entry == nil || !c.repeats(ret) })
	for _, a := range attemptsIn(c.Site, c.op.Node) {
		if guard := c.questions(x, a); guard != "" && x.lines == nil {
			x.lines = []string{guard}
		}
	}
	if x.lines == nil {
		return
	}
	header, call := c.in(c.opName).Forward(c.opName)
	names := strings.Join(append(x.others, x.err), ", ")
	body := []string{c.prepare(c.opName.Pos()), names + " := " + call, x.lines[0], "return " + names}
	c.Replace(c.opName, block(header, slices.DeleteFunc(body, func(line string) bool { return line == "" })...))
}

// prepare makes the edits that the guards need outside the closure. It
// returns the statement, if any, with which an attempt must begin at pos.
func (c *closure) prepare(pos token.Pos) (first string) {
	if c.use.Retry.PredicateRules && c.use.Options[catalog.Predicate] != nil {
		c.respectMark()
	}
	if c.notBefore == "" {
		return ""
	}
	c.Before(c.start(), "var "+c.notBefore+" "+c.in(c.start()).Ref("time.Time")+" // as asked by Retry-After")
	e := c.at(pos)
	return c.sleep(e, e.Call("time.Until", c.notBefore))
}

// start returns the statement before which the attempts of one retry can share a variable.
func (c *closure) start() ast.Stmt {
	stmt := c.Stmt(cmp.Or[ast.Node](c.opName, c.op.Node))
	if stmt == nil || c.JumpsOver(stmt) {
		c.Abandon()
		return c.op.Body
	}
	return stmt
}

// exits returns the returns that repeat a failure, in source order.
func (c *closure) exits() (exits []*exit) {
	for _, ret := range c.graph.Returns(c.op.Signature) {
		if ret.Entry == nil || !ret.Failed && ret.Outcome.Status < 400 && !ret.Outcome.Err || !c.repeats(ret) {
			continue
		}
		i := slices.IndexFunc(exits, func(x *exit) bool { return x.stmt == ret.Stmt })
		if i < 0 {
			i, exits = len(exits), append(exits, &exit{stmt: ret.Stmt})
		}
		exits[i].returns = append(exits[i].returns, ret)
	}
	slices.SortFunc(exits, func(a, b *exit) int { return int(a.stmt.Pos() - b.stmt.Pos()) })
	for _, x := range exits {
		c.describe(x)
		x.mixed = slices.ContainsFunc(c.graph.Returns(c.op.Signature), func(ret paths.Return) bool {
			fails := c.use.Retry.Trigger == catalog.AnyError && ret.Values[len(ret.Values)-1].NonNil()
			return ret.Stmt == x.stmt && ret.Entry != nil && !fails && !slices.ContainsFunc(x.returns, func(r paths.Return) bool { return r.Step == ret.Step })
		})
	}
	return exits
}

// repeats reports whether the library takes a return as a call for another attempt.
func (c *closure) repeats(ret paths.Return) bool {
	err := ret.Values[len(ret.Values)-1]
	var last ast.Expr
	if n := len(ret.Stmt.Results); n > 0 {
		last = ret.Stmt.Results[n-1]
	}
	switch c.use.Retry.Trigger {
	case catalog.NotDone:
		return err.Kind == paths.Nil && (ret.Values[0].Kind != paths.Bool || ret.Values[0].N == 0)
	case catalog.MarkedError:
		return last != nil && c.is(last, "RetryableError")
	}
	mark, ok := last.(*ast.CallExpr)
	return err.Kind != paths.Nil && !(ok && slices.Contains(c.use.Paths, c.CalleePackage(mark)) && c.is(mark, dialects[c.use.Library].permanent))
}

// describe works out how an exit names its failure and its other results.
func (c *closure) describe(x *exit) {
	results, list := c.op.Signature.Results(), x.stmt.Results
	switch n := results.Len(); {
	case c.use.Retry.Trigger == catalog.NotDone:
		x.others = []string{"false"}
		if entry := x.returns[0].Entry; source.Within(entry, x.stmt) {
			x.named = entry
		} else if v := c.graph.Holder(x.place(), c.failedAt(x), holdsError); v != nil {
			x.err = v.Name()
		}
	case len(list) == 0:
		for v := range results.Variables() {
			x.others = append(x.others, v.Name())
		}
		x.others, x.err = x.others[:n-1], x.others[n-1]
	case len(list) < n:
		x.others, x.named = []string{c.Fresh(x.stmt, "result")}, list[0]
	default:
		for i, result := range list[:n-1] {
			if c.hasCall(result) {
				x.others = append(x.others, c.in(x.stmt).Zero(results.At(i).Type()))
			} else {
				x.others = append(x.others, c.Text(result))
			}
		}
		x.named = list[n-1]
		if call, ok := x.named.(*ast.CallExpr); ok && c.is(call, "RetryableError") {
			x.named = call.Args[0]
		}
		if isName(x.named) {
			x.err, x.named = c.Text(x.named), nil
		}
	}
	if x.named != nil {
		x.err = c.errName(x)
	}
}

func holdsError(v *types.Var, step *paths.Step) bool {
	return paths.IsError(v.Type()) && step.Of(v).NonNil()
}

func (c *closure) failedAt(x *exit) []*paths.Step {
	return paths.Only(c.graph.At(x.place()), func(s *paths.Step) bool { return s.Failed })
}

func (e editor) hasCall(x ast.Expr) bool {
	for call := range source.All[*ast.CallExpr](x) {
		if !e.Info.Types[call.Fun].IsType() {
			return true
		}
	}
	return false
}

// errName returns the name for the failure of an exit: err, unless the statement needs that for something else.
func (c *closure) errName(x *exit) string {
	old := c.Lookup(x.stmt.Pos(), "err")
	outside := slices.ContainsFunc(c.Uses(x.stmt, old), func(id *ast.Ident) bool { return !source.Within(id, x.named) })
	// The guard may have to ask the old error, if the new one only quotes it.
	v, _ := old.(*types.Var)
	hides := slices.ContainsFunc(x.returns, func(ret paths.Return) bool {
		return ret.Of(v).Kind == paths.Cause && c.graph.Eval(x.named, ret.State).Kind == paths.Other
	})
	if outside || hides || c.declaredBeside(old, x.stmt) && !source.Is(old.Type(), "error") {
		return c.Fresh(x.stmt, "failure")
	}
	return "err"
}

func (c *closure) declaredBeside(obj types.Object, stmt ast.Stmt) bool {
	return obj != nil && obj.Parent() == c.Pass.Pkg.Scope().Innermost(stmt.Pos())
}

// insert puts statements before an exit. What must be named is left in place, for other fixes to edit.
// It also puts in, and clears, the first statement of the closure, if all that is one line.
func (c *closure) insert(x *exit, first *string) {
	code := strings.Join(x.lines, "\n")
	if x.named == nil {
		c.Before(x.stmt, code)
		return
	}
	names, assign := x.err, " := "
	if source.IsTuple(c.Info.TypeOf(x.named)) {
		names = x.others[0] + ", " + x.err
	} else if c.declaredBeside(c.Lookup(x.stmt.Pos(), x.err), x.stmt) {
		assign = " = "
	}
	head, tail := source.Span(x.stmt.Pos(), x.named.Pos()), source.Span(x.named.End(), x.stmt.End())
	if slices.ContainsFunc(x.stmt.Results, func(r ast.Expr) bool { return r.End() < x.named.Pos() && c.hasCall(r) }) && source.Within(x.returns[0].Entry, x.stmt) {
		c.Abandon() // it would run after the attempt instead of before
	}
	rest := code + "\n" + c.Text(head) + names + c.Text(tail)
	if body, ok := c.Parent(x.stmt).(*ast.BlockStmt); ok && c.LineStart(body.Lbrace) == c.LineStart(x.stmt.Pos()) && len(body.List) == 1 {
		c.Replace(source.Span(body.Lbrace, x.named.Pos()), "{\n"+source.Nest(strings.TrimPrefix(*first+"\n", "\n")+names+assign))
		*first = ""
		c.Replace(source.Span(x.named.End(), body.End()), "\n"+source.Nest(rest)+"\n}")
		return
	}
	c.Replace(head, names+assign)
	c.Replace(tail, "\n"+rest)
}

// ask spells a question about the failures of an attempt that leave by an exit.
func (c *closure) ask(q spell.Question, x *exit, a *model.Attempt) (answer spell.Answer, concerned, ok bool) {
	concerns := c.speller.Concerns(q, c.graph, a)
	var origins []ast.Expr
	for _, ret := range x.returns {
		if concerns(ret.Step) {
			err := ret.Values[len(ret.Values)-1]
			if x.named != nil && !source.IsTuple(c.Info.TypeOf(x.named)) {
				err = c.graph.Eval(x.named, ret.State)
			}
			origins = append(origins, c.graph.Origins(err)...)
		}
	}
	if len(origins) == 0 {
		return answer, false, false
	}
	name := c.Fresh(x.stmt, "rejected")
	if c.opName != nil || source.Within(a.Entry, x.stmt) {
		answer, ok = c.speller.AskError(q, x.err, origins, a, c.At(x.stmt.Pos()), name)
	} else {
		answer, ok = c.speller.Ask(q, c.graph, x.place(), a, name)
	}
	return answer, true, ok
}

// guardOf spells the guard that an exit needs for one attempt, or "".
func (c *closure) guardOf(x *exit, a *model.Attempt) string {
	guard := c.questions(x, a)
	switch {
	case guard == "" || !x.mixed || a.Protocol == catalog.GRPC || strings.HasPrefix(guard, "var "): // these ask the error itself
		return guard
	case c.use.Retry.Trigger != catalog.NotDone || x.named != nil:
		return block("if "+x.err+" != nil", guard)
	case len(x.stmt.Results) == 0 || c.hasCall(x.stmt.Results[0]):
		c.Abandon()
		return ""
	}
	done := x.stmt.Results[0]
	if c.Info.Types[done].Value != nil { // all that leave here ask for another attempt
		return guard
	}
	if test, ok := done.(*ast.BinaryExpr); ok && test.Op == token.EQL {
		return block("if "+c.Text(test.X)+" != "+c.Text(test.Y), guard)
	}
	return block("if !("+c.Text(done)+")", guard)
}

// questions spells what an exit asks about the failures of one attempt, and does with the answers.
func (c *closure) questions(x *exit, a *model.Attempt) string {
	var stop, wait spell.Answer
	futile := !c.RetriedPermanent(a, c.settings.RetryableStatuses).Empty() && c.wants(c.Site, "nontransient/status") && c.settings.Fixes != settings.SafeFixes
	if futile {
		answer, concerned, ok := c.ask(spell.IsPermanent, x, a)
		if stop = answer; concerned && (!ok || !c.canGiveUp()) {
			c.Abandon()
		}
	}
	if c.IgnoresRetryAfter(a) || futile && a.RetryAfter == model.Unknown && a.Repeats.Meets(outcome.Of(429)) && len(a.Inner) == 0 {
		answer, concerned, ok := c.ask(spell.HowLong, x, a)
		if ok {
			wait = answer
		} else if concerned && !futile {
			c.Abandon()
		}
	}
	if wait.Value == "" {
		return c.when(stop, stop.Cond(), c.giveUp(x, a))
	}
	if stop.Value != "" && (stop.Declare != wait.Declare || wait.If != "" && stop.If != wait.If) {
		if stop.Declare != "" && wait.Declare != "" {
			c.Abandon()
		}
		return c.when(stop, stop.Cond(), c.giveUp(x, a)) + "\n" + c.when(wait, wait.If, c.obey(x, a, "", wait.Value))
	}
	cond := stop.Value
	if wait.If == "" {
		cond = stop.Cond()
	}
	return c.when(wait, wait.If, c.obey(x, a, cond, wait.Value))
}

// when spells code that runs under a condition, after what an answer declares.
func (c *closure) when(answer spell.Answer, cond, code string) string {
	if answer.Value == "" {
		return ""
	}
	if cond != "" {
		code = block("if "+cond, code)
	}
	return strings.TrimPrefix(answer.Declare+"\n"+code, "\n")
}

func (c *closure) canGiveUp() bool {
	return c.use.Retry.Trigger != catalog.AnyError || dialects[c.use.Library].permanent != ""
}

// giveUp spells the return that ends the retry.
func (c *closure) giveUp(x *exit, a *model.Attempt) string {
	err := x.err
	if err == "" {
		err = c.statusError(x, a)
	}
	if name := dialects[c.use.Library].permanent; name != "" {
		err = c.in(x.stmt).fn(name, err)
	}
	return "return " + strings.Join(append(slices.Clone(x.others), err), ", ")
}

// statusError spells an error for an exit that has only a response.
func (c *closure) statusError(x *exit, a *model.Attempt) string {
	at := c.At(x.stmt.Pos())
	resp := c.graph.Holder(x.place(), c.failedAt(x), func(v *types.Var, step *paths.Step) bool { return step.Of(v).Kind == paths.Response })
	if resp != nil && source.Is(resp.Type(), "*net/http.Response") {
		return at.Error(source.Failure{Format: "unexpected status %s", Args: []string{resp.Name() + ".Status"}})
	}
	return at.Error(source.Failure{Format: a.Name + " failed"})
}

// obey spells the statements that pass on the server's wait. They give up if it is longer than the budget, or if stop holds.
func (c *closure) obey(x *exit, a *model.Attempt, stop, wait string) string {
	e := c.in(x.stmt)
	asked, limit := c.Fresh(x.stmt, "asked", "serverWait"), e.Duration(c.longestWait())
	lines := []string{asked + " := " + wait}
	if c.canGiveUp() {
		lines = append(lines, block("if "+strings.TrimPrefix(stop+" || ", " || ")+asked+" > "+compact(limit), c.giveUp(x, a)))
	} else {
		lines = append(lines, block("if "+asked+" > "+compact(limit), asked+" = "+limit))
	}
	if carrier := e.serverDelay(asked, x.err); carrier != "" {
		return strings.Join(append(lines, block("if "+asked+" > 0", "return "+strings.Join(append(slices.Clone(x.others), carrier), ", "))), "\n")
	}
	c.notBefore = c.name("notBefore")
	return strings.Join(append(lines, c.notBefore+" = "+e.Call("time.Now")+".Add("+asked+")"), "\n")
}

// longestWait returns the author's time budget, or else the policy's.
func (c *closure) longestWait() time.Duration {
	if c.Bound.Total > 0 && (c.isWritten(catalog.Budget) || c.use.Policy.Budget.Off()) {
		return c.Bound.Total
	}
	return c.settings.Policy.TotalBudget
}

// serverDelay spells an error that tells the library how long to wait, or "" if it has none.
func (e editor) serverDelay(wait, err string) string {
	switch e.use.Library {
	case catalog.CenkaltiV5, catalog.CenkaltiV6:
		return e.Call("fmt.Errorf", `"%w: %w"`, err, "&"+e.ref("RetryAfterError")+"{Duration: "+wait+"}")
	case catalog.CenkaltiV7:
		return e.fn("RetryAfter", wait, err)
	}
	return ""
}

// sleep spells a wait in the closure, which ends with the context that its attempts use.
func (c *closure) sleep(e editor, duration string) string {
	ctx := e.Context()
	name, _, _ := strings.Cut(ctx, ".")
	obj := e.Lookup(e.pos, name)
	if ctx == "" || !source.Within(source.Span(obj.Pos(), obj.Pos()), c.op.Node) && len(c.Uses(c.op.Body, obj)) == 0 && len(c.Uses(c.node, obj)) == 0 {
		return e.Call("time.Sleep", duration)
	}
	var results []string
	for v := range c.op.Signature.Results().Variables() {
		results = append(results, e.Zero(v.Type()))
	}
	results[len(results)-1] = ctx + ".Err()"
	if name := dialects[c.use.Library].permanent; name != "" {
		results[len(results)-1] = e.fn(name, ctx+".Err()")
	}
	return e.waitFor(duration, ctx, "return "+strings.Join(results, ", "))
}

// waitFor spells a wait that the end of a context turns into a failure.
func (e editor) waitFor(duration, ctx, fail string) string {
	return "select {\ncase <-" + ctx + ".Done():\n" + source.Nest(fail) + "\ncase <-" + e.Call("time.After", duration) + ":\n}"
}
