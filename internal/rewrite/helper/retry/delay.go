package retry

import (
	"context"
	"math/rand"
	"time"
)

// Jitter lengthens d by up to a half, at random, so that clients that failed
// together do not retry together.
func Jitter(d time.Duration) time.Duration {
	if d <= 0 {
		return d
	}
	return d + time.Duration(rand.Int63n(int64(d)/2+1))
}

// Backoff returns the wait after some failures in a row: none before the first
// attempt, then base, doubling up to the ceiling, with jitter.
func Backoff(failures int, base, ceiling time.Duration) time.Duration {
	if failures <= 0 {
		return 0
	}
	return Jitter(CapDelay(base<<uint(failures-1), ceiling))
}

// CapDelay limits a growing delay, also once it has overflowed.
func CapDelay(d, ceiling time.Duration) time.Duration {
	if d <= 0 || d > ceiling {
		return ceiling
	}
	return d
}

// SleepContext waits for d, or until ctx ends.
func SleepContext(ctx context.Context, d time.Duration) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
}
