// Package rule turns a question to the model into an analyzer.
package rule

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite"
	"github.com/retryvet/retryvet/internal/settings"
)

// Settings configure every rule in the process, so that rules which share an
// edit write the same bytes. A host sets them before it runs any, directly or
// through the flags of any rule.
var Settings = settings.Default()

// A Pass is one run of a rule on one package.
type Pass struct {
	*analysis.Pass
	Model    *model.Model
	Settings settings.Settings
	Fixer    *rewrite.Fixer

	page     checks.Page
	reported map[place]bool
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

// New returns the analyzer that runs a rule. Its documentation is docs/checks/NAME.md.
func New(name string, run func(*Pass)) *analysis.Analyzer {
	page := checks.Of(name)
	a := &analysis.Analyzer{
		Name:     name,
		Doc:      page.Doc(),
		URL:      page.URL,
		Requires: []*analysis.Analyzer{model.Analyzer},
		Run: func(pass *analysis.Pass) (any, error) {
			if err := Settings.Validate(); err != nil {
				return nil, err
			}
			if Settings.IncludeTests || !supportsTests(pass) {
				m := pass.ResultOf[model.Analyzer].(*model.Model)
				run(&Pass{pass, m, Settings, rewrite.New(pass, m, Settings), page, make(map[place]bool)})
			}
			return nil, nil
		},
	}
	Settings.Register(&a.Flags)
	return a
}
