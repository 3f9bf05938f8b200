// Package rewrite plans the fixes for what the rules report. Each method of a
// [Fixer] returns a fix, or else the reason why no edit would do no harm.
package rewrite

import (
	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Fix is one correct edit.
type Fix = change.Fix

// A Fixer plans the fixes of one package.
type Fixer struct {
	pass     *analysis.Pass
	model    *model.Model
	settings settings.Settings
}

// New returns a Fixer for the package of pass.
func New(pass *analysis.Pass, m *model.Model, s settings.Settings) *Fixer {
	return &Fixer{pass, m, s}
}
