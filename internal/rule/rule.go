// Package rule turns a question to the model into an analyzer.
package rule

import (
	"fmt"
	"go/ast"
	"os"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/directive"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// Settings configure every rule from [New], so that rules which share an edit
// write the same bytes. The flags of any rule set them. A host that needs
// several settings in one process uses [With].
var Settings = settings.Default()

// questions holds the function of each rule, by name. It is filled as the program starts.
var questions = make(map[string]func(*Pass))

// A Pass is one run of a rule on one package.
type Pass struct {
	*analysis.Pass
	Model    *model.Model
	Settings settings.Settings
	Fixer    *rewrite.Fixer

	name      string
	files     *files
	reported  map[place]bool
	published []report
	// onSilenced, if set, makes this a dry run: all checks run, and nothing is published.
	onSilenced func(d *directive.Directive, check string)
}

// A Finding is a fault in one place.
type Finding struct {
	Category string
	At       analysis.Range
	// Operation names what is called, such as "client.Do". Stored baselines
	// know a finding by it, and by the declaration that holds At.
	Operation string
	Message   string
	// Advice says what to change. It follows the message if there is no fix.
	Advice string
	// Note, if set, says why nothing shows that the fault does harm: "it waits for something to start".
	Note    string
	Related []Related
	Cause   *Cause
	// Plan returns the fix, or why there is none. It is called only if the finding is shown.
	Plan func() (*Fix, *Refusal)

	sender model.Declaration // tells apart the requests that one argument wires
}

// These are what a plan returns.
type (
	Fix     = rewrite.Fix
	Refusal = reason.Reason
)

// A Cause is code that puts one fault in several places. See [detail.Cause].
type Cause struct {
	// Key need only tell it from the other causes of the same rule.
	Key          string
	Fault, Place string
	Weight       int
	// At is the code, or nil unless it is in this package and the edit goes there.
	At ast.Node
}

// Related points at further evidence. A nil Node is left out.
type Related struct {
	Node    ast.Node
	Message string
}

// New returns the analyzer that runs a rule. Its documentation is docs/checks/NAME.md.
func New(name string, run func(*Pass)) *analysis.Analyzer {
	questions[name] = run
	page := checks.Of(name)
	a := &analysis.Analyzer{
		Name:     name,
		Doc:      page.Doc(),
		URL:      page.URL,
		Requires: []*analysis.Analyzer{model.Analyzer, source.Analyzer},
		Run:      runner(name, &Settings),

		ResultType: reflect.TypeFor[[]detail.Detail](),
	}
	Settings.Register(&a.Flags)
	return a
}

// With returns a copy of a rule that follows s, and has no flags.
func With(a *analysis.Analyzer, s settings.Settings) *analysis.Analyzer {
	return &analysis.Analyzer{Name: a.Name, Doc: a.Doc, URL: a.URL, Requires: a.Requires, ResultType: a.ResultType, Run: runner(a.Name, &s)}
}

func runner(name string, s *settings.Settings) func(*analysis.Pass) (any, error) {
	return model.Exclusively(func(pass *analysis.Pass) (any, error) {
		if err := s.Validate(); err != nil {
			return nil, err
		}
		wanted := slices.ContainsFunc(checks.Of(name).Checks, func(c checks.Check) bool { return s.Enabled(c.Name) })
		if !wanted {
			return []detail.Detail(nil), nil
		}
		p := newPass(pass, name, *s, newFiles(pass, *s))
		questions[name](p)
		return p.publish(), nil
	})
}

func newPass(pass *analysis.Pass, name string, s settings.Settings, files *files) *Pass {
	m := pass.ResultOf[model.Analyzer].(*model.Model)
	return &Pass{Pass: pass, Model: m, Settings: s, Fixer: rewrite.New(pass, m, s), name: name, files: files, reported: make(map[place]bool)}
}

// Enabled reports whether the check of this category is on. [Pass.Report] asks
// for itself; a rule asks only to spare itself work.
func (p *Pass) Enabled(category string) bool {
	return p.onSilenced != nil || p.Settings.Enabled(p.name+"/"+category)
}

// Directives returns those of a file of the package.
func (p *Pass) Directives(file *ast.File) []*directive.Directive { return p.files.directives(file) }

// DryRun runs another rule with all its checks on, publishes nothing, and calls
// onSilenced for each directive that silences one of its findings.
func (p *Pass) DryRun(analyzer string, onSilenced func(d *directive.Directive, check string)) {
	dry := newPass(p.Pass, analyzer, p.Settings, p.files)
	dry.onSilenced = onSilenced
	questions[analyzer](dry)
}

// LoadSettings reads the settings file of the current folder into [Settings], or exits.
func LoadSettings() {
	var err error
	if Settings, err = settings.Find("."); err != nil {
		fmt.Fprintln(os.Stderr, "retryvet:", err)
		os.Exit(2)
	}
}
