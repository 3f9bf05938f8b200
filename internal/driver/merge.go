package driver

import (
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/detail"
)

// Merged returns a copy of the result that has one report for each cause.
func (r *Result) Merged() *Result {
	merged := *r
	merged.Reports = nil
	for _, group := range detail.Group(r.Reports, detailOf) {
		merged.Reports = append(merged.Reports, r.merge(group))
	}
	slices.SortFunc(merged.Reports, compareReports)
	return &merged
}

func positionOf(p token.Position) Position { return Position{p.Filename, p.Line, p.Column} }

func detailOf(r Report) detail.Detail { return r.Detail }

// merge returns the first report of a group, with the places of all as related positions and the edits of all.
func (r *Result) merge(group []Report) Report {
	one := group[0]
	if len(group) == 1 {
		return one
	}
	if i := slices.IndexFunc(group, func(place Report) bool { return place.Cause.Start.IsValid() }); i >= 0 {
		cause := group[i].Cause
		one.Package, one.Posn, one.End = group[i].Package, positionOf(cause.Start), positionOf(cause.End)
	}

	one.Related, one.Fixes, one.NeedsReview = nil, nil, false
	relate := func(related Related) {
		if related.Posn != one.Posn && !slices.ContainsFunc(one.Related, func(r Related) bool { return r.Posn == related.Posn }) {
			one.Related = append(one.Related, related)
		}
	}
	for _, place := range group {
		relate(Related{place.Posn, place.End, place.Cause.Label()})
		if r.Fixable(place) {
			one.addFix(place)
		}
	}
	for _, place := range group {
		for _, related := range place.Related {
			relate(related)
		}
	}
	if len(one.Fixes) > 0 {
		one.Advice = ""
	}
	one.Message = one.Detail.Message(detail.Fault(group, detailOf))
	return one
}

// addFix adds the edits that fix another place, unless they clash with those that are there.
func (r *Report) addFix(place Report) {
	if len(r.Fixes) == 0 {
		r.Fixes, r.NeedsReview = slices.Clone(place.Fixes), place.NeedsReview
		return
	}
	all, fix := &r.Fixes[0], place.Fixes[0]
	fresh := slices.DeleteFunc(slices.Clone(fix.Edits), func(e Edit) bool { return slices.Contains(all.Edits, e) })
	if slices.ContainsFunc(fresh, func(e Edit) bool { return slices.ContainsFunc(all.Edits, e.overlaps) }) {
		return
	}
	if place.NeedsReview && !r.NeedsReview { // the title must say what to check
		all.Title, r.NeedsReview = fix.Title, true
	}
	all.Edits = slices.Concat(all.Edits, fresh)
}

func (e Edit) overlaps(f Edit) bool { return e.File == f.File && e.Start < f.End && f.Start < e.End }
