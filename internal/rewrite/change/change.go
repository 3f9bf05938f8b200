// Package change holds the types that the planner shares with the packages that write its edits.
package change

import (
	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/settings"
)

// Effects is the set of ways in which a fix can make a run fail that succeeded before.
type Effects uint8

// The effects.
const (
	NewFailure Effects = 1 << iota // the code gives up sooner
	NewTimeout                     // a slow call is cut off
	NewHeader                      // the server gets another request
)

// A Fix is one correct edit.
type Fix struct {
	Title string
	// Review says what to check before merging a fix that is not safe.
	Review  string
	Effects Effects
	Edits   []analysis.TextEdit
	// Elsewhere holds the edits in other packages without which the fix is incomplete.
	Elsewhere []settings.Request
}

// Safe reports whether, deadlines aside, no run that succeeded can fail after the fix.
func (f *Fix) Safe() bool { return f.Effects == 0 }

// Ask makes the fix one that needs review, and adds a clause to what must be checked.
func (f *Fix) Ask(clause string) {
	if f.Effects |= NewFailure; f.Review == "" {
		f.Review = "check that " + clause
	} else {
		f.Review += ", and that " + clause
	}
}

// The fixes that several packages write, so far without edits.
var (
	Timeout = Fix{Title: "Add a timeout", Review: "check that the slowest good call fits in it", Effects: NewTimeout}
	Key     = Fix{Title: "Send one Idempotency-Key with all attempts", Review: "check that the server honours it", Effects: NewHeader}
	Body    = Fix{Title: "Give each attempt the whole body"}
)
