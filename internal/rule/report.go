package rule

import (
	"go/ast"
	"go/token"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/directive"
	"github.com/retryvet/retryvet/internal/rewrite"
	"github.com/retryvet/retryvet/internal/settings"
)

// A place is where one check reports, at most once.
type place struct {
	category string
	pos      token.Pos
}

// Report publishes a finding, unless its check is off, it is a repeat, its file
// is not reported on, or a directive silences it.
func (p *Pass) Report(f Finding) {
	check, at := p.name+"/"+f.Category, place{f.Category, f.At.Pos()}
	file := p.files.reportedAt(at.pos)
	if file == nil || !p.Enabled(f.Category) || p.reported[at] {
		return
	}
	p.reported[at] = true
	if p.silenced(file, check, at.pos) || p.onSilenced != nil {
		return
	}

	d := analysis.Diagnostic{Pos: f.At.Pos(), End: f.At.End(), Category: f.Category, Message: f.Message, URL: checks.Named(check).URL}
	if p.Settings.Host.WantsSubjects {
		d.Category += "\t" + declarationAt(file, at.pos) + "\t" + f.Operation
	}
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

func (p *Pass) silenced(file *ast.File, check string, pos token.Pos) (silenced bool) {
	for _, d := range p.Directives(file) {
		if d.Silences(check, pos, pos) && (d.Verb != directive.Nolint || !p.Settings.Host.AppliesNolint) {
			silenced = true
			if p.onSilenced != nil {
				p.onSilenced(d, check)
			}
		}
	}
	return silenced
}

// applies reports whether the host can apply the fix. Some drop an edit in
// another file but keep the rest, and misplace one that follows a //line
// directive, as all do in the output of cgo.
func (p *Pass) applies(fix *rewrite.Fix, file *ast.File) bool {
	if fix == nil || len(fix.Edits) == 0 {
		return false
	}
	return !slices.ContainsFunc(fix.Edits, func(e analysis.TextEdit) bool {
		edited := p.files.reportedAt(e.Pos)
		return edited == nil || edited != file && !p.Settings.Host.EditsAcrossFiles ||
			e.End.IsValid() && !contains(edited, e.End) || p.Fset.Position(e.Pos).Filename != p.Fset.File(e.Pos).Name()
	})
}

// isNil also sees a nil pointer of a node type.
func isNil(n ast.Node) bool {
	v := reflect.ValueOf(n)
	return n == nil || v.Kind() == reflect.Pointer && v.IsNil()
}
