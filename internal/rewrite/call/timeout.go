package call

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

var answerFix = change.Fix{Title: "Limit the wait for an answer", Review: "check that the slowest good answer begins within it", Effects: change.NewTimeout}

// Timeout limits each attempt of a call, and no other call. Of a transfer it limits only the wait for an answer.
func (f Fixer) Timeout(c *model.Call) (*change.Fix, *reason.Reason) {
	if why := f.TakesLong(c); why != nil {
		return nil, why
	}
	if f.isUsersChoice(c) {
		return nil, reason.New(reason.SharedClient, c.At, "a limit here would bind all requests, whatever client or deadline a user supplies; give the default client a timeout")
	}
	fix := change.Timeout
	if f.Transfers(c) {
		fix = answerFix
	}
	ownClient := func(e editor) { e.limitOwnClient(c) }
	if why := f.ShortForm(c.At); why != nil {
		return f.try(fix, c.At, "", ownClient, func(e editor) { e.Refuse(why) })
	}
	at := func(plan func(editor, *model.Call, *ast.CallExpr)) func(editor) {
		return func(e editor) { e.atTarget(c, plan) }
	}
	return f.try(fix, c.At, "any timeout in reach would also limit other calls", ownClient,
		at(editor.limitDial), at(editor.limitAnswer), at(editor.limitRequest), at(editor.copyClient), at(editor.addDeadline), at(editor.wrapInDeadline))
}

// isUsersChoice reports whether a library sends all its requests through a client, or with a timeout, that its users supply.
func (f Fixer) isUsersChoice(c *model.Call) bool {
	if !model.IsLibrary(f.Pass.Pkg) || c.Innermost() == nil {
		return false
	}
	if c.Protocol == catalog.HTTP && c.Timeout == model.Unknown && source.IsSDK(f.Pass) {
		return true
	}
	if own := source.Field(source.Literal(c.Client), "Timeout"); own != nil && c.Timeout == model.No && f.Pass.TypesInfo.Types[own].Value == nil {
		return true
	}
	method, _ := c.Innermost().Fun.(*ast.SelectorExpr)
	if method == nil || method.Sel.Name == "RoundTrip" || !f.sendsAnything(c) {
		return false
	}
	field, ok := method.X.(*ast.SelectorExpr)
	return ok && f.Pass.TypesInfo.Selections[field] != nil && (field.Sel.IsExported() || c.Timeout != model.No)
}

// TakesLong returns why even the answer to a call may be long in coming, or nil.
func (f Fixer) TakesLong(c *model.Call) *reason.Reason {
	for _, call := range c.Path {
		file := source.Open(f.Pass, call)
		if file == nil {
			continue
		}
		long := slices.ContainsFunc(f.namesAround(call), catalog.NamesLongCall)
		// A statement is given to its call, whereas a URL is put together before it.
		var texts ast.Node = call
		if fn := file.Func(call); fn != nil && (c.Protocol == catalog.HTTP || !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return file.String(arg) != "" })) {
			texts = fn.Body
		}
		for x := range source.All[ast.Expr](texts) {
			long = long || catalog.TakesLong(c.Protocol, file.String(x))
		}
		if long && c.Protocol != catalog.Connect {
			return reason.New(reason.LongCall, call, "it looks like a long poll or a change of schema, which a timeout would cut; give it a deadline that suits it")
		}
	}
	return nil
}

// namesAround returns the names of a call's function and of the one that it is in.
func (f Fixer) namesAround(call *ast.CallExpr) (names []string) {
	if name := source.CalleeName(call); name != nil {
		names = append(names, name.Name)
	}
	if file := source.Open(f.Pass, call); file != nil {
		if decl, ok := file.Decl(call).(*ast.FuncDecl); ok {
			names = append(names, decl.Name.Name)
		}
	}
	return names
}

// Transfers reports whether a call may go on moving data for any time, in either direction.
func (f Fixer) Transfers(c *model.Call) bool {
	return c.Innermost() != nil && c.Protocol != catalog.Connect && (f.movesDuringCall(c) || f.usage(c.Innermost()).moves())
}

// movesDuringCall reports whether data may be on the move before the innermost call returns.
func (f Fixer) movesDuringCall(c *model.Call) bool {
	isStream := func(x ast.Expr) bool {
		t := f.Pass.TypesInfo.TypeOf(x)
		return t != nil && !source.IsTuple(t) && !f.holdsBytes(x) && (isReader(t) || !c.Direct && source.Member(t, "Write") != nil)
	}
	call := c.Innermost()
	named := c.Protocol == catalog.HTTP && slices.ContainsFunc(f.namesAround(call), catalog.NamesTransfer)
	// The body of a request that a caller built is not known, and a call with several results opens a file or a pipe.
	body := f.Pass.TypesInfo.TypeOf(c.Body)
	uploads := c.Body != nil && (isStream(c.Body) || isRequest(body) || source.IsTuple(body))
	return c.Transfers || named || uploads || slices.ContainsFunc(call.Args, isStream)
}

// holdsBytes reports whether a reader is in memory: by its type, or that of all which callers pass or a function returns for it.
func (f Fixer) holdsBytes(x ast.Expr) bool {
	inMemory := func(x ast.Expr) bool {
		return isInMemory(f.Pass.TypesInfo.TypeOf(x)) || f.Pass.TypesInfo.Types[x].IsNil()
	}
	file := source.Open(f.Pass, x)
	if inMemory(x) || file == nil || file.Func(x) == nil {
		return inMemory(x)
	}
	var values []ast.Expr
	e, fn := editor{f, file.Patch()}, file.Func(x)
	if made, ok := cmp.Or(e.definition(x), x).(*ast.CallExpr); ok && source.Declaration(f.Pass, made) != nil {
		for ret := range source.All[*ast.ReturnStmt](source.Declaration(f.Pass, made).Body) {
			values = append(values, slices.Concat(ret.Results, []ast.Expr{x})[0]) // a bare return shows nothing
		}
	} else if v := file.Var(x); v != nil {
		for _, id := range e.assignments(v) {
			values = append(values, cmp.Or(e.valueOf(id), x))
		}
		i, calls := slices.Index(slices.Collect(fn.Signature.Params().Variables()), v), file.Callers(fn)
		if v.Kind() != types.LocalVar && (i < 0 || len(calls) == 0) {
			return false
		}
		for _, call := range calls {
			if i >= 0 {
				values = append(values, call.Args[min(i, len(call.Args)-1)])
			}
		}
	}
	return len(values) > 0 && !slices.ContainsFunc(values, func(x ast.Expr) bool { return !inMemory(x) })
}

func isInMemory(t types.Type) bool {
	return slices.ContainsFunc([]string{"*bytes.Buffer", "bytes.Buffer", "*bytes.Reader", "*strings.Reader"}, func(name string) bool { return source.Is(t, name) })
}

// fewAttempts is how many attempts of a retry beneath a call can be expected to fit in the total budget.
const fewAttempts = 5

// atTarget applies a plan to the call where the timeout of c belongs.
func (e editor) atTarget(c *model.Call, plan func(editor, *model.Call, *ast.CallExpr)) {
	call := e.target(c)
	if call == nil {
		return
	}
	patient := func(l model.Layer) bool { return l.Attempts == 0 || l.Attempts > fewAttempts }
	if extent := e.Model.ExtentOf(call); call != c.Innermost() && e.runsOn(call) {
		e.Refuse(reason.New(reason.LongCall, call, "its context also serves work that may go on for any time; limit the request where it is made"))
	} else if extent == model.OpenEnded || extent == model.Retried && slices.ContainsFunc(e.Model.RetriesUnder(call), patient) {
		e.Refuse(reason.New(reason.LongCall, call, "one timeout here would cover any number of calls beneath it; limit each where it is made"))
	} else if e, ok := e.inFileOf(call); ok {
		plan(e, c, call)
	}
}

// target returns the call where a timeout belongs, or nil.
//
// That is the reported call, unless one nearer to the operation is better: it is inside a loop
// or before a transfer that the deadline must not cover, or no one else would see it change.
func (e editor) target(c *model.Call) *ast.CallExpr {
	path := c.Path[max(0, slices.Index(c.Path, c.At)):]
	for len(path) > 1 && e.In(path[1], e.Settings) != nil &&
		(!e.carriesContext(path[0]) || e.Transfers(c) || e.Model.ExtentOf(path[0]) != model.Once || e.runsOn(path[0]) || e.allCallersAreReported(path[0])) {
		path = path[1:]
	}
	if len(path) == 0 {
		return nil
	}
	return cmp.Or(e.roundTripUnder(path[0]), path[0])
}

// runsOn reports whether a call may keep its context for more than a request: it is a goroutine, or its function starts or awaits one.
func (e editor) runsOn(call *ast.CallExpr) bool {
	if file := source.Open(e.Fixer.Pass, call); file != nil {
		if _, spawned := file.Parent(call).(*ast.GoStmt); spawned {
			return true
		}
	}
	decl := source.Declaration(e.Fixer.Pass, call)
	return decl != nil && e.Model.ExtentOf(call) == model.Once && slices.ContainsFunc(slices.Collect(source.All[ast.Stmt](decl.Body)), func(stmt ast.Stmt) bool {
		switch stmt.(type) {
		case *ast.GoStmt, *ast.SelectStmt:
			return true
		}
		return false
	})
}

// roundTripUnder returns the call that a transport in this file repeats for a client's call, or nil.
func (e editor) roundTripUnder(call *ast.CallExpr) *ast.CallExpr {
	for _, layer := range e.Model.RetriesUnder(call) {
		for _, s := range e.Model.Sites() {
			if s.Transport && s.Node == layer.Node && len(s.Attempts) == 1 && s.Attempts[0].Entry != nil && e.Holds(s.Attempts[0].Entry) {
				return s.Attempts[0].Entry
			}
		}
	}
	return nil
}

// allCallersAreReported reports whether each use of the function that a call runs is a call that lacks a timeout.
func (e editor) allCallersAreReported(call *ast.CallExpr) bool {
	decl := source.Declaration(e.Fixer.Pass, call)
	if decl == nil || decl.Name.IsExported() {
		return false
	}
	reported := 0
	for _, use := range e.Uses(e.Syntax, e.Info.Defs[decl.Name]) {
		if caller := e.CallOf(use); caller != nil && len(e.unlimited(caller)) > 0 {
			reported++
		}
	}
	return e.Occurrences(decl.Name.Name) == reported+1
}

// ShortForm refuses to fix a figure in a library's short form, whose callers can choose their own.
func (f Fixer) ShortForm(at *ast.CallExpr) *reason.Reason {
	if long := f.Model.ContextForm(at); long != "" {
		return reason.New(reason.SideEffect, at, "a limit here would bind every caller; have callers use %s, with a deadline", long)
	}
	return nil
}
