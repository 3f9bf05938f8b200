// Package gopls supplies the analyzers of the gopls that "retryvet build gopls" makes.
package gopls

import (
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/analyzers/internal/bound"
	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/settings"
)

// suites maps the name of a stamp to its analyzers. gopls asks at every
// keystroke, and never forgets an analyzer that it has run.
var suites sync.Map

func init() { model.Cache = new(model.Memory) }

// Analyzers returns the analyzers for the project in dir, under its settings as
// they are on disk now. Different settings give a different list of names.
func Analyzers(dir string) []*analysis.Analyzer {
	s, err := settings.Find(dir)
	if err != nil {
		return remember(bound.Stamp([]byte(err.Error())), complaint(err))
	}
	return remember(bound.Stamp(s.JSON()), bound.Rules(s.OfferingAll())...)
}

// IsNote reports whether a diagnostic of a is a note, which an editor should show as a hint.
func IsNote(a *analysis.Analyzer, message string) bool {
	return strings.HasPrefix(a.URL, checks.Home) && strings.HasPrefix(message, detail.NotePrefix)
}

func remember(stamp *analysis.Analyzer, rules ...*analysis.Analyzer) []*analysis.Analyzer {
	suite, _ := suites.LoadOrStore(stamp.Name, append(rules, stamp))
	return suite.([]*analysis.Analyzer)
}

// complaint reports err in every file, since gopls hides the errors of analyzers.
func complaint(err error) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:             "retryvet",
		Doc:              "report settings that cannot be read",
		URL:              "https://github.com/retryvet/retryvet/blob/main/docs/hosts.md",
		RunDespiteErrors: true,
		Run: func(pass *analysis.Pass) (any, error) {
			for _, file := range pass.Files {
				pass.Report(analysis.Diagnostic{Pos: file.Package, End: file.Name.End(), Category: "settings", Message: "retryvet is not running: " + err.Error()})
			}
			return nil, nil
		},
	}
}
