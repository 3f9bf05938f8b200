package call

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A census holds what the fixes of calls must know of each other.
type census struct {
	unlimited map[*ast.CallExpr][]*model.Call // those that are reported for having no timeout, by each call on their paths
	retries   map[*ast.CallExpr][]*model.Site // that repeat a call
	timeouts  []*types.Const                  // the package's durations
}

func (f Fixer) census() *census {
	return source.Shared(f.Pass, func() *census {
		all := &census{unlimited: make(map[*ast.CallExpr][]*model.Call), retries: make(map[*ast.CallExpr][]*model.Site)}
		count := func(c *model.Call, hangs bool) {
			if hangs && !f.isSilenced(c) {
				for _, call := range c.Path {
					all.unlimited[call] = append(all.unlimited[call], c)
				}
			}
		}
		for _, c := range f.Model.Calls() {
			count(c, c.Hangs() || c.StallsHandler())
		}
		for _, s := range f.Model.Sites() {
			for _, a := range s.Attempts {
				count(a.Call, s.AttemptHangs(a))
				for _, call := range a.Path {
					all.retries[call] = append(all.retries[call], s)
				}
			}
		}
		for _, name := range f.Pass.Pkg.Scope().Names() {
			if own, ok := f.Pass.Pkg.Scope().Lookup(name).(*types.Const); ok && source.Is(own.Type(), "time.Duration") {
				all.timeouts = append(all.timeouts, own)
			}
		}
		return all
	})
}

// unlimited returns the calls that are to get a timeout and that pass through call.
func (f Fixer) unlimited(call *ast.CallExpr) []*model.Call {
	others := slices.DeleteFunc(slices.Clone(f.others), func(c *model.Call) bool { return !slices.Contains(c.Path, call) })
	return append(others, f.census().unlimited[call]...)
}

// isSilenced reports whether a directive says that a call is meant to have no timeout.
func (f Fixer) isSilenced(c *model.Call) bool {
	if c.At == nil {
		return true
	}
	file := source.Open(f.Pass, c.At)
	return file == nil || slices.ContainsFunc([]string{"none", "handler", "attempt"}, func(check string) bool {
		return file.Silences("missingtimeout/"+check, c.At)
	})
}

// rivals returns the calls in the function of call that may get a timeout, in order.
func (e editor) rivals(call *ast.CallExpr) []*ast.CallExpr {
	fn := e.Func(call)
	if fn == nil {
		return []*ast.CallExpr{call}
	}
	return slices.DeleteFunc(slices.Collect(source.All[*ast.CallExpr](fn.Body)), func(other *ast.CallExpr) bool {
		return other != call && len(e.unlimited(other)) == 0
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
		// The attempts of a retry beneath the call are out of reach. A server may take a while over a transfer,
		// and a function that sends any request serves the slowest of them.
		retries := e.census().retries[call]
		slow := protocol == catalog.HTTP && e.others == nil && slices.ContainsFunc(e.unlimited(call), func(c *model.Call) bool { return e.Transfers(c) || e.sendsAnything(c) })
		if len(retries) == 0 || slow || e.Model.ExtentOf(call) == model.Retried {
			limit = e.Settings.Policy.TotalBudget
		}
		for _, retry := range retries {
			budget = max(budget, retry.Bound.Total)
		}
	}
	if budget > 0 && budget < 2*limit {
		return s.Duration(roundDown(budget / shares))
	}
	for _, own := range e.census().timeouts {
		d, _ := constant.Int64Val(own.Val())
		fits := time.Duration(d) >= time.Second && (budget == 0 || time.Duration(d) <= budget/2)
		if fits && catalog.NamesTimeout(protocol, own.Name()) && s.Sees(own) && e.others == nil {
			return own.Name()
		}
	}
	return s.Duration(limit)
}

// sendsAnything reports whether the function that sends an HTTP request is given it, or its method.
func (f Fixer) sendsAnything(c *model.Call) bool {
	if c.Protocol != catalog.HTTP || c.Innermost() == nil {
		return false
	}
	file := source.Open(f.Pass, c.Innermost())
	if file == nil || file.Func(c.Innermost()) == nil {
		return false
	}
	given := func(match func(*types.Var) bool) bool {
		return file.Local(c.Innermost().Pos(), func(v *types.Var) bool { return v.Kind() == types.ParamVar && match(v) }) != nil
	}
	handles := given(func(v *types.Var) bool { return source.Is(v.Type(), "net/http.ResponseWriter") })
	return !handles && given(func(v *types.Var) bool { return isRequest(v.Type()) || catalog.IsMethod(v.Name()) })
}

func roundDown(d time.Duration) time.Duration {
	for _, unit := range []time.Duration{time.Second, 100 * time.Millisecond, time.Millisecond} {
		if d >= unit {
			return d.Truncate(unit)
		}
	}
	return d
}
