package programs

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/again"
	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/orders"
	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/stock"
)

func EachRegion(ctx context.Context) (err error) {
	for range []string{"eu", "us", "ap"} {
		err = errors.Join(err, stock.Reserve(ctx))
	}
	return err
}

func UntilOneFails(ctx context.Context) error {
	for range 10 {
		if err := stock.Reserve(ctx); err != nil {
			return err
		}
	}
	return nil
}

func AllAtOnce(ctx context.Context) error {
	var wg sync.WaitGroup
	errs := make([]error, 8)
	for shard := range 8 {
		wg.Go(func() { errs[shard] = orders.Place(ctx) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

// AwaitedInCallee runs its items one by one, though each has a goroutine.
func AwaitedInCallee(ctx context.Context) (err error) {
	for range 3 {
		err = errors.Join(err, awaited(ctx))
	}
	return err
}

func awaited(ctx context.Context) (err error) {
	var wg sync.WaitGroup
	wg.Go(func() { err = stock.Reserve(ctx) })
	wg.Wait()
	return err
}

type pool chan struct{}

func (p pool) enter() { p <- struct{}{} }
func (p pool) leave() { <-p }

func Pooled(ctx context.Context) error {
	var wg sync.WaitGroup
	slots, errs := make(pool, 2), make([]error, 6)
	for shard := range 6 {
		slots.enter()
		wg.Go(func() {
			defer slots.leave()
			errs[shard] = stock.Reserve(ctx)
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

func LeavesEarly(ctx context.Context) (err error) {
	for shard := range 100 {
		if shard == 7 {
			break
		}
		err = errors.Join(err, stock.Reserve(ctx))
	}
	return err
}

func SkipsSome(ctx context.Context) (err error) {
	for shard := range 4 {
		if shard != 1 {
			err = errors.Join(err, stock.Reserve(ctx))
		}
	}
	return err
}

func InBackground(ctx context.Context) error {
	go stock.Reserve(ctx)
	go stock.Reserve(ctx)
	return stock.Reserve(ctx)
}

func SideBySide(ctx context.Context) error {
	var wg sync.WaitGroup
	var first, second error
	wg.Go(func() { first = stock.Reserve(ctx) })
	wg.Go(func() { second = stock.Reserve(ctx) })
	wg.Wait()
	return errors.Join(first, second)
}

func Deferred(ctx context.Context) error {
	defer stock.Reserve(ctx)
	return stock.Reserve(ctx)
}

func RetriedFanOut(ctx context.Context) error {
	return again.Do(2, time.Second, func() (err error) {
		for shard := 0; shard < 4; shard++ {
			if failed := stock.Reserve(ctx); failed != nil {
				err = failed
			}
		}
		return err
	})
}

func TwiceInARow(ctx context.Context) error {
	first := stock.Reserve(ctx)
	return errors.Join(first, stock.Reserve(ctx))
}

func Fallback(ctx context.Context) error {
	if stock.Reserve(ctx) == nil {
		return nil
	}
	return stock.Reserve(ctx)
}

func EitherBranch(ctx context.Context) error {
	if time.Now().Weekday() == time.Monday {
		return errors.Join(stock.Reserve(ctx))
	}
	return stock.Reserve(ctx)
}

func SecondOnlyAfterSuccess(ctx context.Context) error {
	if err := stock.Reserve(ctx); err != nil {
		return err
	}
	return stock.Reserve(ctx)
}
