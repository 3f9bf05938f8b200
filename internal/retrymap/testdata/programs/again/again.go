// Package again holds retry helpers.
package again

import (
	"context"
	"math/rand/v2"
	"time"
)

// Do waits after every failure, the last too.
func Do(attempts int, wait time.Duration, op func() error) (err error) {
	for i := 0; i < attempts; i++ {
		if err = op(); err == nil {
			return nil
		}
		time.Sleep(wait)
	}
	return err
}

// A Policy doubles its wait up to a ceiling, with full jitter.
type Policy struct {
	Retries       int
	Base, Ceiling time.Duration
}

func Value[T any](ctx context.Context, p Policy, op func(context.Context) (T, error)) (T, error) {
	for n := 0; ; n++ {
		v, err := op(ctx)
		if err == nil || n >= p.Retries {
			return v, err
		}
		if err := Sleep(ctx, rand.N(min(p.Base<<n, p.Ceiling))); err != nil {
			return v, err
		}
	}
}

// Sleep ends with its context.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
