package rule

import (
	"bytes"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/rewrite"
)

// merge returns one report for all the places of a cause in this package.
func (p *Pass) merge(group []report) report {
	one := group[0]
	if len(group) == 1 {
		return one
	}
	if one.detail.Cause.Start.IsValid() {
		one.At = Head(one.Cause.At)
	}
	one.Message, one.Related, one.fix = detail.Fault(group, report.details), nil, nil
	for _, place := range group {
		one.Related = append(one.Related, Related{place.At, place.detail.Cause.Label()})
		if p.applies(place.fix, one.At.Pos()) && p.offers(place.fix) {
			one.fix, one.refusal = combine(one.fix, place.fix), nil
		}
	}
	for _, place := range group {
		one.Related = append(one.Related, place.Related...)
	}
	return one
}

// combine returns a fix with the edits of both, or all alone if they clash. All may be nil.
func combine(all, next *rewrite.Fix) *rewrite.Fix {
	if all == nil {
		return next
	}
	fresh := slices.DeleteFunc(slices.Clone(next.Edits), func(e analysis.TextEdit) bool {
		return slices.ContainsFunc(all.Edits, func(f analysis.TextEdit) bool {
			return e.Pos == f.Pos && e.End == f.End && bytes.Equal(e.NewText, f.NewText)
		})
	})
	for _, e := range fresh {
		if slices.ContainsFunc(all.Edits, func(f analysis.TextEdit) bool { return e.Pos < f.End && f.Pos < e.End }) {
			return all
		}
	}
	both := *all
	if all.Safe() && !next.Safe() { // the title must say what to check
		both = *next
	}
	both.Edits = slices.Concat(all.Edits, fresh)
	return &both
}
