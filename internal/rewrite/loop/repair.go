package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// This file mends the bound that the author meant the retry to have.

// repairBound mends a case or a counter that fails to end the loop, and
// reports whether the retry then needs no other bound.
func (p *plan) repairBound() bool {
	if p.site.Bound.Limit != model.Endless {
		return false
	}
	timed := false
	for _, stmt := range p.round {
		for clause := range source.All[*ast.CommClause](stmt) {
			timed = p.leaveWhenDone(clause) || timed
		}
	}
	return timed || p.hoistCounter()
}

// leaveWhenDone makes a case for a context or a timer that covers the loop give
// up, if it does not. It reports whether that sets a limit on time.
func (p *plan) leaveWhenDone(clause *ast.CommClause) (timed bool) {
	comm, ok := clause.Comm.(*ast.ExprStmt)
	if !ok {
		return false
	}
	channel := ast.Unparen(comm.X).(*ast.UnaryExpr).X
	place := paths.Place{At: paths.End, Node: clause}
	n := len(clause.Body)
	breaks := n > 0 && source.IsBranch(clause.Body[n-1], token.BREAK)
	if breaks {
		place = before(clause.Body[n-1])
	}
	vars := p.variables(channel)
	if len(vars) != 1 || p.inside(vars[0]) || !slices.ContainsFunc(p.graph.At(place), p.failing) {
		return false
	}
	maker := ""
	if writes := p.assigns[vars[0]]; len(writes) == 1 {
		for call := range source.All[*ast.CallExpr](writes[0]) {
			maker = p.Callee(call)
			break
		}
	}

	var failure source.Failure
	switch {
	case p.Callee(channel) == "(context.Context).Done":
		failure = p.cancellation(place, p.Text(channel.(*ast.CallExpr).Fun.(*ast.SelectorExpr).X))
		timed = strings.HasPrefix(maker, "context.WithTimeout") || strings.HasPrefix(maker, "context.WithDeadline")
	case breaks && (maker == "time.After" || maker == "time.NewTimer") && len(p.Uses(p.site.Node, vars[0])) == 1:
		failure, timed = source.Failure{Format: "timed out"}, true
		if err := p.errorAt(place, paths.Only(p.graph.At(place), p.failing)); err != nil {
			failure = source.Because(err.Name()).Prefixed("timed out")
		}
	default:
		return false
	}
	exit, ok := p.fail(place, p.graph.At(place), failure)
	if !ok {
		return false
	}
	if breaks {
		p.patch.Replace(place.Node, source.Format(exit))
	} else {
		p.put(place, waiting, exit)
	}
	return timed
}

// hoistCounter moves a counter that each round declares anew to before the loop.
func (p *plan) hoistCounter() bool {
	for _, test := range p.capTests() {
		v := test.counter
		if _, counts := p.counters[v]; !counts || p.loop == nil || v.Pos() < p.round[0].Pos() {
			continue
		}
		decl := p.assigns[v][0]
		stmt := p.Stmt(decl)
		alone := len(p.Assigned(decl)) == 1 && slices.Contains(p.round, stmt)
		namesake := slices.ContainsFunc(p.variables(p.fn.Node), func(other *types.Var) bool { return other != v && other.Name() == v.Name() })
		if alone && !namesake && !p.polls() && p.Lookup(p.start().Pos(), v.Name()) == nil {
			p.put(before(p.start()), opening, p.patch.Cut(stmt))
			return true
		}
	}
	return false
}

// countSkipped increments the counter of the loop's condition for the failures
// that skip it, and reports whether that was possible.
func (p *plan) countSkipped() bool {
	limit, ok := p.headerCap()
	first, counts := p.counters[limit.counter]
	if !ok || !counts || first.Kind != paths.Number {
		return false
	}
	var skipping []*checkpoint
	for _, c := range p.checkpoints {
		var counted, skipped bool
		for s := range p.graph.After(c.place) {
			if s.Rounded && s.Place == p.top() && p.failing(s) {
				counted, skipped = counted || s.Of(limit.counter).N > first.N, skipped || s.Of(limit.counter).N == first.N
			}
		}
		if counted && skipped || !p.Visible(c.place.Pos(), limit.counter) {
			return false
		} else if skipped {
			skipping = append(skipping, c)
		}
	}
	for _, c := range skipping {
		c.bumps, c.count = true, limit.counter.Name()+"++"
	}
	return len(skipping) > 0
}

// authorsLimit returns the cap that the author set and some failures escape.
func (r *retry) authorsLimit() (comparison, bool) {
	limit, ok := r.headerCap()
	if tests := r.capTests(); !ok && len(tests) > 0 {
		limit, ok = tests[0].comparison, true
	}
	if !ok || r.polls() || r.varies(limit.limit) || !r.IsPure(limit.limit) || !r.Movable(limit.limit, r.round[0].Pos()) {
		return limit, false
	}
	const most = 100 // a higher one is meant as no limit at all
	n, constant := r.Int(limit.limit)
	if r.startsAtOne(limit.counter) {
		limit.op = token.LSS
	}
	return limit, !constant && limit.op != token.NEQ || 1 < n && n <= most
}

func (r *retry) startsAtOne(v *types.Var) bool {
	writes := r.assigns[v]
	if len(writes) == 0 {
		return false
	}
	first, _ := r.firstValue(writes[0], v)
	return first == 1
}
