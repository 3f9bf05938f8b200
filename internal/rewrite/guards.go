package rewrite

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/guard"
)

// Share leaves time for further attempts.
func (f *Fixer) Share(s *model.Site, a *model.Attempt) *Fix {
	return offer("Give each attempt a share of the time", "check that the slowest good call fits in it", f.calls().Share(s, a))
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
