package retry

import (
	"context"
	"sync"
	"time"
)

// Retrier limits and paces the attempts at one operation.
type Retrier struct {
	Attempts int           // in a row; 0 means any number
	Budget   time.Duration // from the first failure on; 0 means no limit
	MaxDelay time.Duration // at which the delay stops growing

	mu           sync.Mutex
	failures     int
	delay        time.Duration
	start, ended time.Time
}

// Exhausted counts a failed attempt, and reports whether to give up.
func (r *Retrier) Exhausted() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failures++
	if r.failures == 1 {
		r.start = time.Now()
	}
	return r.Attempts > 0 && r.failures >= r.Attempts || r.Budget > 0 && time.Since(r.start) >= r.Budget
}

// Delay returns the time to wait after a failure. It doubles with each call,
// has jitter, and is never less than least.
func (r *Retrier) Delay(least time.Duration) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.ended) > r.MaxDelay {
		r.delay = 0 // all was well for a while
	}
	r.delay *= 2
	if r.delay > r.MaxDelay {
		r.delay = r.MaxDelay
	}
	if r.delay < least {
		r.delay = least
	}
	d := Jitter(r.delay)
	r.ended = time.Now().Add(d)
	return d
}

// Reset starts afresh after a success.
func (r *Retrier) Reset() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failures, r.delay = 0, 0
}

// attemptsKey is the key under which a context counts attempts.
type attemptsKey struct{}

// CountAttempt returns a context that has counted one more attempt, and that count.
func CountAttempt(ctx context.Context) (context.Context, int) {
	n, _ := ctx.Value(attemptsKey{}).(int)
	return context.WithValue(ctx, attemptsKey{}, n+1), n + 1
}
