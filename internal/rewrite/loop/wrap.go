package loop

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// A wrapper turns the body of a loop into the closure of a retry function. The body keeps its lines.
type wrapper struct {
	*retry
	target settings.Target
	// result is the variable that takes a success's value out of the closure, if there is one.
	result          string
	breaks, returns bool // how a success leaves the loop
}

// Wrap returns the fix that has a retry function do the repeating in place of the loop.
func (f Fixer) Wrap(job Job, target settings.Target) (*change.Fix, *reason.Reason) {
	r, why := f.open(job)
	if why != nil {
		return nil, why
	}
	w := &wrapper{retry: r, target: target}
	if obstacle := w.obstacle(); obstacle != "" {
		return nil, tangled(job.Site.Node, obstacle)
	}
	w.editBody()
	w.editEnds()
	r.DropUnused(r.fn)
	fix := &change.Fix{Title: "Retry with " + source.ImportName(target.Package()) + strings.TrimPrefix(target.Func, target.Package())}
	fix.Ask("its limit and its waits suit this call")
	return r.finish(fix)
}

// obstacle says why the loop cannot become a closure, or returns "".
func (w *wrapper) obstacle() string {
	results := w.fn.Signature.Results()
	header, _ := w.loop.(*ast.ForStmt)
	switch {
	case w.loop == nil || w.Stmt(w.loop) != w.loop || w.attemptIn(w.body) == nil || w.judgesInHeader():
		return "the retry is not a plain loop"
	case !w.countedInHeader() && (header == nil || header.Cond != nil):
		return "its condition does more than count"
	case w.awaits():
		return "the helper would give up too soon for a wait for something to start"
	case w.polls() || len(w.jumpTurns()) == 0:
		return "the loop also repeats after a success"
	case w.fn.ErrorResult() != results.Len()-1 || results.Len() == 0 || results.Len() > 2:
		return "its function does not return an error and at most one value"
	case w.target.Func == w.Pass.Pkg.Path()+"."+w.fn.Name:
		return "it is the helper itself"
	}
	defers := false
	for _, stmt := range w.stmts {
		switch stmt := stmt.(type) {
		case *ast.DeferStmt:
			defers = true
		case *ast.BranchStmt:
			if stmt.Label != nil {
				return "it jumps to a label"
			}
			w.breaks = w.breaks || w.jumps(stmt, token.BREAK) && !w.inCapTest(stmt)
		case *ast.ReturnStmt:
			if len(stmt.Results) != results.Len() {
				return "it returns results that it does not list"
			}
			w.returns = w.returns || !w.isFailure(stmt) && !w.inWait(stmt) && !w.inCapTest(stmt)
		}
	}
	if w.breaks && (defers || w.returns) {
		return "it leaves both by break and by return, or defers a call"
	}
	return ""
}

func (w *wrapper) inCapTest(n ast.Node) bool {
	return slices.ContainsFunc(w.capTests(), func(test capTest) bool { return source.Within(n, test.Body) })
}

// isFailure reports whether a statement certainly returns an error.
func (w *wrapper) isFailure(ret *ast.ReturnStmt) bool {
	err := ret.Results[len(ret.Results)-1]
	if w.MakesError(err) || w.IsSentinel(err) || w.Callee(err) == "(context.Context).Err" {
		return true
	}
	v := w.Var(err)
	if test, ok := w.Parent(w.Parent(ret)).(*ast.IfStmt); ok && v != nil && w.Parent(ret) == test.Body && w.nonNil(test.Cond) == v {
		return true
	}
	states := w.Site.StatesBefore(ret)
	return len(states) > 0 && !slices.ContainsFunc(states, func(s model.State) bool { return !slices.Contains(s.Errors, v) })
}

func (w *wrapper) final(pos token.Pos, err string) string {
	if w.target.Permanent == "" {
		w.Refuse(tangled(w.loop, "the helper cannot be told that a failure is final"))
		return ""
	}
	return "return " + w.At(pos).Call(w.target.Permanent, err)
}

func (w *wrapper) editBody() {
	for _, test := range w.capTests() {
		if test.goesOn || test.Else != nil || test.Init != nil || w.Stmt(test.IfStmt) != test.IfStmt || len(operands(test.Cond, token.LOR)) > 1 {
			w.Refuse(tangled(test, "its test of the count does more than give up"))
		}
		w.Delete(w.Whole(test.IfStmt))
	}
	for _, wait := range w.waits {
		w.dropWait(wait)
	}
	for _, stmt := range w.stmts {
		switch ret, _ := stmt.(*ast.ReturnStmt); {
		case w.Removes(stmt):
		case w.schedules(stmt) && callOf(stmt) == nil && !slices.ContainsFunc(w.Variables(stmt), w.logged):
			w.Delete(stmt)
		case w.jumps(stmt, token.BREAK) && (w.succeedsAt(stmt) || w.judgedAfter() == nil):
			w.Replace(stmt, "return nil")
		case w.jumps(stmt, token.BREAK):
			w.Refuse(tangled(stmt, "a failure leaves it by break"))
		case ret != nil:
			w.editReturn(ret)
		}
	}
	turns := w.jumpTurns()
	for _, t := range turns {
		cause := w.causeAt(t)
		if cause == "" || t.mixed {
			w.Refuse(tangled(t.anchor(), "no variable holds the error where the next attempt begins"))
		}
		var stop, wait string
		if permanent := w.permanentAt(t); permanent != "" {
			stop = source.Block("if "+permanent, w.final(t.pos(), cause))
		}
		if w.asksServer(t) {
			wait, _ = w.sleep(t.pos(), w.call(t.pos(), "RetryAfter", w.statusAt(t), "0"))
		}
		if code := source.Lines(stop, wait, "return "+cause); t.stmt != nil {
			w.Replace(t.stmt, source.Format(code))
		} else {
			w.put(t, code)
		}
	}
	unseen := slices.ContainsFunc(w.stmts, func(stmt ast.Stmt) bool { return w.goesRound(stmt) && !w.Removes(stmt) })
	if unseen || turns[len(turns)-1].stmt != nil && !w.terminates(last(w.body)) && !w.jumps(last(w.body), token.BREAK) {
		w.Refuse(tangled(w.loop, "the loop can repeat without making an attempt"))
	}
}

// logged reports whether a call in the body, other than a wait, is given a variable.
func (w *wrapper) logged(v *types.Var) bool {
	return slices.ContainsFunc(w.Uses(w.body, v), func(id *ast.Ident) bool { return callOf(w.Stmt(id)) != nil && !w.inWait(id) })
}

// dropWait removes a wait, and the case for the context beside it, since the helper has both.
func (w *wrapper) dropWait(wait *wait) {
	plain := wait.host != nil && !wait.once && w.attemptIn(wait.host) == nil
	if plain {
		for clause := range source.All[*ast.CommClause](wait.host) {
			ch := received(clause.Comm)
			plain = plain && ch != nil && (w.isTimer(ch) && len(clause.Body) == 0 || w.Callee(ch) == "(context.Context).Done")
		}
		_, assigns := wait.host.(*ast.AssignStmt)
		plain = plain && !assigns
	}
	if !plain {
		w.Refuse(tangled(wait.call, "its wait does more than wait"))
		return
	}
	w.Delete(wait.host)
}

func (w *wrapper) editReturn(ret *ast.ReturnStmt) {
	err, keep := ret.Results[len(ret.Results)-1], ""
	if len(ret.Results) == 2 && !w.isFailure(ret) {
		w.result = cmp.Or(w.result, w.Fresh(w.loop, "result"+w.rank(), "value"+w.rank()))
		keep = w.result + " = " + w.Block(ret.Results[0])
	} else if len(ret.Results) == 2 && !w.isConstant(ret.Results[0]) {
		w.Refuse(tangled(ret, "it returns a value beside its error"))
	}
	switch {
	case w.isFailure(ret):
		w.Replace(ret, w.final(ret.Pos(), w.Block(err)))
	case w.Info.Types[err].IsNil() && keep != "":
		w.Replace(ret, source.Lines(keep, "return nil"))
	case w.Info.Types[err].IsNil():
	case w.Var(err) != nil:
		w.Replace(ret, source.Lines(keep, source.Block("if "+w.Text(err)+" != nil", w.final(ret.Pos(), w.Text(err))), "return nil"))
	default:
		// The call may fill the value, and its error was never repeated.
		w.Replace(ret, source.Lines(source.Block("if err := "+w.Block(err)+"; err != nil", w.final(ret.Pos(), "err")), keep, "return nil"))
	}
}

// editEnds replaces the header and the closing brace of the loop.
func (w *wrapper) editEnds() {
	at := w.At(w.loop.Pos())
	opening, closing := w.spellCall(at)
	prelude := w.keepCounter()
	if w.result != "" {
		prelude = source.Lines(prelude, "var "+w.result+" "+at.Type(w.fn.Signature.Results().At(0).Type()))
	}
	rest := w.following(w.loop)
	end := &turn{stmt: w.loop}
	failed := source.Lines(w.releasesAfter(end, w.fn.Body), at.Fail(w.fn, source.Because("err")))
	switch err := w.judgedAfter(); {
	case w.breaks && err != nil:
		opening = err.Name() + " = " + opening
	case w.breaks && w.countedInHeader():
		w.Refuse(tangled(w.loop, "the code after it does not test its error"))
	case w.returns && w.fn.Signature.Results().Len() == 1 && strings.HasPrefix(failed, "return"):
		opening = "return " + opening
	default:
		opening, closing = "if err := "+opening, source.Block(closing+"; err != nil", failed)
		if w.returns {
			closing += "\nreturn " + strings.TrimPrefix(w.result+", nil", ", ")
		}
	}
	if !w.breaks && len(rest) > 0 {
		// That is where the author gave up. Callers may know a sentinel or a fallback there.
		ret, ok := rest[0].(*ast.ReturnStmt)
		if !ok || len(ret.Results) == 0 || !w.MakesError(ret.Results[len(ret.Results)-1]) && w.Var(ret.Results[len(ret.Results)-1]) == nil ||
			slices.ContainsFunc(w.Variables(ret), func(v *types.Var) bool { return v.Kind() == types.PackageVar && source.IsError(v.Type()) }) {
			w.Refuse(tangled(rest[0], "more than an error follows its last attempt"))
		}
		w.Delete(w.Whole(rest[0]))
	}
	if prelude != "" && w.JumpsOver(w.loop) {
		w.Refuse(tangled(w.loop, "a goto would jump over the new variable"))
	}
	w.Replace(source.Span(w.loop.Pos(), w.body.Lbrace), source.Lines(prelude, opening+" "))
	w.Replace(source.Span(w.body.Rbrace, w.body.End()), closing)
}

// keepCounter declares the counter of the header before the call, if the body still uses it.
func (w *wrapper) keepCounter() string {
	for _, v := range w.Variables(w.loop) {
		if !w.inRound(v) || v.Pos() > w.body.Pos() || !slices.ContainsFunc(w.Uses(w.body, v), func(id *ast.Ident) bool { return !w.Removes(id) }) {
			continue
		}
		header, _ := w.loop.(*ast.ForStmt)
		first, constant := int64(0), header == nil && isInteger(w.Info.TypeOf(w.loop.(*ast.RangeStmt).X))
		if step, ok := w.post().(*ast.IncDecStmt); ok && step.Tok == token.INC && w.Var(step.X) == v {
			first, constant = w.Int(w.ValueOf(header.Init, v))
		}
		if !constant || !source.Is(v.Type(), "int") || w.Info.Scopes[w.loop].Parent().Lookup(v.Name()) != nil || w.Lookup(w.loop.Pos(), v.Name()) != nil {
			w.Refuse(tangled(w.loop, "the code depends on its count of attempts"))
		}
		w.Begin(w.body, v.Name()+"++")
		return v.Name() + " := " + strconv.FormatInt(first-1, 10)
	}
	return ""
}

func (w *wrapper) post() ast.Stmt {
	if header, ok := w.loop.(*ast.ForStmt); ok {
		return header.Post
	}
	return nil
}

// spellCall returns the call of the target up to the closure's body, and from its closing brace.
func (w *wrapper) spellCall(at source.Scope) (opening, closing string) {
	policy, ctx := w.settings.Policy, w.context(w.loop.Pos())
	listens := slices.ContainsFunc(w.target.Args, func(arg settings.Arg) bool { return arg.Kind == settings.ContextArg })
	if w.Site.Bound.Cancellable && (ctx == "" || !listens && options[w.target.Func] == nil) {
		w.Refuse(tangled(w.loop, "the helper would not end when the loop is told to"))
	}
	attempts, delay := strconv.Itoa(cmp.Or(w.Site.Bound.Attempts, policy.MaxAttempts)), at.Duration(policy.BaseDelay)
	for _, wait := range w.waits {
		if wait.length != nil && w.Movable(wait.length, w.loop.Pos()) && w.IsPure(wait.length) && !slices.ContainsFunc(w.Variables(wait.length), w.varies) {
			delay = w.Text(wait.length)
		}
	}
	const body = "\x00"
	var args []string
	for _, arg := range w.target.Args {
		var text string
		switch arg.Kind {
		case settings.OperationArg:
			text = "func() error" + body
		case settings.ContextOperationArg:
			// A response that outlives the closure must not be tied to a context that the helper may end.
			if text = at.Ref("context.Context"); token.IsIdentifier(ctx) && w.result == "" && !w.breaks {
				text = ctx + " " + text
			}
			text = "func(" + text + ") error" + body
		case settings.ContextArg:
			text = cmp.Or(ctx, at.Call("context.Background"))
		case settings.AttemptsArg:
			text = attempts
		case settings.DelayArg:
			text = delay
		case settings.LabelArg:
			text = strconv.Quote(w.Site.Attempts[0].Name)
		case settings.PresetArg:
			text = at.Ref(arg.Name)
		}
		args = append(args, text)
	}
	if spell := options[w.target.Func]; spell != nil {
		args = append(args, spell(w, at, ctx, delay)...)
	}
	opening, closing, _ = strings.Cut(at.Call(w.target.Func, args...), body)
	return opening, "}" + source.Compact(closing)
}
