package library

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// SwitchOff makes the library that is used at node try just once.
func (f Fixer) SwitchOff(use *model.LibraryUse, node ast.Node) (*change.Fix, *reason.Reason) {
	titled := func(title string) *change.Fix {
		return &change.Fix{Title: title, Review: "check that the retry that is left makes enough attempts", Effects: change.NewFailure}
	}
	if fix, _ := f.write(titled("Remove the outer retry"), use, node, editor.unwrap); fix != nil {
		return fix, nil
	}
	return f.write(titled("Switch off the retries of "+use.Name), use, node, editor.switchOff)
}

func (e editor) switchOff() {
	outer, attempt := e.outer()
	awsV1 := e.use.Library == catalog.AWSV1 || e.use.Library == catalog.DynamoDBV1
	awsV2 := e.use.Library == catalog.AWSV2 || e.use.Library == catalog.DynamoDBV2
	perCall := e.call != nil && e.optionsCall() == e.call && e.use.Protocol == catalog.Remote && (e.use.Writes != "" || awsV2)
	switch {
	case e.use.Retry.AddsKey:
		e.refuse(reason.SideEffect, "only the retries of %s keep one idempotency key; remove the outer retry", e.use.Name)
	case e.use.Retry.Reroutes || e.is(e.made, "ClusterOptions"):
		e.refuse(reason.SideEffect, "%s needs the same count to follow data that has moved to another server; remove the outer retry", e.use.Name)
	case outer != nil && !outer.Delay.Immediate.Empty() && !outer.NoDelay():
		e.refuse(reason.SideEffect, "only %s waits between attempts; remove the outer retry", e.use.Name)
	case !perCall && outer != nil && e.servesOthers(attempt.Client):
		e.refuse(reason.SharedPolicy, "other calls through the same client have no retry but that of %s", e.use.Name)
	case awsV2:
		e.offAWS()
	case perCall && e.canSet(catalog.Retries):
		term, _ := e.term(catalog.Retries)
		e.add(term.Style, term.Name, "0")
	case e.use.Library == catalog.GRPCLibrary:
		e.offServiceConfig()
	case awsV1 && e.value(catalog.Retries) == nil && e.is(e.made, "New") && e.owns(e.made):
		e.addOptions(e.made.(*ast.CallExpr), e.Call("github.com/aws/aws-sdk-go/aws.NewConfig")+".WithMaxRetries(0)")
	default:
		e.setCount(1)
	}
}

// outer returns the retry that is around this use of the library, and its attempt, or nil.
func (e editor) outer() (*model.Site, *model.Attempt) {
	for _, s := range e.Model.Sites() {
		for _, a := range s.Attempts {
			if slices.ContainsFunc(a.Inner, func(layer model.Layer) bool { return layer.Library == e.use }) {
				return s, a
			}
		}
	}
	return nil, nil
}

// servesOthers reports whether a client also makes calls that no other retry is around.
func (e editor) servesOthers(client ast.Expr) bool {
	retried := make(map[*ast.CallExpr]bool)
	for _, s := range e.Model.Sites() {
		for _, a := range s.Attempts {
			retried[a.Innermost()] = retried[a.Innermost()] || len(a.Inner) > 0
		}
	}
	return client != nil && slices.ContainsFunc(e.Model.Calls(), func(c *model.Call) bool { return c.Client == client && !retried[c.Innermost()] })
}

// offAWS gives the option to the one call if it can, and else to the client.
func (e editor) offAWS() {
	call := e.optionsCall()
	if call == nil {
		e.refuseShared()
		return
	}
	params := e.signature(call).Params()
	if option, ok := params.At(params.Len() - 1).Type().(*types.Slice).Elem().Underlying().(*types.Signature); ok && option.Results().Len() == 0 {
		e.addOptions(call, "func(o "+e.Type(option.Params().At(0).Type())+") { o.RetryMaxAttempts = 1 }")
	}
}

// offServiceConfig adds an option beside the service config, whose other settings stay in force.
func (e editor) offServiceConfig() {
	config := e.option(catalog.Config)
	if config == nil || !e.is(e.Parent(config), "WithDefaultServiceConfig") {
		e.refuseShared()
		return
	}
	switch off := e.in(config).fn("WithDisableRetry"); list := e.Parent(e.Parent(config)).(type) {
	case *ast.CallExpr:
		e.addOptions(list, off)
	case *ast.CompositeLit:
		e.Extend(list.Elts, list.Rbrace, off)
	}
}

// unwrap puts the operation in the place of the call that retries it, if that loses nothing but the library's settings:
//
//	backoff.Retry(func() error { return ping(ctx) }, policy)  =>  ping(ctx)
func (e editor) unwrap() {
	op := e.use.Options[catalog.Operation]
	if e.symbol(e.call) == "" || !slices.Contains(e.call.Args, op) || e.use.Retry.Trigger != catalog.AnyError || e.use.Options[catalog.Notify] != nil {
		return
	}
	signature := e.Info.TypeOf(op).Underlying().(*types.Signature)
	if signature.Params().Len() > 0 || !types.Identical(signature.Results(), e.signature(e.call).Results()) || e.use.Library == catalog.Failsafe {
		return // the other policies of an executor must stay
	}
	fn := e.callback(op).body
	if !e.unmark(fn) {
		return
	}
	keepOnly := func(n ast.Node, kept analysis.Range, suffix string) {
		e.cut(source.Span(n.Pos(), kept.Pos()))
		e.cut(source.Span(kept.End(), n.End()))
		e.Insert(n.End(), suffix)
	}
	if fn == nil || fn.Node != op {
		keepOnly(e.call, op, "()")
		return
	}
	body := fn.Body.List
	only, _ := body[0].(*ast.ReturnStmt)
	outer, _ := e.Parent(e.call).(*ast.ReturnStmt)
	outdent := func(r analysis.Range, n ast.Node) {
		e.Shift(op, source.Span(e.LineEnd(r.Pos())+1, r.End()), len(e.Indent(r.Pos()))-len(e.Indent(n.Pos())))
	}
	switch {
	case only != nil && len(only.Results) == 1 && e.isLineOfCall(only.Results[0]):
		keepOnly(e.call, only.Results[0], "")
	case outer != nil && e.canInline(fn, outer):
		whole := source.Span(e.Whole(body[0]).Pos(), e.Whole(body[len(body)-1]).End())
		keepOnly(outer, whole, "")
		outdent(whole, outer)
	default:
		keepOnly(e.call, op, "()")
		outdent(op, e.call)
	}
}

// isLineOfCall reports whether x is a call on one line that can stand for the retry.
func (e editor) isLineOfCall(x ast.Expr) bool {
	_, isCall := x.(*ast.CallExpr)
	return isCall && types.Identical(e.Info.TypeOf(x), e.Info.TypeOf(e.call)) && e.LineStart(x.Pos()) == e.LineStart(x.End())
}

// unmark takes the library's marks off the errors of an operation, since nothing else now will.
// It reports false if some may come from elsewhere.
func (e editor) unmark(op *source.Func) bool {
	for _, file := range e.Pass.Files {
		for n := range ast.Preorder(file) {
			call, ok := n.(*ast.CallExpr)
			if !ok {
				continue
			}
			lib, row := ir.RowOf(e.Info, call)
			inOp := op != nil && source.Within(call, op.Node)
			if lib != e.use.Library || row.Role != catalog.Permanent && row.Role != catalog.ServerDelay {
				continue
			} else if inOp && row.Role == catalog.Permanent && e.Func(call).Node == op.Node {
				e.cut(source.Span(call.Pos(), call.Args[0].Pos()))
				e.cut(source.Span(call.Args[0].End(), call.End()))
			} else if inOp || op == nil {
				return false
			}
		}
	}
	return true
}

// canInline reports whether the statements of fn mean the same in the place of a return statement.
func (e editor) canInline(fn *source.Func, ret *ast.ReturnStmt) bool {
	around := e.Pass.Pkg.Scope().Innermost(ret.Pos())
	clashes := slices.ContainsFunc(e.Info.Scopes[fn.Type].Names(), func(name string) bool { return around.Lookup(name) != nil })
	named := len(fn.Type.Results.List[0].Names) > 0
	sameResults := len(ret.Results) == 1 && types.Identical(fn.Signature.Results(), e.Func(ret).Signature.Results())
	return sameResults && !clashes && !named && e.LineStart(fn.Body.Lbrace) != e.LineStart(fn.Body.List[0].Pos()) && e.Stmt(ret) == ast.Stmt(ret)
}
