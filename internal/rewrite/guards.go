package rewrite

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/guard"
)

// Breaker sends a call through a circuit breaker. Others holds all the calls that lack one.
func (f *Fixer) Breaker(call *ast.CallExpr, others []*ast.CallExpr) (*Fix, *reason.Reason) {
	return f.guards().Breaker(call, others)
}

// Limit limits how many goroutines of a loop are at work. Rank tells it from the others in its function.
func (f *Fixer) Limit(s model.GoroutineLoop, rank int) (*Fix, *reason.Reason) {
	return f.guards().Limit(s, rank)
}

// Protect gives a server timeouts, and has it shed load. All holds the servers of the package.
func (f *Fixer) Protect(s *model.Server, all []*model.Server) (*Fix, *reason.Reason) {
	return f.guards().Protect(s, all)
}

func (f *Fixer) guards() guard.Fixer { return guard.Fixer{Pass: f.pass, Settings: f.settings} }
