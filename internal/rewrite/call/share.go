package call

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Share gives an attempt a part of the time that its retry has in all.
func (f Fixer) Share(s *model.Site, a *model.Attempt) []analysis.TextEdit {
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
		return f.Timeout(a.Call)
	}
	return f.try(a.At, func(e editor) {
		// A function that others call keeps its figure.
		if e.Holds(own) && e.Callee(own) == "context.WithTimeout" && (source.Within(own, s.Node) || a.Closure != nil && source.Within(own, a.Closure)) {
			e.Replace(own.Args[1], asArgument(e.At(own.Pos()).Duration(policy.AttemptTimeout)))
			e.DropUnused(e.Func(own))
		}
	}, func(e editor) { e.at(a.Call, e.addDeadline) })
}
