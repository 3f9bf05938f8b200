// Package library writes fixes in the terms of the library that the code already uses.
package library

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Fix is one correct edit. A nil *Fix means that there is none.
type Fix struct {
	Title string
	// Review says what to check before merging; it is empty for a safe fix.
	Review string
	Edits  []analysis.TextEdit
}

// A Fixer writes the fixes of one package.
type Fixer struct {
	pass     *analysis.Pass
	model    *model.Model
	settings settings.Settings
}

// New returns a Fixer for the package of pass.
func New(pass *analysis.Pass, m *model.Model, s settings.Settings) *Fixer {
	return &Fixer{pass, m, s}
}

// Handles reports whether a call is made with a client that has terms of its own.
func Handles(c *model.Call) bool { return false }

// Schedule mends the cap, budget and waits of a library's retry.
func (f *Fixer) Schedule(s *model.Site) *Fix { return nil }

// StopOnPermanent ends a library's retry on the statuses that will not change.
func (f *Fixer) StopOnPermanent(s *model.Site, a *model.Attempt) *Fix { return nil }

// ObeyRetryAfter makes a library's retry wait as long as the server asks.
func (f *Fixer) ObeyRetryAfter(s *model.Site, a *model.Attempt) *Fix { return nil }

// SwitchOff makes the library that is used at node try just once.
func (f *Fixer) SwitchOff(use *model.LibraryUse, node ast.Node) *Fix { return nil }

// Timeout limits each attempt of a call.
func (f *Fixer) Timeout(c *model.Call) *Fix { return nil }

// AddKey sends one idempotency key with all attempts.
func (f *Fixer) AddKey(s *model.Site, a *model.Attempt) *Fix { return nil }

// RebuildBody gives each attempt the whole body.
func (f *Fixer) RebuildBody(s *model.Site, a *model.Attempt) *Fix { return nil }
