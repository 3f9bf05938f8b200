package rule

import (
	"cmp"
	"go/ast"
	"go/token"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/directive"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite"
)

// A place is where one check reports, at most once.
type place struct {
	category string
	pos      token.Pos
	sender   model.Declaration
}

// A report is a finding that the host is to hear of.
type report struct {
	Finding
	detail detail.Detail
	// fix is nil if there is none, and then refusal may say why.
	fix     *rewrite.Fix
	refusal *reason.Reason
}

// Report records a finding, unless its check is off, it is a repeat, or its file is not reported on.
func (p *Pass) Report(f Finding) {
	check, at := p.name+"/"+f.Category, place{f.Category, f.At.Pos(), f.sender}
	file := p.files.reportedAt(at.pos)
	if file == nil || !p.Enabled(f.Category) || p.reported[at] {
		return
	}
	p.reported[at] = true

	r := report{Finding: f, detail: detail.Detail{Level: p.Settings.Level(check), Function: p.Function(f.At), Operation: f.Operation}}
	r.detail.Silenced = p.silenced(check, at.pos)
	if f.Cause != nil {
		r.detail.Cause = p.describe(f.Cause)
		// A directive goes where the report is shown, which may be at the cause.
		r.detail.Silenced = r.detail.Cause.Start.IsValid() && p.silenced(check, Head(f.Cause.At).Pos()) || r.detail.Silenced
	}
	if r.detail.Note = cmp.Or(p.files.harmless(declarationAt(file, at.pos)), f.Note); r.detail.Note != "" {
		r.detail.Level = p.Settings.HarmlessLevel(check)
	}

	host := p.Settings.Host
	hidden := r.detail.Silenced || r.detail.IsNote() && !p.Settings.Notes && !host.OffersAll
	if p.onSilenced != nil || hidden && !host.ReadsDetails {
		return
	}
	if f.Plan != nil && !r.detail.Silenced && (!r.detail.IsNote() || p.Settings.WantsAllFixes()) {
		r.fix, r.refusal = f.Plan()
	}
	p.published = append(p.published, r)
}

func (p *Pass) describe(c *Cause) *detail.Cause {
	cause := &detail.Cause{Key: p.name + " " + c.Key, Fault: c.Fault, Place: c.Place, Weight: c.Weight}
	if !isNil(c.At) && p.files.reportedAt(c.At.Pos()) != nil {
		cause.Start, cause.End = p.Fset.Position(Head(c.At).Pos()), p.Fset.Position(Head(c.At).End())
	}
	return cause
}

func (p *Pass) silenced(check string, pos token.Pos) (silenced bool) {
	for _, d := range p.Directives(p.files.at(pos)) {
		if d.Silences(check, pos, pos) && (d.Verb != directive.Nolint || !p.Settings.Host.AppliesNolint) {
			silenced = true
			if p.onSilenced != nil {
				p.onSilenced(d, check)
			}
		}
	}
	return silenced
}

// publish hands the reports to the host, and returns their details.
func (p *Pass) publish() (details []detail.Detail) {
	reports := p.published
	if !p.Settings.Host.ReadsDetails { // such a host merges them itself, after its baseline
		reports = nil
		for _, group := range detail.Group(p.published, report.details) {
			reports = append(reports, p.merge(group))
		}
	}
	for _, r := range reports {
		d := p.diagnostic(&r)
		if r.detail.IsNote() && !p.Settings.Host.ReadsDetails {
			d.Message = detail.NotePrefix + d.Message
		}
		p.Pass.Report(d)
		details = append(details, r.detail)
	}
	return details
}

func (r report) details() detail.Detail { return r.detail }

// diagnostic also completes the report's details with what it learns of the fix.
func (p *Pass) diagnostic(r *report) analysis.Diagnostic {
	d := analysis.Diagnostic{Pos: r.At.Pos(), End: r.At.End(), Category: r.Category, URL: checks.Named(p.name + "/" + r.Category).URL}
	shown := map[token.Pos]bool{token.NoPos: true, d.Pos: true}
	for _, related := range r.Related {
		if isNil(related.Node) {
			continue
		}
		if at := Head(related.Node); !shown[at.Pos()] {
			shown[at.Pos()] = true
			d.Related = append(d.Related, analysis.RelatedInformation{Pos: at.Pos(), End: at.End(), Message: related.Message})
		}
	}
	switch {
	case r.refusal != nil:
		r.detail.Refusal = r.refusal.Code
		r.detail.Advice = detail.ByHand(r.Advice, r.refusal.Text)
	case !p.applies(r.fix, d.Pos):
		r.detail.Advice = r.Advice
	case p.offers(r.fix):
		r.detail.NeedsReview, r.detail.Elsewhere = !r.fix.Safe(), r.fix.Elsewhere
		d.SuggestedFixes = []analysis.SuggestedFix{{Message: checks.FixTitle(r.fix.Title, r.fix.Review), TextEdits: r.fix.Edits}}
	}
	d.Message = r.detail.Message(r.Message)
	return d
}

// offers reports whether the settings ask for fixes of this kind.
func (p *Pass) offers(fix *rewrite.Fix) bool {
	return fix.Safe() || p.Settings.WantsAllFixes()
}

// applies reports whether the host can apply the fix of a report at pos. Some
// drop an edit in another file but keep the rest, and misplace one that follows
// a //line directive, as all do in the output of cgo.
func (p *Pass) applies(fix *rewrite.Fix, pos token.Pos) bool {
	if fix == nil || len(fix.Edits)+len(fix.Elsewhere) == 0 {
		return false
	}
	return !slices.ContainsFunc(fix.Edits, func(e analysis.TextEdit) bool {
		edited := p.files.reportedAt(e.Pos)
		if edited == nil {
			return true
		}
		unreachable := !contains(edited, pos) && !p.Settings.Host.EditsAcrossFiles
		straddles := e.End.IsValid() && !contains(edited, e.End)
		displaced := p.Fset.Position(e.Pos).Filename != p.Fset.File(e.Pos).Name()
		return unreachable || straddles || displaced
	})
}

// isNil also sees a nil pointer of a node type.
func isNil(n ast.Node) bool {
	v := reflect.ValueOf(n)
	return n == nil || v.Kind() == reflect.Pointer && v.IsNil()
}
