package loop

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// passDown moves the body of a recursive function to one that takes the Retrier, so that the signature stays.
func (r *retry) passDown(typeName, value string) {
	decl, ok := r.fn.Node.(*ast.FuncDecl)
	if !ok {
		r.Refuse(tangled(r.Site.Node, "a function literal that calls itself cannot be given a count"))
		return
	}
	name := r.FreshInPackage(source.Unexported(decl.Name.Name) + "WithRetries")
	r.Split(decl, name, r.retrier+" *"+typeName, "&"+value)
	for _, n := range r.Site.Reentries {
		again, ok := n.(*ast.CallExpr)
		if !ok || source.Declaration(r.Pass, again) != decl {
			r.Refuse(tangled(n, "another function starts the next attempt"))
			return
		}
		r.Replace(source.CalleeName(again), name)
		r.AddArgument(again, r.retrier)
	}
}

// limitHook caps a response hook of resty that sends its request again, and so runs itself. It cannot be
// given a Retrier, so the count travels in the request's context. It reports whether the retry is such a hook.
func (r *retry) limitHook() bool {
	if r.Site.Form != model.Recursion || len(r.Site.Attempts) == 0 || r.Site.Attempts[0].Entry == nil || !r.Parts.Has(change.Cap) {
		return false
	}
	send := r.Site.Attempts[0].Entry
	method, ok := send.Fun.(*ast.SelectorExpr)
	resp := r.Local(send.Pos(), func(v *types.Var) bool {
		return v.Kind() == types.ParamVar && source.Member(v.Type(), "RawResponse") != nil
	})
	if !ok || resp == nil || source.Member(r.Info.TypeOf(method.X), "SetContext") == nil || r.fn.ErrorResult() < 0 {
		return false
	}
	// The test goes where the hook has decided to send again, before it renews anything.
	start := r.Stmt(send)
	for _, stmt := range slices.Backward(source.List(r.Parent(start))) {
		if test, ok := stmt.(*ast.IfStmt); ok && stmt.Pos() < start.Pos() && len(r.Uses(test.Cond, resp)) > 0 {
			break
		} else if stmt.Pos() < start.Pos() {
			start = stmt
		}
	}
	at, request := r.At(start.Pos()), resp.Name()+".Request"
	ctx, attempts := r.Fresh(send, "ctx", "counted"), r.Fresh(send, "attempts", "sent")
	failure := source.Failure{Format: "giving up: %s", Args: []string{resp.Name() + ".Status()"}}
	r.Before(start, source.Lines(
		ctx+", "+attempts+" := "+r.call(start.Pos(), "CountAttempt", request+".Context()"),
		source.Block("if "+attempts+" >= "+strconv.Itoa(r.settings.Policy.MaxAttempts), at.Fail(r.fn, failure)),
		request+".SetContext("+ctx+")",
	))
	if r.Parts != change.Cap {
		r.Refuse(tangled(send, "the hook has no count to base a wait on"))
	}
	return true
}
