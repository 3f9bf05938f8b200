package library

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Hook mends the schedule of a response hook that sends its request again, and so runs
// itself. It cannot be given a counter, so the count travels in the request's context.
func (f *Fixer) Hook(s *model.Site) *Fix {
	i := slices.IndexFunc(s.Attempts, func(a *model.Attempt) bool {
		return a.Direct && (a.Library == catalog.RestyV2 || a.Library == catalog.RestyV3) && source.Within(a.Innermost(), s.Node)
	})
	if s.Form != model.Recursion || i < 0 {
		return nil
	}
	p, send := f.plan(s), s.Attempts[i].Innermost()
	if p.delay = p.delay && s.NoDelay(); !p.cap && !p.delay {
		return nil
	}
	p.ceiling, p.retryAfter = false, false
	title, review := p.title()
	return f.write(&model.LibraryUse{Library: s.Attempts[i].Library}, send, title, review, func(e editor) { e.mendHook(p, send) })
}

func (e editor) mendHook(p plan, send *ast.CallExpr) {
	params, stmt := e.Func(p.Node).Signature.Params(), e.mustStep(send)
	if params.Len() != 2 || !source.Is(params.At(1).Type(), "*"+e.use.Paths[0]+".Response") || !e.Visible(stmt.Pos(), params.At(1)) {
		return
	}
	e = e.in(stmt)
	resp := params.At(1).Name()
	key, retries, ctx := e.Fresh(send, "retriesKey"), e.Fresh(send, "retries"), resp+".Request.Context()"
	failure := source.Failure{Format: "giving up after %d attempts: %s", Args: []string{retries + "+1", resp + ".Status()"}}
	lines := []string{
		"// This hook also sees the next response, so the count travels with the request.",
		"type " + key + " struct{}",
		retries + ", _ := " + ctx + ".Value(" + key + "{}).(int)",
	}
	if p.cap {
		lines = append(lines, block("if "+retries+" >= "+e.retries(), e.Fail(e.Func(stmt), failure)))
	}
	if e.use.Library == catalog.RestyV2 {
		lines = append(lines, resp+".RawBody().Close() // resty does so only after its hooks")
	}
	if p.delay {
		before, after := e.jittered()
		lines = append(lines, e.waitFor(before+e.doubled(p, retries)+after, ctx, e.Fail(e.Func(stmt), source.Because(ctx+".Err()"))))
	}
	e.lead(stmt, lines...)
	e.chain(receiver(send), method("SetContext", e.Call("context.WithValue", ctx, key+"{}", retries+"+1")))
}
