package rule

import (
	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/settings"
)

// Wording returns a pass that names code as reports do. It can neither report nor fix.
func Wording(pass *analysis.Pass, s settings.Settings) *Pass {
	return &Pass{Pass: pass, Model: pass.ResultOf[model.Analyzer].(*model.Model), Settings: s, files: newFiles(pass, s)}
}
