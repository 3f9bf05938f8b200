package loop

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

// A closure is a function that a helper repeats. The helper cannot be changed,
// so the closure itself waits for the server and ends the retry. A named
// function may have other callers, so a literal around it does that.
type closure struct {
	*source.File
	statusFaults
	fixer Fixer
	site  *model.Site
	fn    *source.Func
	value ast.Expr // the literal, or the name
	graph *paths.Graph

	// declared holds the code that goes before each statement. It is one edit, because drivers repeat
	// insertions that several fixes share if there are two at one place.
	declared map[ast.Stmt]string
}

func (c *closure) isNamed() bool { return c.fn.Name != "" }

// exits returns the statements by which the literal returns. That of a new literal stands where the name does.
func (c *closure) exits() []*ast.ReturnStmt {
	if c.isNamed() {
		return []*ast.ReturnStmt{{Return: c.value.Pos(), Results: []ast.Expr{c.value}}}
	}
	return slices.Collect(source.All[*ast.ReturnStmt](c.value))
}

func (c *closure) mend(parts Parts) []analysis.TextEdit {
	if parts == 0 || parts.Has(^(c.parts() | Backoff)) {
		return nil
	}
	patch := c.Patch()
	c.declared = make(map[ast.Stmt]string)
	if parts.Has(Backoff) {
		c.pause(patch)
	}
	if parts.Has(Stop|RetryAfter) && !c.mendStatuses(patch, parts&^Backoff) {
		return nil
	}
	for stmt, code := range c.declared {
		patch.Before(stmt, code)
	}
	return patch.Edits()
}

// mendStatuses reports whether it could add all the parts.
func (c *closure) mendStatuses(patch *source.Patch, parts Parts) bool {
	speller := spell.New(patch, c.fixer.Model, c.fixer.Settings)
	if parts.Has(Stop) && speller.Asked(spell.IsPermanent, c.fn.Node) || parts.Has(RetryAfter) && speller.Asked(spell.HowLong, c.fn.Node) {
		return false
	}
	var done Parts
	captured := ""
	for _, stmt := range c.exits() {
		exit := &closureExit{closure: c, patch: patch, speller: speller, stmt: stmt, captured: &captured}
		done |= exit.mend(parts)
	}
	if captured != "" {
		c.returnCaptured(patch, captured)
	}
	return done == parts
}

// A closureExit is a return statement of a closure.
type closureExit struct {
	*closure
	patch    *source.Patch
	speller  spell.Speller
	stmt     *ast.ReturnStmt
	captured *string // the variable that takes a permanent error past the helper, once one is needed
}

// mend adds the parts that concern the failures which the statement returns, and says which these are.
func (e *closureExit) mend(parts Parts) (done Parts) {
	var code []string
	for _, q := range []struct {
		part     Parts
		question spell.Question
		attempts []*model.Attempt
		name     string
		spell    func(spell.Answer) string
	}{
		{Stop, spell.IsPermanent, e.futile, "rejected", e.stop},
		{RetryAfter, spell.HowLong, e.deaf, "throttled", e.wait},
	} {
		for _, a := range q.attempts {
			concerns := e.speller.Concerns(q.question, e.graph, a)
			if !parts.Has(q.part) || !slices.ContainsFunc(e.graph.Returns(e.fn.Signature), func(r paths.Return) bool {
				return e.takes(r) && concerns(r.Step) && e.repeats(r)
			}) {
				continue
			}
			answer, ok := e.ask(q.question, a, e.Fresh(e.stmt, q.name, q.name+"Err"))
			if !ok {
				e.patch.Abandon()
			}
			if text := lines(answer.Declare, q.spell(answer)); !slices.Contains(code, text) {
				code, done = append(code, text), done|q.part
			}
		}
	}
	switch {
	case done == 0:
	case e.isNamed():
		names := strings.Join(e.results(), ", ")
		header, call := e.patch.At(e.value.Pos()).Forward(e.value)
		e.patch.Replace(e.value, header+" {\n"+source.Nest(source.Format(lines(names+" := "+call, lines(code...), "return "+names)))+"\n}")
	case e.forwards():
		names := strings.Join(e.results(), ", ")
		e.patch.Expand(e.stmt, names+" := ", source.Format(lines(code...))+"\nreturn "+names)
	default:
		e.patch.Before(e.stmt, source.Format(lines(code...)))
	}
	return done
}

// takes reports whether a return of the function leaves by the statement.
func (e *closureExit) takes(r paths.Return) bool { return e.isNamed() || r.Stmt == e.stmt }

// forwards reports whether the statement returns the results of the attempt as they are.
func (e *closureExit) forwards() bool {
	return e.isNamed() || len(e.stmt.Results) == 1 && slices.ContainsFunc(e.site.Attempts, func(a *model.Attempt) bool { return e.stmt.Results[0] == ast.Expr(a.Entry) })
}

// results spells what the statement returns, as names if it forwards.
func (e *closureExit) results() (results []string) {
	for i, v := range slices.Collect(e.fn.Signature.Results().Variables()) {
		switch {
		case e.forwards() && i == e.fn.ErrorResult():
			results = append(results, e.FreshIn(e.value, "err", "attemptErr"))
		case e.forwards() && i == 0:
			results = append(results, e.FreshIn(e.value, "result", "value"))
		case len(e.stmt.Results) == 0:
			results = append(results, v.Name())
		case len(e.stmt.Results) == e.fn.Signature.Results().Len():
			results = append(results, e.Text(e.stmt.Results[i]))
		default:
			e.patch.Abandon()
			results = append(results, "_")
		}
	}
	return results
}

func (e *closureExit) ask(q spell.Question, a *model.Attempt, name string) (spell.Answer, bool) {
	if !e.forwards() {
		return e.speller.Ask(q, e.graph, before(e.stmt), a, name)
	}
	var origins []ast.Expr
	concerns := e.speller.Concerns(q, e.graph, a)
	for _, r := range e.graph.Returns(e.fn.Signature) {
		if e.takes(r) && concerns(r.Step) && r.Values[e.fn.ErrorResult()].Kind != paths.Nil {
			origins = append(origins, e.graph.Origins(r.Values[e.fn.ErrorResult()])...)
		}
	}
	return e.speller.AskError(q, e.results()[e.fn.ErrorResult()], origins, a, e.patch.At(e.stmt.Pos()), name)
}

// flag returns the index of a boolean result with which the closure ends the retry, and the value that does.
func (c *closure) flag() (index int, ends paths.Value) {
	for _, r := range c.graph.Returns(c.fn.Signature) {
		i := slices.IndexFunc(r.Values, func(v paths.Value) bool { return v.Kind == paths.Bool })
		if i >= 0 && r.Entry != nil && !r.Failed && !r.Repeats && slices.ContainsFunc(c.graph.Returns(c.fn.Signature), func(other paths.Return) bool {
			return other.Failed && other.Values[i].Kind == paths.Bool && other.Values[i] != r.Values[i]
		}) {
			return i, r.Values[i]
		}
	}
	return -1, paths.Value{}
}

// repeats reports whether the helper may try again after a return.
func (c *closure) repeats(r paths.Return) bool {
	if i, ends := c.flag(); i >= 0 {
		return r.Values[i] != ends
	}
	return r.Values[c.fn.ErrorResult()].Kind != paths.Nil
}

// stop spells the statement that ends the retry on a permanent failure.
func (e *closureExit) stop(answer spell.Answer) string {
	results, failed := e.results(), e.fn.ErrorResult()
	if results[failed] == "nil" {
		e.patch.Abandon()
	}
	if i, ends := e.flag(); i >= 0 {
		results[i] = map[int64]string{0: "false", 1: "true"}[ends.N]
		return when(answer.Cond(), "return "+strings.Join(results, ", "))
	}
	if marker := e.marker(); marker != nil {
		results[failed] = e.patch.At(e.stmt.Pos()).Call(marker.Pkg().Path()+"."+marker.Name(), results[failed])
		return when(answer.Cond(), "return "+strings.Join(results, ", "))
	}
	*e.captured = e.Fresh(e.stmt, "permanentErr")
	capture := *e.captured + " = " + results[failed]
	results[failed] = "nil"
	return when(answer.Cond(), capture, "return "+strings.Join(results, ", ")+" // ends the retry")
}

// marker returns the function with which the helper's package marks an error as not to be repeated, or nil.
func (c *closure) marker() types.Object {
	call, _ := c.site.Node.(*ast.CallExpr)
	if call == nil || typeutil.Callee(c.Info, call) == nil {
		return nil
	}
	pkg := typeutil.Callee(c.Info, call).Pkg()
	for _, name := range []string{"Permanent", "Unrecoverable", "NonRetryable", "NoRetry", "Stop", "Abort", "permanent"} {
		fn, ok := pkg.Scope().Lookup(name).(*types.Func)
		if !ok || !fn.Exported() && pkg != c.Pass.Pkg {
			continue
		}
		params, results := fn.Signature().Params(), fn.Signature().Results()
		if params.Len() == 1 && results.Len() == 1 && source.Is(params.At(0).Type(), "error") && paths.IsError(results.At(0).Type()) {
			return fn
		}
	}
	return nil
}

// wait spells the statement that waits as long as the server asks, to which the helper adds its own wait.
func (e *closureExit) wait(answer spell.Answer) string {
	at := e.patch.At(e.stmt.Pos())
	name, budget := e.Fresh(e.stmt, "wait", "asked"), at.Duration(e.fixer.Settings.Policy.TotalBudget)
	length, limit := "min("+answer.Value+", "+budget+")", ""
	if !at.HasBuiltin("min") {
		length, limit = answer.Value, when(name+" > "+budget, name+" = "+budget)
	}
	sleep := at.Call("time.Sleep", name)
	if ctx := e.Local(e.stmt.Pos(), func(v *types.Var) bool { return source.Is(v.Type(), "context.Context") && v.Kind() == types.ParamVar }); ctx != nil {
		sleep = lines("select {", "case <-"+at.Call("time.After", name)+":", "case <-"+ctx.Name()+".Done():", "}")
	}
	return when(answer.If, when(name+" := "+length+"; "+name+" > 0", limit, sleep))
}

// returnCaptured declares the variable for a permanent error, and makes it the error of the helper's call.
func (c *closure) returnCaptured(patch *source.Patch, captured string) {
	call, ok := c.site.Node.(*ast.CallExpr)
	if !ok || c.Stmt(call) == nil || c.Func(call).Node != c.Func(c.Parent(c.value)).Node {
		patch.Abandon()
		return
	}
	stmt, first := c.Stmt(call), c.Stmt(c.Parent(c.value))
	results := paths.Results(c.Info, call)
	failed := slices.IndexFunc(results, func(t types.Type) bool { return source.Is(t, "error") })
	// Any other caller of the closure would take its nil for a success.
	shared := first != stmt && !slices.ContainsFunc(c.Assigned(first), func(v *types.Var) bool { return len(c.Uses(c.Parent(first), v)) == 1 })
	if failed < 0 || shared || c.Parent(first) != c.Parent(stmt) || c.JumpsOver(first) {
		patch.Abandon()
		return
	}
	c.declared[first] = lines(c.declared[first], "var "+captured+" error")
	prefer := func(err string) string { return when(captured+" != nil", err+" = "+captured) }
	switch parent := c.Parent(call).(type) {
	case *ast.AssignStmt:
		err := c.Text(parent.Lhs[failed])
		test, inHeader := stmt.(*ast.IfStmt)
		switch {
		case len(parent.Rhs) != 1 || err == "_":
			patch.Abandon()
		case stmt == ast.Stmt(parent):
			patch.After(stmt, prefer(err))
		case inHeader && test.Init == ast.Stmt(parent) && c.Text(test.Cond) == err+" != nil":
			patch.Insert(test.Cond.End(), " || "+captured+" != nil")
			patch.Prepend(test.Body, prefer(err))
		default:
			patch.Abandon()
		}
	case *ast.ReturnStmt:
		names := []string{c.Fresh(call, "err", "retryErr")}
		if len(results) == 2 && failed == 1 {
			names = []string{c.Fresh(call, "result", "value"), names[0]}
		}
		if len(parent.Results) != 1 || len(names) != len(results) {
			patch.Abandon()
			return
		}
		list := strings.Join(names, ", ")
		patch.Replace(source.Span(parent.Pos(), call.Pos()), list+" := ")
		patch.After(parent, lines(prefer(names[failed]), "return "+list))
	default:
		patch.Abandon()
	}
}
