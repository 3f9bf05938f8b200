// Package retry is the shop's retry helper.
package retry

import (
	"context"
	"math/rand/v2"
	"time"
)

// Attempts is how often Do tries.
var Attempts = 3

// Do calls op until it succeeds or has no attempts left.
func Do(ctx context.Context, op func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		err := op(ctx)
		if err == nil || attempt >= Attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(rand.N(10 * time.Millisecond << attempt)):
		}
	}
}
