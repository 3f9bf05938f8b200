package call

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Share gives an attempt a part of the time that its retry has in all.
func (f Fixer) Share(s *model.Site, a *model.Attempt) (*change.Fix, *reason.Reason) {
	const title = "Give each attempt a share of the time"
	policy := &f.Settings.Policy
	if policy.AttemptTimeout = roundDown(s.Total() / shares); a.Limit == 0 {
		policy.AttemptTimeout = min(policy.AttemptTimeout, policy.TotalBudget/shares)
	}
	for _, s := range f.Model.Sites() {
		for _, other := range s.Attempts {
			if s.Starved(other) {
				f.others = append(f.others, other.Call)
			}
		}
	}
	own, _ := a.ContextExpr.(*ast.CallExpr)
	if own == nil || a.SharesContext {
		fix, why := f.Timeout(a.Call)
		if fix != nil {
			fix.Title = title
		}
		return fix, why
	}
	fix := change.Timeout
	fix.Title = title
	return f.try(fix, a.At, "no context reaches just this attempt", func(e editor) {
		// A function that others call keeps its figure.
		if e.Holds(own) && e.Callee(own) == "context.WithTimeout" && (source.Within(own, s.Node) || a.Closure != nil && source.Within(own, a.Closure)) {
			e.Replace(own.Args[1], source.Compact(e.At(own.Pos()).Duration(policy.AttemptTimeout)))
			e.DropUnused(e.Func(own))
		}
	}, func(e editor) { e.atTarget(a.Call, editor.addDeadline) })
}
