package loop

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// pause makes the function that a helper of another module repeats begin each retry with a growing, random wait.
func (c *closure) pause(patch *source.Patch) {
	value, stmt := c.repeated(), c.Stmt(c.site.Node)
	if value == nil || stmt == nil || c.site.Library != nil || c.site.Supervisor || c.JumpsOver(stmt) {
		patch.Abandon()
		return
	}
	literal, _ := value.(*ast.FuncLit)
	place := value.Pos()
	if literal != nil {
		place = literal.Body.Lbrace + 1
	}
	r := &retry{File: c.File, fixer: c.fixer, site: c.site, fn: c.Func(stmt), round: []ast.Stmt{stmt}}
	p, at := r.plan(Backoff), patch.At(place)
	p.counter = counter{kind: opener, name: c.Fresh(stmt, c.numbered("attempts"), c.numbered("calls"))}
	first := cmp.Or(c.site.Delay.First, p.policy.BaseDelay)
	setup, length := p.backoff(at, step{length: first, ceiling: max(p.policy.MaxDelay, 4*first)}, 1)

	sleep := at.Call("time.Sleep", length)
	if ctx := at.Context(); literal != nil && token.IsIdentifier(ctx) && len(c.Uses(literal, c.Lookup(place, ctx))) > 0 {
		sleep = lines("select {", "case <-"+at.Call("time.After", length)+":", "case <-"+ctx+".Done():",
			source.Nest(at.Fail(c.Func(literal), source.Because(ctx+".Err()"))), "}")
	}
	code := source.Format(lines(when(p.counter.name+" > 0", setup, sleep), p.counter.name+"++"))
	c.declared[stmt] = p.counter.name + " := 0"
	if literal != nil {
		patch.Begin(literal.Body, code)
		return
	}
	header, call := at.Forward(value)
	patch.Replace(value, header+" {\n"+source.Nest(lines(code, "return "+call))+"\n}")
}

// repeated returns the one argument of the helper's call, or field of one, that is a function which runs again
// only if it fails. One that takes an item or returns a verdict may also run again after a success.
func (c *closure) repeated() ast.Expr {
	call, ok := c.site.Node.(*ast.CallExpr)
	if !ok {
		return nil
	}
	values := slices.Clone(call.Args)
	for _, arg := range call.Args {
		if literal, ok := arg.(*ast.CompositeLit); ok {
			for _, element := range literal.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok {
					values = append(values, pair.Value)
				}
			}
		}
	}
	values = slices.DeleteFunc(values, func(e ast.Expr) bool {
		_, literal := e.(*ast.FuncLit)
		signature, ok := c.Info.TypeOf(e).Underlying().(*types.Signature)
		return !ok || !literal && !c.IsPure(e) || !onlyFails(signature)
	})
	if len(values) != 1 {
		return nil
	}
	return values[0]
}

func onlyFails(signature *types.Signature) bool {
	params, results := signature.Params(), signature.Results()
	plain := params.Len() == 0 || params.Len() == 1 && source.Is(params.At(0).Type(), "context.Context")
	return plain && results.Len() > 0 && source.Is(results.At(results.Len()-1).Type(), "error") && !source.Is(results.At(0).Type(), "bool")
}

// numbered tells a name from those that the fixes to earlier calls of helpers declare in the same block.
func (c *closure) numbered(name string) string {
	rank, block := 1, c.Parent(c.Stmt(c.site.Node))
	for _, s := range c.fixer.Model.Sites() {
		if s.Form == model.Helper && source.Within(s.Node, block) && s.Node.Pos() < c.site.Node.Pos() {
			rank++
		}
	}
	if rank == 1 {
		return name
	}
	return name + strconv.Itoa(rank)
}
