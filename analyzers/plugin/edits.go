package plugin

import (
	"go/token"
	"regexp"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// edits are those that --fix can apply together, in the order of their reports.
// It checks nothing itself, so a fix that would merge badly waits for the next run.
type edits []analysis.TextEdit

// add takes all the edits of a fix, or none.
func (es *edits) add(fix []analysis.TextEdit) bool {
	taken := *es
	for _, e := range fix {
		if taken.overlap(e) || taken.wouldRepeat(e) {
			return false
		}
		taken = append(taken, e)
	}
	*es = taken
	return true
}

// On one overlap, golangci-lint leaves the whole file as it is, hides its reports and succeeds.
func (es edits) overlap(e analysis.TextEdit) bool {
	return slices.ContainsFunc(es, func(other analysis.TextEdit) bool {
		return !equal(e, other) && e.Pos < end(other) && other.Pos < end(e)
	})
}

var importLine = regexp.MustCompile(`^\t(\w+ )?"[^"]+"\r?\n$`)

// golangci-lint writes a shared insertion twice if another at that place comes
// between the two. Formatting mends that only for imports.
func (es edits) wouldRepeat(e analysis.TextEdit) bool {
	parted := false
	for _, other := range slices.Backward(es) {
		if equal(e, other) {
			return parted && !importLine.Match(e.NewText)
		}
		parted = parted || samePlace(e, other)
	}
	return false
}

func equal(a, b analysis.TextEdit) bool { return samePlace(a, b) && slices.Equal(a.NewText, b.NewText) }

func samePlace(a, b analysis.TextEdit) bool { return a.Pos == b.Pos && end(a) == end(b) }

// end allows for an insertion that leaves End unset.
func end(e analysis.TextEdit) token.Pos { return max(e.Pos, e.End) }
