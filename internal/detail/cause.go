package detail

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// A Cause is code, such as a shared retry or client, that puts one fault in several places.
// Each place is found, silenced, accepted and fixed by itself, and those that are left are shown as one report.
type Cause struct {
	// Key is alike for all the places, in whatever package.
	Key string
	// Fault describes them all. Their names follow it.
	Fault string
	// Place names this one, such as "POST in Client.Charge". It is empty if Fault says all.
	Place string
	// Weight orders the places: the heaviest is named first.
	Weight int `json:",omitempty"`
	// Start and End enclose the code, if it is in the report's package and the edit goes there.
	// Then the one report goes there too, and otherwise to the first place.
	Start, End token.Position `json:",omitzero"`
}

// Group returns the reports of each cause together, the gravest and heaviest first.
// A report with no cause is a group of its own.
func Group[R any](reports []R, of func(R) Detail) (groups [][]R) {
	index := make(map[string]int)
	for _, r := range reports {
		cause := of(r).Cause
		if cause != nil {
			if i, ok := index[cause.Key]; ok {
				groups[i] = append(groups[i], r)
				continue
			}
			index[cause.Key] = len(groups)
		}
		groups = append(groups, []R{r})
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b R) int {
			x, y := of(a), of(b)
			return cmp.Or(y.Level.Compare(x.Level), cmp.Compare(y.Cause.Weight, x.Cause.Weight))
		})
	}
	return groups
}

// namedPlaces is how many places a message names. All are related positions.
const namedPlaces = 3

// Fault describes the places of a group from [Group] together.
func Fault[R any](group []R, of func(R) Detail) string {
	var names []string
	counts := make(map[string]int)
	for _, r := range group {
		name := of(r).Cause.Place
		if counts[name]++; counts[name] == 1 {
			names = append(names, name)
		}
	}
	fault := of(group[0]).Cause.Fault
	if names[0] == "" {
		return fmt.Sprintf("%s (in %d places)", fault, len(group))
	}
	names, unnamed := names[:min(len(names), namedPlaces)], len(group)
	for i, name := range names {
		if unnamed -= counts[name]; counts[name] > 1 {
			names[i] = fmt.Sprintf("%s (%d places)", name, counts[name])
		}
	}
	if unnamed > 0 {
		names = append(names, fmt.Sprint(unnamed, " more"))
	}
	return fault + ": " + List(names, "and")
}

// Label describes the related position of this place.
func (c *Cause) Label() string { return cmp.Or(c.Place, "the same fault") }

// List joins names as a sentence does: "a, b and c".
func List(names []string, conjunction string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
	}
	return strings.Join(names, "")
}
