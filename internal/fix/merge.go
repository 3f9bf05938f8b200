package fix

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/retryvet/retryvet/internal/driver"
)

// A patch is a set of edits to one file, sorted by position, no two of which overlap.
type patch []driver.Edit

func compareEdits(a, b driver.Edit) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
}

// add takes all the edits of a fix, or none if one overlaps an edit taken before.
// An edit that is already there is shared. Insertions at one point keep their order.
func (p *patch) add(edits []driver.Edit) bool {
	var fresh []driver.Edit
	for _, e := range edits {
		from, to := p.span(e)
		switch {
		case slices.Contains((*p)[from:to], e):
		case from > 0 && (*p)[from-1].End > e.Start,
			from < len(*p) && (*p)[from].Start < e.End:
			return false
		default:
			fresh = append(fresh, e)
		}
	}
	for _, e := range fresh {
		_, to := p.span(e)
		*p = slices.Insert(*p, to, e)
	}
	return true
}

// patches holds the patch of each file.
type patches map[string]patch

// add takes the edits of a fix in all its files, or none.
func (p patches) add(fix driver.Fix) bool {
	extended := make(patches)
	for name, edits := range fix.ByFile() {
		next := slices.Clone(p[name])
		if !next.add(edits) {
			return false
		}
		extended[name] = next
	}
	maps.Copy(p, extended)
	return true
}

// span returns the indices between which the edits have the same range as e.
func (p patch) span(e driver.Edit) (from, to int) {
	from, _ = slices.BinarySearchFunc(p, e, compareEdits)
	for to = from; to < len(p) && compareEdits(p[to], e) == 0; {
		to++
	}
	return from, to
}

func (p patch) apply(src []byte) ([]byte, error) {
	var out bytes.Buffer
	done := 0
	for _, e := range p {
		if e.Start < done || e.End < e.Start || e.End > len(src) {
			return nil, fmt.Errorf("an edit of bytes %d to %d overlaps another or lies outside the file", e.Start, e.End)
		}
		out.Write(src[done:e.Start])
		out.WriteString(e.New)
		done = e.End
	}
	out.Write(src[done:])
	return out.Bytes(), nil
}
