package loop

import (
	"go/ast"
	"go/types"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Refresh returns the fix that starts a retry's state afresh for each call, or after each connection.
func (f Fixer) Refresh(s *model.Site, stale *model.Stale) (*change.Fix, *reason.Reason) {
	r, why := f.open(Job{Site: s})
	if why != nil {
		return nil, why
	}
	state, _ := stale.At.(ast.Expr)
	switch at := stale.At.(type) {
	case *ast.IncDecStmt:
		state = at.X
	case *ast.CallExpr:
		state = at.Fun.(*ast.SelectorExpr).X
	}
	reset := r.Text(state) + ".Reset()"
	_, number := r.Info.TypeOf(state).Underlying().(*types.Basic)
	if number && stale.Initial != nil && r.Holds(stale.Initial) && r.IsPure(stale.Initial) {
		reset = r.Text(state) + " = " + r.Text(stale.Initial)
	} else if number && (stale.Counter || stale.Initial == nil && !isDuration(r.Info.TypeOf(state))) {
		reset = r.Text(state) + " = 0"
	} else if number {
		return nil, tangled(state, "the first value of "+stale.Name+" is not known; set it back to that after each connection")
	}
	start := r.Stmt(s.Node)
	switch {
	case stale.AcrossCalls && start != nil && r.makeLocal(r.Var(state), start):
		return r.finish(&change.Fix{Title: "Give each call its own " + stale.Name})
	case !number && source.Member(r.Info.TypeOf(state), "Reset") == nil:
		r.Refuse(tangled(state, stale.Name+" cannot be reset; make it anew for each call"))
	case stale.AcrossCalls && start != nil:
		r.Before(start, reset)
	default:
		r.onSuccess(reset)
	}
	return r.finish(&change.Fix{Title: "Reset " + stale.Name})
}

// makeLocal moves the declaration of a variable that only the retry uses to just before it, and reports whether it could.
// Unlike a reset, that is also right when calls overlap.
func (r *retry) makeLocal(v *types.Var, start ast.Stmt) bool {
	if v == nil || v.Exported() || r.JumpsOver(start) {
		return false
	}
	writes := r.Writes(r.Syntax, v)
	if len(writes) == 0 || len(r.Assigned(writes[0])) != 1 {
		return false
	}
	value, decl := r.ValueOf(writes[0], v), writes[0]
	if group, ok := r.Parent(decl).(*ast.GenDecl); ok && !group.Lparen.IsValid() {
		decl = group
	}
	private := len(r.Uses(r.Syntax, v)) == len(r.Uses(r.Site.Node, v)) && (v.Kind() != types.PackageVar || r.Occurrences(v.Name()) == len(r.Uses(r.Site.Node, v))+1)
	if !private || value == nil || !r.Movable(value, start.Pos()) || r.Info.Types[value].IsNil() {
		return false
	}
	r.Before(start, source.Lines(r.Text(source.Span(r.Whole(decl).Pos(), decl.Pos()))+v.Name()+" := "+r.Block(value)))
	r.Delete(r.Whole(decl))
	return true
}
