package library

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// CapHook limits a response hook that sends its request again, and so runs
// itself. It cannot be given a counter, so the count travels in the request's context.
func (f *Fixer) CapHook(s *model.Site) *Fix {
	i := slices.IndexFunc(s.Attempts, func(a *model.Attempt) bool {
		return a.Direct && (a.Library == catalog.RestyV2 || a.Library == catalog.RestyV3) && source.Within(a.Innermost(), s.Node)
	})
	if s.Form != model.Recursion || i < 0 || !f.plan(s).cap {
		return nil
	}
	send := s.Attempts[i].Innermost()
	title, review := plan{faults: faults{cap: true}}.title()
	return f.write(&model.LibraryUse{Library: s.Attempts[i].Library}, send, title, review, func(e editor) { e.capHook(e.Func(s.Node), send) })
}

func (e editor) capHook(hook *source.Func, send *ast.CallExpr) {
	params, stmt := hook.Signature.Params(), e.mustStep(send)
	if params.Len() != 2 || !source.Is(params.At(1).Type(), "*"+e.use.Paths[0]+".Response") || !e.Visible(stmt.Pos(), params.At(1)) {
		return
	}
	e = e.in(stmt)
	resp := params.At(1).Name()
	key, retries, ctx := e.Fresh(send, "retriesKey"), e.Fresh(send, "retries"), resp+".Request.Context()"
	failure := source.Failure{Format: "giving up after %d attempts: %s", Args: []string{retries + "+1", resp + ".Status()"}}
	e.lead(stmt, strings.Join([]string{
		"// This hook also sees the next response, so the count travels with the request.",
		"type " + key + " struct{}",
		retries + ", _ := " + ctx + ".Value(" + key + "{}).(int)",
		block("if "+retries+" >= "+e.retries(), e.Fail(e.Func(stmt), failure)),
	}, "\n"))
	e.chain(receiver(send), method("SetContext", e.Call("context.WithValue", ctx, key+"{}", retries+"+1")))
}
