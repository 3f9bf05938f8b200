// Package programs holds the programs whose figures are proved by running them.
package programs

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/stock"
)

func Inclusive(ctx context.Context) (err error) {
	for retry := 0; retry <= 3; retry++ {
		if err = stock.Get(ctx); err == nil {
			break
		}
		time.Sleep(time.Duration(retry) * time.Second)
	}
	return err
}

func Doubling(ctx context.Context) error {
	for wait := time.Second; ; wait *= 2 {
		if err := stock.Get(ctx); err == nil || wait > 10*time.Second {
			return err
		}
		time.Sleep(wait)
	}
}

func Jittered(ctx context.Context) (err error) {
	for n := range 6 {
		if err = stock.Get(ctx); err == nil {
			break
		}
		wait := min(time.Second<<n, 8*time.Second)
		time.Sleep(wait/2 + rand.N(wait))
	}
	return err
}

func ListOfWaits(ctx context.Context) (err error) {
	for _, wait := range []time.Duration{0, time.Second, 5 * time.Second} {
		time.Sleep(wait)
		if err = stock.Get(ctx); err == nil {
			break
		}
	}
	return err
}

func Goto(ctx context.Context) error {
	tries := 0
again:
	err := stock.Reserve(ctx)
	if tries++; err != nil && tries < 2 {
		goto again
	}
	return err
}

func Recursion(ctx context.Context) error { return recur(ctx, 4) }

func recur(ctx context.Context, left int) error {
	err := stock.Get(ctx)
	if err != nil && left > 0 {
		time.Sleep(time.Second)
		return recur(ctx, left-1)
	}
	return err
}

func FirstTryApart(ctx context.Context) error {
	err := stock.Get(ctx)
	for retry := 0; err != nil && retry < 3; retry++ {
		time.Sleep(time.Second)
		err = stock.Get(ctx)
	}
	return err
}

func LastTryApart(ctx context.Context) error {
	for range 2 {
		if stock.Reserve(ctx) == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	time.Sleep(4 * time.Second)
	return stock.Reserve(ctx)
}

func NestedInPlace(ctx context.Context) (err error) {
	for range 2 {
		for range 5 {
			if err = stock.Get(ctx); err == nil {
				return nil
			}
		}
		time.Sleep(time.Minute)
	}
	return err
}

func NoTimeout(context.Context) error {
	for range 3 {
		if resp, err := http.Get(stock.URL); err == nil {
			return resp.Body.Close()
		}
	}
	return errors.New("gave up")
}

func Many(ctx context.Context) (err error) {
	for range 100 {
		if err = stock.Get(ctx); err == nil {
			break
		}
		time.Sleep(time.Second)
	}
	return err
}
