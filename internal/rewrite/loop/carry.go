package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// carry has the error of an attempt keep its response, on the way up to the retry.
func (r *retry) carry(s *model.Site, a *model.Attempt) {
	if slices.Contains(r.carried, a) {
		return
	}
	r.carried = append(r.carried, a)
	for _, call := range a.Path[max(slices.Index(a.Path, a.Entry), 0):] {
		p := r.In(call, r.settings)
		if p == nil {
			r.Refuse(notEditable(call))
			return
		}
		fn := p.Func(call)
		if fn.Node == r.fn.Node {
			continue
		}
		exits := statusExits(s, a, fn)
		if len(exits) > 0 && r.attach(p, s, a, fn, exits) {
			return
		}
		for _, exit := range exits {
			r.passOn(p, fn, exit)
		}
	}
	callee := typeutil.StaticCallee(r.Info, a.Innermost())
	if callee == nil || !r.settings.Host.Env.TakesRequests || a.Direct || r.Pass.Module == nil || !strings.HasPrefix(callee.Pkg().Path()+"/", r.Pass.Module.Path+"/") {
		r.Refuse(statusLost(a.Innermost(), "another package turns the response into an error, and keeps too little of it"))
		return
	}
	name := callee.Name()
	if recv := callee.Signature().Recv(); recv != nil {
		owner := types.TypeString(recv.Type(), func(*types.Package) string { return "" })
		name = strings.TrimPrefix(owner, "*") + "." + name
	}
	r.review = wrapsErrors
	r.elsewhere = append(r.elsewhere, settings.Request{Package: callee.Pkg().Path(), Func: name, Edit: CarryEdit})
}

// CarryEdit is the request that [Fixer.Carry] answers.
const CarryEdit = "carry-response"

const wrapsErrors = "callers test the error with errors.Is or errors.As"

// Carry returns the fix that has the errors which a function makes of a status keep the response, for a retry in another package.
func (f Fixer) Carry(decl *ast.FuncDecl) (*change.Fix, *reason.Reason) {
	r, why := f.open(Job{Site: &model.Site{Form: model.Helper, Node: decl}})
	if why != nil {
		return nil, why
	}
	if !r.carryFrom(decl, nil) {
		r.Refuse(statusLost(decl, decl.Name.Name+" does not have the response where it makes an error of the status"))
	}
	return r.finish(new(change.Fix))
}

// carryFrom edits the function that has the response, or else those on the way to it, and reports whether there is one.
// No retry is in sight to tell which exits matter, so it takes all those that depend on the status.
func (r *retry) carryFrom(decl *ast.FuncDecl, seen []*ast.FuncDecl) (found bool) {
	p := r.In(decl, r.settings)
	if p == nil || slices.Contains(seen, decl) || p.Func(decl).ErrorResult() < 0 {
		return false
	}
	fn := p.Func(decl)
	for exit := range source.All[*ast.ReturnStmt](fn.Body) {
		resp := p.Local(exit.Pos(), func(v *types.Var) bool { return source.Is(v.Type(), "*net/http.Response") })
		if resp == nil || len(exit.Results) != fn.Signature.Results().Len() {
			continue
		}
		if err := exit.Results[fn.ErrorResult()]; !p.Info.Types[err].IsNil() && madeOfStatus(p, fn, err, resp) {
			r.wrapError(p, fn, err, resp)
			found = true
		}
	}
	if found {
		return true
	}
	for call := range source.All[*ast.CallExpr](fn.Body) {
		if callee := source.Declaration(r.Pass, call); callee == nil || !r.carryFrom(callee, append(seen, decl)) {
			continue
		}
		found = true
		for _, next := range append([]ast.Stmt{p.Stmt(call)}, source.List(p.Parent(p.Stmt(call)))...) {
			test, ok := next.(*ast.IfStmt)
			if ok && test.End() > call.End() && r.nonNil(test.Cond) != nil {
				if exit, ok := last(test.Body).(*ast.ReturnStmt); ok {
					r.passOn(p, fn, exit)
				}
				break
			}
		}
	}
	return found
}

// madeOfStatus reports whether an error is made from the status of a response, or because of it.
func madeOfStatus(p *source.Patch, fn *source.Func, err ast.Expr, resp *types.Var) bool {
	reads := func(n ast.Node) bool {
		return n != nil && slices.ContainsFunc(p.Uses(n, resp), func(id *ast.Ident) bool {
			selector, selects := p.Parent(id).(*ast.SelectorExpr)
			_, passed := p.Parent(id).(*ast.CallExpr)
			return passed || selects && strings.HasPrefix(selector.Sel.Name, "Status")
		})
	}
	for id := range source.All[*ast.Ident](err) {
		if v := p.Var(id); v != nil && source.IsError(v.Type()) && !p.IsSentinel(id) {
			// The last write before it gives the error.
			writes := slices.DeleteFunc(p.Writes(fn.Body, v), func(n ast.Node) bool { return n.Pos() > err.Pos() })
			return reads(err) || len(writes) > 0 && reads(writes[len(writes)-1])
		}
	}
	if call, ok := err.(*ast.CallExpr); reads(err) || ok && len(p.Uses(call, resp)) > 0 {
		return reads(err) // and not of the body, as in decoding it
	}
	test, ok := p.Parent(p.Parent(p.Stmt(err))).(*ast.IfStmt)
	_, inCase := p.Parent(p.Stmt(err)).(*ast.CaseClause)
	return ok && reads(test.Cond) || inCase && reads(p.Stmt(p.Parent(p.Stmt(err)))) || p.Stmt(err) == last(fn.Body) && reads(fn.Body)
}

// wrapError adds the response to an error, unless an earlier fix has.
func (r *retry) wrapError(p *source.Patch, fn *source.Func, err ast.Expr, resp *types.Var) {
	before, after, _ := strings.Cut(helper.Call(p.At(err.Pos()), r.settings, "WithResponse", "\x00", resp.Name()), "\x00")
	if strings.HasPrefix(p.Text(err), before) {
		p.Replace(source.Span(err.Pos(), err.Pos()+1), before[:1]) // so that a request for it is still answered
		return
	}
	r.checkIdentity(p, fn, err)
	p.Insert(err.Pos(), before)
	p.Insert(err.End(), after)
}

func badStatuses(s *model.Site, a *model.Attempt, stmt ast.Stmt) []model.State {
	return only(s.StatesBefore(stmt), func(st model.State) bool {
		return st.Attempt == a && st.Repeats && !st.Later && st.Outcomes.Meets(outcome.Statuses)
	})
}

// statusExits returns the statements of a function that return after a status which is then repeated.
func statusExits(s *model.Site, a *model.Attempt, fn *source.Func) (exits []*ast.ReturnStmt) {
	for ret := range source.All[*ast.ReturnStmt](fn.Body) {
		if len(badStatuses(s, a, ret)) > 0 {
			exits = append(exits, ret)
		}
	}
	return exits
}

// attach adds the response to the errors of some exits, if it is in sight at all of them.
func (r *retry) attach(p *source.Patch, s *model.Site, a *model.Attempt, fn *source.Func, exits []*ast.ReturnStmt) bool {
	responses := make([]*types.Var, len(exits))
	for i, exit := range exits {
		for _, v := range badStatuses(s, a, exit)[0].Responses {
			if p.Visible(exit.Pos(), v) && source.Is(v.Type(), "*net/http.Response") {
				responses[i] = v
			}
		}
		if responses[i] == nil {
			return false
		}
	}
	index := fn.ErrorResult()
	for i, exit := range exits {
		switch {
		case index >= 0 && len(exit.Results) == 0:
			name := fn.Signature.Results().At(index).Name()
			p.Before(exit, name+" = "+helper.Call(p.At(exit.Pos()), r.settings, "WithResponse", name, responses[i].Name()))
		case index < 0 || len(exit.Results) != fn.Signature.Results().Len() || !isError(p, exit.Results[index], badStatuses(s, a, exit)):
			r.Refuse(statusLost(exit, "the function that gets the response returns no error that could carry it"))
		case !r.failedReading(p, exit, responses[i]) || len(exits) == 1:
			r.wrapError(p, fn, exit.Results[index], responses[i])
		}
	}
	return true
}

// isError reports whether e may be relied on to hold an error in some states.
func isError(p *source.Patch, e ast.Expr, states []model.State) bool {
	if v := p.Var(e); v != nil && !p.IsSentinel(e) {
		return !slices.ContainsFunc(states, func(s model.State) bool { return !slices.Contains(s.Errors, v) })
	}
	return !p.Info.Types[e].IsNil()
}

// failedReading reports whether an exit is for an error in reading the body, before any look at the status.
func (r *retry) failedReading(p *source.Patch, exit *ast.ReturnStmt, resp *types.Var) bool {
	test, ok := p.Parent(p.Parent(exit)).(*ast.IfStmt)
	return ok && r.nonNil(test.Cond) != nil && !slices.ContainsFunc(p.Uses(p.Func(exit).Body, resp), func(id *ast.Ident) bool {
		selector, ok := p.Parent(id).(*ast.SelectorExpr)
		return id.Pos() < exit.Pos() && (!ok || strings.HasPrefix(selector.Sel.Name, "Status"))
	})
}

// checkIdentity refuses to wrap an error that the package compares or asserts, and has others who may checked.
func (r *retry) checkIdentity(p *source.Patch, fn *source.Func, err ast.Expr) {
	if p.MakesError(err) {
		return
	}
	roots := []ast.Node{err}
	if v := p.Var(err); v != nil {
		roots = append(roots, p.Writes(fn.Body, v)...)
	}
	var marks []types.Object
	unseen := false
	for i := 0; i < len(roots); i++ {
		for id := range source.All[*ast.Ident](roots[i]) {
			obj := p.Info.Uses[id]
			if obj == nil || obj.Pkg() == nil || obj.Parent() != obj.Pkg().Scope() {
				continue
			}
			if _, isFunc := obj.(*types.Func); !isFunc && (source.IsError(obj.Type()) || source.IsError(types.NewPointer(obj.Type()))) {
				marks = append(marks, obj)
			}
		}
		for call := range source.All[*ast.CallExpr](roots[i]) {
			if decl := source.Declaration(p.Pass, call); decl != nil && !slices.Contains(roots, ast.Node(decl)) && source.IsError(p.Info.TypeOf(call)) {
				roots = append(roots, decl)
			}
			// An error that another package makes of the response may be of any type.
			unseen = unseen || source.Declaration(p.Pass, call) == nil && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return source.IsResponse(p.Info.TypeOf(arg)) })
		}
	}
	for _, file := range p.Pass.Files {
		for n := range ast.Preorder(file) {
			if slices.ContainsFunc(compared(n), func(e ast.Expr) bool { return slices.Contains(marks, p.Info.Uses[source.LastName(e)]) }) {
				r.Refuse(statusLost(n, "wrapping the error to carry the response would break this package's comparison of it; use errors.Is or errors.As there"))
			}
		}
	}
	if known := slices.ContainsFunc(marks, types.Object.Exported); (known || unseen) && source.Published(p.Pass) {
		r.Refuse(statusLost(err, "wrapping the error would break callers that compare it or assert its type; read the status, and Retry-After, from that error"))
	} else if known && p.Pass.Pkg.Name() != "main" {
		r.review = wrapsErrors
	}
}

// compared returns the values or types that n holds an error against.
func compared(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.BinaryExpr:
		if n.Op == token.EQL || n.Op == token.NEQ {
			return []ast.Expr{n.X, n.Y}
		}
	case *ast.CaseClause:
		return n.List
	case *ast.TypeAssertExpr:
		return []ast.Expr{n.Type}
	}
	return nil
}

// passOn sees to it that an exit between the response and the retry wraps the error that it got.
func (r *retry) passOn(p *source.Patch, fn *source.Func, exit *ast.ReturnStmt) {
	index := fn.ErrorResult()
	if index >= 0 && len(exit.Results) == 0 {
		return
	}
	if index < 0 || index >= len(exit.Results) {
		r.Refuse(statusLost(exit, "the error does not get from the response to the retry"))
		return
	}
	call, ok := exit.Results[index].(*ast.CallExpr)
	if !ok && p.Var(exit.Results[index]) != nil && !p.IsSentinel(exit.Results[index]) {
		return
	}
	cause := -1
	if ok {
		cause = slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return p.Var(arg) != nil && source.IsError(p.Info.TypeOf(arg)) })
	}
	switch {
	case cause < 0:
		r.Refuse(statusLost(exit, "the error does not get from the response to the retry"))
	case p.Callee(call) == "fmt.Errorf" && !strings.Contains(p.String(call.Args[0]), "%w"):
		lit, ok := call.Args[0].(*ast.BasicLit)
		if !ok || !strings.Contains(lit.Value, "%") || cause != len(call.Args)-1 {
			r.Refuse(statusLost(exit, "the error is only quoted on its way to the retry; wrap it with %w"))
			return
		}
		verb := lit.Pos() + token.Pos(strings.LastIndex(lit.Value, "%")+1)
		if p.Text(source.Span(verb, verb+1)) == "+" {
			p.Replace(source.Span(verb, verb+2), "w")
		} else {
			p.Replace(source.Span(verb, verb+1), "w")
		}
	}
}
