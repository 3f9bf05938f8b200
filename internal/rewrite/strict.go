package rewrite

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/guard"
	"github.com/retryvet/retryvet/internal/rewrite/loop"
)

// Tighten mends the fault that a check of missingbudget finds in the schedule of a retry.
func (f *Fixer) Tighten(s *model.Site, category string) *Fix {
	part := map[string]loop.Parts{"attempts": loop.Fewer, "total": loop.Budget | loop.Restrain, "deaf-wait": loop.Listen}[category]
	return f.mend(s, part, map[string]change.Parts{"attempts": change.Fewer, "total": change.Budget, "deaf-wait": change.Listen}[category])
}

// Grow makes a wait that has jitter grow.
func (f *Fixer) Grow(s *model.Site) *Fix {
	return f.mend(s, loop.Grow, change.Grow)
}

// Share leaves time for further attempts.
func (f *Fixer) Share(s *model.Site, a *model.Attempt) *Fix {
	return offer("Give each attempt a share of the time", "check that the slowest good call fits in it", f.calls().Share(s, a))
}

// Log logs each decision of a retry.
func (f *Fixer) Log(s *model.Site) *Fix {
	return f.mend(s, loop.Log, change.Log)
}

// KeepError makes a retry that gives up say why.
func (f *Fixer) KeepError(s *model.Site, drop *model.Drop) *Fix {
	if drop.Unread != nil {
		return offer("Log the last error", "check whether it should be returned instead", f.loops().LogUnread(s, drop.Unread))
	}
	return f.mend(s, loop.Keep, change.Keep)
}

// Context gives a call of the standard library a context.
func (f *Fixer) Context(call *ast.CallExpr) *Fix {
	edits, placeholder := f.calls().Context(call)
	if placeholder {
		return offer("Pass context.TODO", "check whether the function can take its caller's context instead", edits)
	}
	return offer("Pass a context", "check that the call may end when the context does", edits)
}

// Breaker sends a call through a circuit breaker. Others holds all the calls that lack one.
func (f *Fixer) Breaker(call *ast.CallExpr, others []*ast.CallExpr) *Fix {
	return offer("Call through a shared circuit breaker", "check that only failures of the dependency come back as errors", f.guards().Breaker(call, others))
}

// Limit limits how many goroutines of a loop are at work. Rank tells it from the others in its function.
func (f *Fixer) Limit(s model.GoroutineLoop, rank int) *Fix {
	return offer("Limit the calls in flight", "check that no goroutine waits for another", f.guards().Limit(s, rank))
}

// Protect gives a server timeouts, and has it shed load. All holds the servers of the package.
func (f *Fixer) Protect(s *model.Server, all []*model.Server) *Fix {
	return offer("Set timeouts and shed load", "check the limit, and that the slowest upload and response fit", f.guards().Protect(s, all))
}

func (f *Fixer) guards() guard.Fixer { return guard.Fixer{Pass: f.pass, Policy: f.settings.Policy} }
