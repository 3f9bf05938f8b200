// Package rewrite plans the fixes for what the rules report. Each method of a
// [Fixer] returns a fix, or else the reason why no edit would do no harm.
package rewrite

import (
	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/call"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/guard"
	"github.com/retryvet/retryvet/internal/rewrite/library"
	"github.com/retryvet/retryvet/internal/rewrite/loop"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Fix is one correct edit.
type Fix = change.Fix

// A Fixer plans the fixes of one package. Those that need no choice between shapes are the methods of what it embeds.
type Fixer struct {
	calls
	guards
	loops
	libraries library.Fixer

	pass     *analysis.Pass
	model    *model.Model
	settings settings.Settings
}

type (
	calls  = call.Fixer
	guards = guard.Fixer
	loops  = loop.Fixer
)

// New returns a Fixer for the package of pass.
func New(pass *analysis.Pass, m *model.Model, s settings.Settings) *Fixer {
	return &Fixer{
		calls{Pass: pass, Model: m, Settings: s}, guards{Pass: pass, Settings: s}, loops{Pass: pass, Model: m, Settings: s},
		library.Fixer{Pass: pass, Model: m, Settings: s}, pass, m, s,
	}
}
