package model

import "slices"

// Polls reports whether the retry also goes round after an attempt that succeeded.
func (s *Site) Polls() bool {
	return slices.ContainsFunc(s.classifications(), func(c *classification) bool { return len(c.successes) > 0 })
}
