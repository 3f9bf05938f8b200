package rule

import (
	"go/ast"
	"go/token"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/rewrite"
	"github.com/retryvet/retryvet/internal/settings"
)

// A place is where one check reports, at most once.
type place struct {
	category string
	pos      token.Pos
}

// Report publishes a finding, unless it is a repeat or lies in a file that is not reported on.
func (p *Pass) Report(f Finding) {
	at := place{f.Category, f.At.Pos()}
	file := p.fileAt(at.pos)
	if file == nil || p.reported[at] || isGenerated(file) || isTest(p.Fset, file) && !p.Settings.IncludeTests {
		return
	}
	p.reported[at] = true

	d := analysis.Diagnostic{Pos: f.At.Pos(), End: f.At.End(), Category: f.Category, Message: f.Message, URL: p.page.Check(f.Category).URL}
	for _, r := range f.Related {
		if !isNil(r.Node) && r.Node.Pos().IsValid() {
			d.Related = append(d.Related, analysis.RelatedInformation{Pos: r.Node.Pos(), Message: r.Message})
		}
	}
	switch {
	case !p.applies(f.Fix, file):
		if f.Advice != "" {
			d.Message += "; " + f.Advice
		}
	case f.Fix.Review == "" || p.Settings.Fixes != settings.SafeFixes:
		d.SuggestedFixes = []analysis.SuggestedFix{{Message: checks.FixTitle(f.Fix.Title, f.Fix.Review), TextEdits: f.Fix.Edits}}
	}
	p.Pass.Report(d)
}

// applies reports whether every host can apply the fix. Some drop an edit in
// another file but keep the rest, and misplace one that follows a //line
// directive, as all do in the output of cgo.
func (p *Pass) applies(fix *rewrite.Fix, file *ast.File) bool {
	if fix == nil || len(fix.Edits) == 0 {
		return false
	}
	name := p.Fset.File(file.FileStart).Name()
	return !slices.ContainsFunc(fix.Edits, func(e analysis.TextEdit) bool {
		return !contains(file, e.Pos) || e.End.IsValid() && !contains(file, e.End) || p.Fset.Position(e.Pos).Filename != name
	})
}

// isNil also sees a nil pointer of a node type.
func isNil(n ast.Node) bool {
	v := reflect.ValueOf(n)
	return n == nil || v.Kind() == reflect.Pointer && v.IsNil()
}
