package checks

import "strings"

// go/analysis has no field for a fix's safety, so it travels in the title.
const reviewMark = " (needs review: "

// FixTitle returns the title of a fix, with what to check before merging it, if anything.
func FixTitle(title, review string) string {
	if review == "" {
		return title
	}
	return title + reviewMark + review + ")"
}

// NeedsReview reports whether a title from [FixTitle] says what to check.
func NeedsReview(title string) bool { return strings.Contains(title, reviewMark) }
