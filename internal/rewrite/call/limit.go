package call

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/directive"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// unlimited returns the calls that are reported for having no timeout.
func (f Fixer) unlimited() (calls []*model.Call) {
	for _, c := range f.Model.Calls() {
		if c.Hangs() || c.StallsHandler() {
			calls = append(calls, c)
		}
	}
	for _, s := range f.Model.Sites() {
		for _, a := range s.Attempts {
			if s.AttemptHangs(a) {
				calls = append(calls, a.Call)
			}
		}
	}
	return append(slices.DeleteFunc(calls, f.isSilenced), f.others...)
}

// isSilenced reports whether a directive says that a call is meant to have no timeout.
func (f Fixer) isSilenced(c *model.Call) bool {
	i := slices.IndexFunc(f.Pass.Files, func(file *ast.File) bool { return c.At != nil && source.Within(c.At, file) })
	return i < 0 || slices.ContainsFunc(directive.Read(f.Pass.Fset, f.Pass.Files[i]), func(d *directive.Directive) bool {
		return slices.ContainsFunc([]string{"none", "handler", "attempt"}, func(check string) bool {
			return d.Silences("missingtimeout/"+check, c.At.Pos(), c.At.End())
		})
	})
}

// rivals returns the calls in the function of call that may get a timeout, in order.
func (e editor) rivals(call *ast.CallExpr) []*ast.CallExpr {
	rivals, fn := []*ast.CallExpr{call}, e.Func(call)
	for _, c := range e.unlimited() {
		for _, other := range c.Path {
			if fn != nil && source.Within(other, fn.Body) && e.Func(other).Node == fn.Node {
				rivals = append(rivals, other)
			}
		}
	}
	slices.SortFunc(rivals, func(a, b *ast.CallExpr) int { return int(a.Lparen - b.Lparen) })
	return slices.Compact(rivals)
}

// retriesOf returns the retries that repeat a call.
func (f Fixer) retriesOf(call *ast.CallExpr) []*model.Site {
	return slices.DeleteFunc(slices.Clone(f.Model.Sites()), func(s *model.Site) bool {
		return !slices.ContainsFunc(s.Attempts, func(a *model.Attempt) bool { return slices.Contains(a.Path, call) })
	})
}

// shares is how many attempts a budget is divided among.
const shares = 3

// limit spells the timeout of some calls, for the place of n: the package's own if it has one, or else that
// of the settings. It leaves room for another attempt within the author's budget.
func (e editor) limit(n ast.Node, protocol catalog.Protocol, calls ...*ast.CallExpr) string {
	s, limit := e.At(n.Pos()), e.Settings.Policy.AttemptTimeout
	var budget time.Duration
	for _, call := range calls {
		// The attempts of a retry beneath the call are out of reach.
		retries := e.retriesOf(call)
		if len(retries) == 0 || e.Model.ExtentOf(call) == model.Retried {
			limit = e.Settings.Policy.TotalBudget
			continue
		}
		for _, retry := range retries {
			budget = max(budget, retry.Bound.Total)
		}
	}
	if budget > 0 && budget < 2*limit {
		return s.Duration(roundDown(budget / shares))
	}
	for _, name := range e.Fixer.Pass.Pkg.Scope().Names() {
		own, ok := e.Fixer.Pass.Pkg.Scope().Lookup(name).(*types.Const)
		if ok && source.Is(own.Type(), "time.Duration") && catalog.NamesTimeout(protocol, name) && s.Sees(own) && e.others == nil {
			if d, _ := constant.Int64Val(own.Val()); time.Duration(d) >= time.Second && (budget == 0 || time.Duration(d) <= budget/2) {
				return name
			}
		}
	}
	return s.Duration(limit)
}

func roundDown(d time.Duration) time.Duration {
	for _, unit := range []time.Duration{time.Second, 100 * time.Millisecond, time.Millisecond} {
		if d >= unit {
			return d.Truncate(unit)
		}
	}
	return d
}

// asArgument spells a product as gofmt does among several arguments.
func asArgument(product string) string { return strings.ReplaceAll(product, " * ", "*") }
