package call

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// factory returns the function literal that a helper is given to build the request
// of each attempt, or nil. A key belongs there: the helper serves other callers too.
func factory(s *model.Site, a *model.Attempt) *ast.FuncLit {
	call, ok := s.Node.(*ast.CallExpr)
	if !ok || s.Form != model.Helper || a.Closure != nil || a.Request == nil {
		return nil
	}
	for _, arg := range call.Args {
		if lit, ok := arg.(*ast.FuncLit); ok && source.Within(a.Request, lit) {
			return lit
		}
	}
	return nil
}

// inFactory returns the plan that applies another as if each attempt were a run of lit.
func inFactory(lit *ast.FuncLit, plan func(retry)) func(retry) {
	return func(r retry) {
		r.node, r.closure, r.region, r.start = lit, true, lit.Body, r.startOfClosure(lit)
		r.above, r.path = nil, []*ast.CallExpr{r.attempt.Request}
		if r.start != nil && !r.JumpsOver(r.start) {
			plan(r)
		}
	}
}

// keyBuiltRequest sets one key on each request that a factory returns.
func (r retry) keyBuiltRequest() {
	built, key := r.attempt.Request, r.declareKey(nil)
	for exit := range source.All[*ast.ReturnStmt](r.node) {
		switch {
		case r.Func(exit).Node != r.node, len(exit.Results) > 0 && r.Info.Types[exit.Results[0]].IsNil():
		case len(exit.Results) == 1 && exit.Results[0] == built && r.buildsRequest(built):
			req, err := r.Fresh(exit, "req", "postReq"), r.Fresh(exit, "err", "reqErr")
			r.Lead(keyLane, exit, req+", "+err+" := "+r.Block(built)+"\n"+block("if "+err+" != nil", "return nil, "+err)+"\n"+r.set(exit, req, keyHeader, key, false))
			r.Replace(built, req+", nil")
		case len(exit.Results) > 0 && r.Var(exit.Results[0]) != nil && r.construction(exit.Results[0]) == built:
			req := r.Text(exit.Results[0])
			code := r.set(exit, req, keyHeader, key, false)
			if len(exit.Results) > 1 && !r.Info.Types[exit.Results[1]].IsNil() {
				code = block("if "+req+" != nil", code)
			}
			r.Lead(keyLane, exit, code)
		default:
			r.Abandon()
		}
	}
}
