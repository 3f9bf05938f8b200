package fixtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An edit replaces the bytes from start to end.
type edit struct {
	start, end int
	text       string
}

func byPosition(a, b edit) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
}

// A mergeFunc makes one sorted list of the sorted edits of several fixes to a file.
type mergeFunc func(fixes [][]edit) []edit

// The hosts differ in which identical edits they recognise. Either can repeat an
// insertion that two fixes share, if something else is inserted at the same place.
var hosts = []struct {
	name  string
	merge mergeFunc
}{
	{"go fix", mergeInTurn},
	{"golangci-lint", mergeAtOnce},
}

// mergeInTurn zips each fix into those before it.
func mergeInTurn(fixes [][]edit) (merged []edit) {
	for _, next := range fixes {
		earlier := merged
		merged = nil
		for len(earlier) > 0 && len(next) > 0 {
			switch {
			case earlier[0] == next[0]:
				next = next[1:]
				fallthrough
			case byPosition(earlier[0], next[0]) <= 0:
				merged, earlier = append(merged, earlier[0]), earlier[1:]
			default:
				merged, next = append(merged, next[0]), next[1:]
			}
		}
		merged = slices.Concat(merged, earlier, next)
	}
	return merged
}

// mergeAtOnce sorts all edits and drops those that equal their neighbour.
func mergeAtOnce(fixes [][]edit) []edit {
	edits := slices.Concat(fixes...)
	slices.SortStableFunc(edits, byPosition)
	return slices.Compact(edits)
}

// splice applies sorted edits. It refuses all overlaps, even those that go fix
// resolves by moving an insertion.
func splice(text string, edits []edit) (string, error) {
	var out strings.Builder
	var last edit
	for _, e := range edits {
		if e.start < last.end {
			return "", fmt.Errorf("the edits %q → %q and %q → %q overlap",
				text[last.start:last.end], last.text, text[e.start:e.end], e.text)
		}
		out.WriteString(text[last.end:e.start] + e.text)
		last = e
	}
	return out.String() + text[last.end:], nil
}
