// Package rewrite writes the edits that mend what the rules report.
package rewrite

import (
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
