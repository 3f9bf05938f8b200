package rewrite

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/call"
	"github.com/retryvet/retryvet/internal/rewrite/change"
)

// Timeout limits each attempt of a call.
func (f *Fixer) Timeout(c *model.Call) *Fix {
	if fix, _ := f.libraries().Timeout(c); fix != nil {
		return fix
	}
	return offer("Add a timeout", "check that the slowest good call, with the reading of its result, fits in it", f.calls().Timeout(c))
}

// Unit gives a bare number the unit that its author meant.
func (f *Fixer) Unit(timeout ast.Expr) *Fix {
	return offer("Give the timeout a unit", "check that it is the one that was meant", f.calls().Unit(timeout))
}

// AddKey sends one idempotency key with all attempts.
func (f *Fixer) AddKey(s *model.Site, a *model.Attempt) *Fix {
	if fix, _ := f.libraries().AddKey(s, a); fix != nil {
		return fix
	}
	return offer("Send one Idempotency-Key with all attempts", "check that the server honours it", f.calls().AddKey(s, a))
}

// HoistKey makes a key once, before the first attempt.
func (f *Fixer) HoistKey(s *model.Site, a *model.Attempt, key model.Key) *Fix {
	return offer("Make the key once for all attempts", "", f.calls().HoistKey(s, a, key))
}

// RebuildBody gives each attempt a body of its own.
func (f *Fixer) RebuildBody(s *model.Site, a *model.Attempt) *Fix {
	if fix, _ := f.libraries().RebuildBody(s, a); fix != nil {
		return fix
	}
	return offer("Give each attempt the whole body", "", f.calls().RebuildBody(s, a))
}

// CloseResponse closes a failed response before the wait.
func (f *Fixer) CloseResponse(s *model.Site, a *model.Attempt) *Fix {
	return offer("Close the failed response", "", f.calls().CloseResponse(s, a))
}

func (f *Fixer) calls() call.Fixer {
	return call.Fixer{Pass: f.pass, Model: f.model, Settings: f.settings}
}

// offer returns the fix that edits make, or nil if there are none.
func offer(title, review string, edits []analysis.TextEdit) *Fix {
	if len(edits) == 0 {
		return nil
	}
	fix := &Fix{Title: title, Review: review, Edits: edits}
	if review != "" {
		fix.Effects = change.NewFailure
	}
	return fix
}
