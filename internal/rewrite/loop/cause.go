package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A cause holds the variables that say why an attempt failed. With both an
// error and a status, the error is nil where the status is the cause.
type cause struct {
	err    *types.Var
	status source.Failure
}

func (r *retry) causeAt(place paths.Place, steps []*paths.Step) (cause, bool) {
	if err := r.errorAt(place, steps); err != nil {
		return cause{err: err}, true
	}
	if status, ok := r.statusAt(place, steps); ok {
		return cause{status: status}, true
	}
	err := r.errorAt(place, paths.Only(steps, func(s *paths.Step) bool { return s.Outcome.Status == 0 }))
	if err == nil || !source.Is(err.Type(), "error") {
		return cause{}, false
	}
	status, ok := r.statusAt(place, paths.Only(steps, func(s *paths.Step) bool { return !s.Of(err).NonNil() }))
	if !ok {
		status = source.Failure{Format: "no success"}
	}
	return cause{err, status}, true
}

// statusAt describes the status that each of the steps has.
func (r *retry) statusAt(place paths.Place, steps []*paths.Step) (source.Failure, bool) {
	if resp := r.responseAt(place, steps); resp != nil {
		format, name := "%s", "Status"
		if paths.Member(resp.Type(), name) == nil {
			format, name = "status %d", "StatusCode"
		}
		if _, method := paths.Member(resp.Type(), name).(*types.Func); method {
			name += "()"
		}
		return source.Failure{Format: format, Args: []string{resp.Name() + "." + name}}, true
	}
	status := r.graph.Holder(place, steps, func(v *types.Var, s *paths.Step) bool { return s.HoldsStatus(v) })
	if status == nil {
		return source.Failure{}, false
	}
	return source.Failure{Format: "status %d", Args: []string{status.Name()}}, true
}

func (p *plan) knowsCause(place paths.Place) bool {
	_, ok := p.causeAt(place, paths.Only(p.graph.At(place), p.failing))
	return ok || p.canName(place)
}

// cause returns why some steps have failed, and any statement that must come before its use.
func (p *plan) cause(place paths.Place, steps []*paths.Step) (setup string, failure source.Failure) {
	c, ok := p.causeAt(place, steps)
	switch {
	case !ok && p.canName(place):
		p.namedError = p.local("err", "attemptErr")
		return "", source.Because(p.namedError)
	case c.err == nil:
		return "", c.status
	case c.status.Format != "":
		setup = when(c.err.Name()+" == nil", c.err.Name()+" = "+p.at(place).Error(c.status))
	}
	return setup, source.Because(c.err.Name())
}

// unnamed returns the only attempt, if a condition does nothing but compare its error with nil.
func (r *retry) unnamed() *ast.CallExpr {
	if len(r.entries) == 0 || slices.ContainsFunc(r.entries, func(call *ast.CallExpr) bool { return call != r.entries[0] }) {
		return nil
	}
	test, ok := r.Parent(r.entries[0]).(*ast.BinaryExpr)
	if !ok || !r.Info.Types[test.Y].IsNil() || !paths.IsError(r.Info.TypeOf(test.X)) {
		return nil
	}
	switch stmt := r.Parent(test).(type) {
	case *ast.IfStmt:
		ok = stmt.Init == nil
	case *ast.ForStmt:
		ok = stmt == r.loop && stmt.Init == nil && stmt.Post == nil && test.Op == token.NEQ
	default:
		ok = false
	}
	if !ok {
		return nil
	}
	return r.entries[0]
}

// canName reports whether an error that has no name would be in scope at a place, if it had one.
func (r *retry) canName(place paths.Place) bool {
	call := r.unnamed()
	return call != nil && source.Within(source.Span(place.Pos(), place.Pos()), r.Parent(r.Parent(call))) && place.Pos() > call.End()
}

// cancellation returns the failure of a retry whose context has ended.
func (p *plan) cancellation(place paths.Place, ctx string) source.Failure {
	err := p.errorAt(place, paths.Only(p.graph.At(place), func(s *paths.Step) bool { return s.Repeats }))
	switch {
	case err == nil || p.site.Supervisor:
		return source.Because(ctx + ".Err()")
	case p.AtLeast("go1.20"):
		return source.Because(err.Name()).Prefixed("%w", ctx+".Err()")
	}
	return source.Failure{Format: "%w: %v", Args: []string{ctx + ".Err()", err.Name()}}
}

// context spells the context that covers the whole retry, if it can be named at a place.
func (r *retry) context(place paths.Place) string {
	detached := false
	for _, stmt := range r.round {
		for call := range source.All[*ast.CallExpr](stmt) {
			detached = detached || slices.Contains([]string{"context.Background", "context.TODO", "context.WithoutCancel"}, r.Callee(call))
		}
	}
	covers := func(v *types.Var) bool {
		own := v.Kind() == types.ParamVar && v.Pos() > r.fn.Node.Pos()
		return !r.inside(v) && len(r.writes(v)) == 0 && !r.isBackground(v) && (own && !detached || len(r.Uses(r.site.Node, v)) > 0)
	}
	if v := r.Local(place.Pos(), func(v *types.Var) bool { return source.Is(v.Type(), "context.Context") && covers(v) }); v != nil {
		return v.Name()
	}
	// A request that is sent has the context of its attempts; one that is served may not.
	if v := r.Local(place.Pos(), func(v *types.Var) bool {
		return source.Is(v.Type(), "*net/http.Request") && v.Kind() == types.ParamVar && len(r.Uses(r.site.Node, v)) > 0 && !detached &&
			(r.site.Transport || len(r.writes(v)) == 0)
	}); v != nil {
		return v.Name() + ".Context()"
	}
	return ""
}

func (r *retry) isBackground(v *types.Var) bool {
	writes := r.Writes(r.Syntax, v)
	if len(writes) != 1 || r.ValueOf(writes[0], v) == nil {
		return false
	}
	name := r.Callee(r.ValueOf(writes[0], v))
	return name == "context.Background" || name == "context.TODO"
}
