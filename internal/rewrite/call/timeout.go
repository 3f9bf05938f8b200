package call

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/directive"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Timeout limits each attempt of a call, and no other call.
func (f Fixer) Timeout(c *model.Call) []analysis.TextEdit {
	return f.try(c.At,
		func(e editor) { e.limitOwnClient(c) },
		func(e editor) { e.at(c, e.replaceDefaultClient) },
		func(e editor) { e.at(c, e.limitDial) },
		func(e editor) { e.at(c, e.limitRequest) },
		func(e editor) { e.at(c, e.copyClient) },
		func(e editor) { e.at(c, e.addDeadline) },
		func(e editor) { e.at(c, e.wrapInDeadline) },
	)
}

// at applies a plan to the call where the timeout of c belongs.
func (e editor) at(c *model.Call, plan func(*ast.CallExpr)) {
	if call := e.target(c); call != nil {
		plan(call)
	}
}

// target returns the call in this file where a timeout belongs, or nil.
//
// That is the reported call, unless one nearer to the operation is better: it
// is inside a loop that the deadline must not cover, or no one else would see it change.
func (e editor) target(c *model.Call) *ast.CallExpr {
	path := c.Path[max(0, slices.Index(c.Path, c.At)):]
	for len(path) > 1 && e.Holds(path[0]) && e.Holds(path[1]) &&
		(!e.carriesContext(path[0]) || e.Model.ExtentOf(path[0]) != model.Once || e.allCallersAreReported(path[0])) {
		path = path[1:]
	}
	if len(path) == 0 || !e.Holds(path[0]) || e.Model.ExtentOf(path[0]) == model.OpenEnded {
		return nil
	}
	return cmp.Or(e.roundTripUnder(path[0]), path[0])
}

// roundTripUnder returns the call that a transport in this file repeats for a client's call, or nil.
func (e editor) roundTripUnder(call *ast.CallExpr) *ast.CallExpr {
	for _, layer := range e.Model.RetriesUnder(call) {
		for _, s := range e.Model.Sites() {
			if s.Transport && s.Node == layer.Node && len(s.Attempts) == 1 && s.Attempts[0].Entry != nil && e.Holds(s.Attempts[0].Entry) {
				return s.Attempts[0].Entry
			}
		}
	}
	return nil
}

// allCallersAreReported reports whether each use of the function that a call runs is a call that lacks a timeout.
func (e editor) allCallersAreReported(call *ast.CallExpr) bool {
	decl := e.declaration(call)
	if decl == nil || decl.Name.IsExported() {
		return false
	}
	reported := make(map[*ast.CallExpr]bool)
	for _, c := range e.unlimited() {
		for _, other := range c.Path[max(0, slices.Index(c.Path, c.At)):] {
			if e.Holds(other) && e.declaration(other) == decl {
				reported[other] = true
			}
		}
	}
	return e.Occurrences(decl.Name.Name) == len(reported)+1
}

// isOnlyUse reports whether nothing but id can refer to the function that it names.
func (e editor) isOnlyUse(id *ast.Ident) bool {
	return !id.IsExported() && e.Occurrences(id.Name) == 2
}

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

// timeout returns the limit for some calls. It leaves room for another attempt within the author's own budget.
func (f Fixer) timeout(calls ...*ast.CallExpr) time.Duration {
	limit := f.Settings.Policy.AttemptTimeout
	if f.Model.ExtentOf(calls[0]) == model.Retried {
		return f.Settings.Policy.TotalBudget // the attempts beneath it are out of reach
	}
	for _, call := range calls {
		for _, s := range f.retriesOf(call) {
			if total := s.Bound.Total; total > 0 && total < 2*limit {
				limit = roundDown(total / shares)
			}
		}
	}
	return limit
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
