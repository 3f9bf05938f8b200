// Package settings holds the one type that configures retryvet in every host.
package settings

import (
	"fmt"
	"time"
)

// The values of [Settings.Fixes].
const (
	AllFixes  = "all"
	SafeFixes = "safe" // only the fixes that need no review
)

// Settings are what a user can choose.
type Settings struct {
	// IncludeTests also reports on test files, and on packages that import testing.
	IncludeTests bool
	// Fixes says which fixes to offer.
	Fixes  string
	Policy Policy
	// IdempotencyHeaders name further headers that make a POST safe to repeat.
	IdempotencyHeaders []string
	// RetryableStatuses name further HTTP statuses that are worth repeating.
	RetryableStatuses []int
}

// A Policy holds the figures that fixes write.
type Policy struct {
	MaxAttempts    int
	BaseDelay      time.Duration
	MaxDelay       time.Duration
	AttemptTimeout time.Duration
	TotalBudget    time.Duration
}

// Default returns the settings that hold when the user chooses nothing.
func Default() Settings {
	return Settings{
		Fixes: AllFixes,
		Policy: Policy{
			MaxAttempts:    4,
			BaseDelay:      250 * time.Millisecond,
			MaxDelay:       8 * time.Second,
			AttemptTimeout: 10 * time.Second,
			TotalBudget:    30 * time.Second,
		},
	}
}

// Validate refuses figures that contradict each other.
func (s Settings) Validate() error {
	switch p := s.Policy; {
	case p.BaseDelay > p.MaxDelay:
		return fmt.Errorf("base-delay (%v) is longer than max-delay (%v)", p.BaseDelay, p.MaxDelay)
	case p.AttemptTimeout >= p.TotalBudget:
		return fmt.Errorf("attempt-timeout (%v) leaves no time for a retry within total-budget (%v)", p.AttemptTimeout, p.TotalBudget)
	}
	return nil
}
