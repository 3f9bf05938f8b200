// Package pace counts attempts for another package.
package pace

import (
	"context"
	"time"
)

type Counter struct{ n, Max int }

func (c *Counter) Next() bool {
	c.n++
	return c.n <= c.Max
}

func Sleep(ctx context.Context, d time.Duration) error {
	t := time.NewTimer(d)
	defer t.Stop()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-t.C:
		return nil
	}
}
