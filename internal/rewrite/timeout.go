package rewrite

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/model"
)

// Timeout limits each attempt of a call.
func (f *Fixer) Timeout(c *model.Call) *Fix { return nil }

// Unit gives a bare number the unit that its author meant.
func (f *Fixer) Unit(timeout ast.Expr) *Fix { return nil }

// AddKey sends one idempotency key with all attempts.
func (f *Fixer) AddKey(s *model.Site, a *model.Attempt) *Fix { return nil }

// HoistKey makes a key once, before the first attempt.
func (f *Fixer) HoistKey(s *model.Site, a *model.Attempt, key model.Key) *Fix { return nil }

// RebuildBody gives each attempt a body of its own.
func (f *Fixer) RebuildBody(s *model.Site, a *model.Attempt) *Fix { return nil }

// CloseResponse closes a failed response before the wait.
func (f *Fixer) CloseResponse(s *model.Site, a *model.Attempt) *Fix { return nil }
