// Package rule turns a question to the model into an analyzer.
package rule

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Pass is one run of a rule on one package.
type Pass struct {
	*analysis.Pass
	Model    *model.Model
	Settings settings.Settings
	Fixer    *rewrite.Fixer
}

// A Finding is one report.
type Finding struct {
	Category string
	At       analysis.Range
	// Operation names what is called, such as "client.Do". It does not depend on positions.
	Operation string
	Message   string
	// Advice says what to change. It ends the message if there is no fix.
	Advice  string
	Related []Related
	Fix     *rewrite.Fix
}

// Related points at further evidence. A nil Node is left out.
type Related struct {
	Node    ast.Node
	Message string
}

// New returns the analyzer that runs a rule.
func New(name string, run func(*Pass)) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:     name,
		Doc:      name,
		Requires: []*analysis.Analyzer{model.Analyzer},
		Run: func(pass *analysis.Pass) (any, error) {
			m, s := pass.ResultOf[model.Analyzer].(*model.Model), settings.Default()
			run(&Pass{pass, m, s, rewrite.New(pass, m, s)})
			return nil, nil
		},
	}
}

// Report publishes a finding.
func (p *Pass) Report(f Finding) {
	d := analysis.Diagnostic{Pos: f.At.Pos(), End: f.At.End(), Category: f.Category, Message: f.Message}
	for _, r := range f.Related {
		if r.Node != nil && r.Node.Pos() != token.NoPos {
			d.Related = append(d.Related, analysis.RelatedInformation{Pos: r.Node.Pos(), Message: r.Message})
		}
	}
	if f.Fix != nil {
		d.SuggestedFixes = []analysis.SuggestedFix{{Message: f.Fix.Title, TextEdits: f.Fix.Edits}}
	}
	p.Pass.Report(d)
}
