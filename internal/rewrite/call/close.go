package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// CloseResponse closes each failed response as soon as nothing more can read its body.
func (f Fixer) CloseResponse(s *model.Site, a *model.Attempt) (*change.Fix, *reason.Reason) {
	const lacking = "the response is in another package, or later code may still read it"
	return f.tryRetry(change.Fix{Title: "Close the failed response"}, s, a, lacking, func(r retry) {
		for _, call := range slices.Backward(a.Path) {
			if r.closeAfter(call) {
				return
			}
		}
		if a.Closure != nil && s.Written != nil && r.Holds(s.Written) { // the helper gets the response from the closure
			for call := range source.All[*ast.CallExpr](s.Written) {
				if v := r.Var(call.Fun); v != nil && v.Kind() == types.ParamVar {
					r.closeAfter(call)
				}
			}
		}
	})
}

// A closer finds where to close the response that one call yields.
type closer struct {
	retry
	call    *ast.CallExpr
	fn      *source.Func
	resp    *types.Var
	holders []*types.Var // of the response or its body
	done    bool         // it is closed on some way to another attempt
}

// closeAfter reports whether it has left no failed response to the callers of the function.
func (r retry) closeAfter(call *ast.CallExpr) bool {
	i := slices.IndexFunc(source.Results(r.Info, call), is("*net/http.Response"))
	var editable bool
	if r.editor, editable = r.inFileOf(call); i < 0 || !editable || len(targetsOf(r.File, call)) <= i {
		return false
	}
	resp := r.Var(targetsOf(r.File, call)[i])
	if resp == nil {
		return false
	}
	c := &closer{retry: r, call: call, fn: r.Func(call), resp: resp, holders: append(r.usage(call).holders, resp)}
	if declaredIn(resp, c.fn.Node) {
		c.closeIn(c.fn.Body, outcome.Statuses)
	}
	// The last response is used after the retry, so each is closed once there is to be another.
	if stmt := r.Step(call); !c.done && stmt != nil && r.node != nil && source.Within(call, r.region) && r.outlives(resp) && r.startsEmpty(resp) {
		r.Lead(bodyLane, stmt, source.Block("if "+resp.Name()+" != nil", resp.Name()+".Body.Close() // that of the last attempt"))
	}
	return c.done
}

// startsEmpty reports whether v holds nothing until an attempt assigns it.
func (r retry) startsEmpty(v *types.Var) bool {
	fn, loop := r.Func(r.node), r.loop(r.node)
	if r.closure {
		fn = r.Func(r.Parent(r.node))
	}
	return fn != nil && declaredIn(v, fn.Node) && (loop == nil || declaredIn(v, loop)) && v.Kind() != types.ParamVar &&
		!r.assignedIn(v, source.Span(v.Pos(), r.region.Pos()))
}

// closeIn closes the response in a block, at the first places that it can, after the failures that
// are still open there. It returns those that may be open where the block ends.
func (c *closer) closeIn(block ast.Node, open outcome.Set) outcome.Set {
	list := source.List(block)
	for i, stmt := range list {
		if stmt.Pos() > c.call.End() {
			if code, closed := c.close(c.site.StatesBefore(stmt), stmt, stmt.Pos(), open); code != "" {
				c.Lead(bodyLane, stmt, code)
				return open.Without(closed)
			}
		}
		before := open
		ast.Inspect(stmt, func(inner ast.Node) bool {
			_, literal := inner.(*ast.FuncLit)
			if source.List(inner) != nil && inner.End() > c.call.End() {
				if left := c.closeIn(inner, before); !c.Leaves(inner) {
					open = open.Intersect(left)
				}
			}
			return !literal && source.List(inner) == nil
		})
		if i < len(list)-1 {
			continue
		}
		if code, closed := c.close(c.site.StatesAfter(stmt), nil, stmt.End(), open); code != "" {
			c.Trail(stmt, code)
			return open.Without(closed)
		}
	}
	return open
}

// close spells the closing of the response at pos, if a failed one is open there and none is read later,
// and returns those failures. Next is the statement there, or nil.
func (c *closer) close(states []model.State, next ast.Stmt, pos token.Pos, open outcome.Set) (code string, closed outcome.Set) {
	var here outcome.Set
	certain, repeats := true, false
	for _, s := range states {
		holds := slices.Contains(s.Responses, c.resp)
		if holds && s.Attempt == c.attempt && !s.Closed && !s.Later && s.Outcomes.Meets(open) {
			closed, repeats = closed.Union(s.Outcomes), repeats || s.Repeats
		}
		here, certain = here.Union(s.Outcomes), certain && holds
	}
	if closed.Empty() || !c.Visible(pos, c.resp) || !certain && c.sortsOutcomes(next) || c.isReadAfter(pos, here.Without(outcome.Transport)) {
		return "", closed
	}
	if code, c.done = c.resp.Name()+".Body.Close()", c.done || repeats; !certain {
		code = source.Block("if "+c.resp.Name()+" != nil", code)
	}
	return code, closed
}

// isReadAfter reports whether the body can be read, or handed on, beyond pos after one of some outcomes.
func (c *closer) isReadAfter(pos token.Pos, outcomes outcome.Set) bool {
	end := c.reach(pos)
	for stmt := range source.All[ast.Stmt](c.fn.Body) {
		_, deferred := stmt.(*ast.DeferStmt)
		_, spawned := stmt.(*ast.GoStmt)
		follows, states := pos <= stmt.Pos() && stmt.Pos() < end, c.site.StatesBefore(stmt)
		if follows && len(states) == 0 && c.reads(stmt, model.State{}) {
			return true // the model does not follow the code after a retry
		}
		for _, s := range states {
			if (follows || s.Later || deferred || spawned) && s.Outcomes.Meets(outcomes) && c.reads(stmt, s) {
				return true
			}
		}
	}
	return false
}

// reach returns the end of the code that can run after pos: that of the first block around it which can only return or go back.
func (c *closer) reach(pos token.Pos) token.Pos {
	end := c.fn.Body.End()
	for block := range source.All[ast.Stmt](c.fn.Body) {
		list := source.List(block)
		if len(list) == 0 || pos < block.Pos() || pos >= block.End() || !isReturn(list[len(list)-1]) && !source.IsBranch(list[len(list)-1], token.GOTO) {
			continue
		}
		if !slices.ContainsFunc(slices.Collect(source.All[*ast.BranchStmt](block)), func(jump *ast.BranchStmt) bool {
			return jump.Tok != token.GOTO || c.Info.Uses[jump.Label].Pos() > jump.Pos()
		}) {
			end = block.End()
		}
	}
	return end
}

// reads reports whether a statement, other than the blocks in it, can read the body or hand it on.
func (c *closer) reads(stmt ast.Stmt, s model.State) bool {
	var part ast.Node = stmt
	if exit, ok := stmt.(*ast.ReturnStmt); ok {
		if len(exit.Results) == 0 {
			return c.resp.Kind() == types.ResultVar
		}
		// A retry helper drops what its closure returns with an error.
		err := exit.Results[len(exit.Results)-1]
		if c.closure && c.node == c.fn.Node && len(exit.Results) == 2 && (c.MakesError(err) || slices.Contains(s.Errors, c.Var(err))) {
			part = err
		}
	}
	for n := range ast.Preorder(part) {
		id, ok := n.(*ast.Ident)
		if ok && c.Info.Uses[id] != nil && slices.Contains(c.holders, c.Var(id)) && (c.Stmt(id) == stmt || c.Func(id).Node != c.fn.Node) && c.reachesBody(id, true) {
			return true
		}
	}
	return false
}

// reachesBody reports whether a use of a response is more than a look at its status or headers.
func (e editor) reachesBody(use *ast.Ident, followCalls bool) bool {
	switch parent := e.Parent(use).(type) {
	case *ast.SelectorExpr:
		return !source.Is(e.Info.TypeOf(use), "*net/http.Response") || parent.Sel.Name == "Body" || parent.Sel.Name == "Write"
	case *ast.BinaryExpr:
		return false
	case *ast.CallExpr:
		if name := source.CalleeName(parent); name != nil && helper.ReadsOnlyHeaders(e.File, e.Info.Uses[name]) {
			return false
		}
		decl, i := source.Declaration(e.Fixer.Pass, parent), slices.Index(parent.Args, ast.Expr(use))
		if decl != nil && e.Holds(decl) && followCalls && i >= 0 && !e.Func(decl).Signature.Variadic() {
			uses := e.Uses(decl.Body, e.Func(decl).Signature.Params().At(i))
			return slices.ContainsFunc(uses, func(id *ast.Ident) bool { return e.reachesBody(id, false) })
		}
	}
	return !isAssigned(e.File, use)
}

// sortsOutcomes reports whether a statement branches on the response or an error. Its branches need no test of their own.
func (c *closer) sortsOutcomes(stmt ast.Stmt) bool {
	var test ast.Node
	switch stmt := stmt.(type) {
	case *ast.IfStmt:
		test = stmt.Cond
	case *ast.SwitchStmt:
		test = stmt
	default:
		return false
	}
	return slices.ContainsFunc(c.Variables(test), func(v *types.Var) bool { return v == c.resp || source.IsError(v.Type()) })
}
