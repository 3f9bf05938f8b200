// Package settings holds the one type that configures retryvet in every host.
package settings

import "time"

// Settings are what a user can choose.
type Settings struct {
	// Fixes is "all", or "safe" to offer only the fixes that need no review.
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
		Fixes: "all",
		Policy: Policy{
			MaxAttempts:    4,
			BaseDelay:      250 * time.Millisecond,
			MaxDelay:       8 * time.Second,
			AttemptTimeout: 10 * time.Second,
			TotalBudget:    30 * time.Second,
		},
	}
}
