package call

import (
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

// at applies a plan to the call on the way to the operation where a timeout belongs.
//
// That is the reported call, unless it has nothing to carry a deadline, or does
// more than one attempt: it may be a retry, or run for the life of the process.
func (e editor) at(c *model.Call, plan func(*ast.CallExpr)) {
	path := c.Path[max(0, slices.Index(c.Path, c.At)):]
	for i := len(path) - 1; i > 0; i-- {
		if e.repeats(path[i]) {
			path = path[i:]
			break
		}
	}
	for len(path) > 1 && (!e.carriesContext(path[0]) || e.Holds(path[1]) && e.isSoleWayTo(path[0], path[1])) {
		path = path[1:]
	}
	if len(path) > 0 && e.Holds(path[0]) {
		plan(path[0])
	}
}

// repeats reports whether one run of the declaration that holds a call can make it many times, or outlast it.
func (e editor) repeats(call *ast.CallExpr) bool {
	file := source.Open(e.Fixer.Pass, call)
	if file == nil {
		return false
	}
	there := editor{e.Fixer, file.Patch()}
	_, spawned := there.Stmt(call).(*ast.GoStmt)
	fn := there.Func(call)
	return spawned || there.loop(call) != nil || fn != nil && fn.Name == "" || slices.ContainsFunc(e.Model.Sites(), func(s *model.Site) bool {
		return s.Form == model.Recursion && source.Within(call, s.Node)
	})
}

// isSoleWayTo reports whether inner is in a function that only outer calls, so that no one else sees it change.
func (e editor) isSoleWayTo(outer, inner *ast.CallExpr) bool {
	name := source.CalleeName(outer)
	return name != nil && name.Name == e.Func(inner).Name && e.isOnlyUse(name)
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
	return slices.DeleteFunc(calls, f.isSilenced)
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

// timeout returns the limit for some calls. It leaves room for another attempt within the author's own budget.
func (f Fixer) timeout(calls ...*ast.CallExpr) time.Duration {
	const shares = 3
	limit := f.AttemptTimeout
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
