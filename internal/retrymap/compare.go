package retrymap

import (
	"slices"
	"strings"
)

// A Change is a link whose figures differ from the stored ones.
type Change struct {
	Link
	// Before is nil for a link that is new, and After for one that is gone.
	Before, After *Cost
	// Worse reports that it fails the gate.
	Worse bool
}

// Compare returns what has changed since s was stored, with the changes for the worse first.
func (s Stored) Compare(now Stored) (changes []Change) {
	gone := slices.DeleteFunc(s.links(), func(l Link) bool { _, stays := now[l]; return stays })
	for _, l := range now.links() {
		after := now[l]
		before, listed := s[l]
		if !listed {
			// A rename or a move changes one end of a link, and none of its figures.
			i := slices.IndexFunc(gone, func(old Link) bool { return s[old] == after && (old.Dependency == l.Dependency || old.sameEntry(l)) })
			if i >= 0 {
				gone = slices.Delete(gone, i, i+1)
				continue
			}
			worst, known := s.worstOf(l)
			changes = append(changes, Change{l, nil, &after, !known || after.exceeds(worst)})
		} else if before != after {
			changes = append(changes, Change{l, &before, &after, after.exceeds(before)})
		}
	}
	for _, l := range gone {
		changes = append(changes, Change{Link: l, Before: new(s[l])})
	}
	better := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Worse })
	return append(slices.DeleteFunc(changes, func(c Change) bool { return !c.Worse }), better...)
}

func (l Link) sameEntry(k Link) bool { return l.Package == k.Package && l.Entry == k.Entry }

// worstOf returns the worst figures of a link's entry point, if it has any.
func (s Stored) worstOf(l Link) (worst Cost, ok bool) {
	for other, cost := range s {
		if other.sameEntry(l) {
			worst, ok = worst.worst(cost), true
		}
	}
	return worst, ok
}

func (c Cost) exceeds(d Cost) bool {
	return c.Requests.exceeds(d.Requests) || c.Seconds.exceeds(d.Seconds)
}

// exceeds reports whether a figure has lost its number or its bound, or else has grown in its known part.
func (f Figure) exceeds(old Figure) bool {
	return f.State > old.State || f.State == old.State && f.N > old.N
}

// Name says which link has changed.
func (c Change) Name() string { return c.Entry + " to " + c.Dependency }

// Figures says how: "15 to 45 requests, 10s to 30s".
func (c Change) Figures() string {
	switch {
	case c.Before == nil:
		return "new, " + load(c.After.Requests) + ", " + duration(c.After.Seconds)
	case c.After == nil:
		return "gone, was " + load(c.Before.Requests)
	}
	var parts []string
	if before, after := c.Before.Requests, c.After.Requests; before != after {
		parts = append(parts, before.stored()+" to "+after.stored()+" requests")
	}
	if before, after := c.Before.Seconds, c.After.Seconds; before != after {
		parts = append(parts, before.Time()+" to "+duration(after))
	}
	return strings.Join(parts, ", ")
}
