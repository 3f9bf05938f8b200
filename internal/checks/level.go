package checks

import (
	"cmp"
	"slices"
)

// A Level says how grave a report is.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
	// Note is the level of a report that is true, though nothing shows that the fault does harm.
	Note Level = "note"
)

// Compare orders levels by gravity, the least first.
func (l Level) Compare(other Level) int {
	order := []Level{Note, Warning, Error}
	return cmp.Compare(slices.Index(order, l), slices.Index(order, other))
}
