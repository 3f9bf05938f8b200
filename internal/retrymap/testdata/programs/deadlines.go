package programs

import (
	"context"
	"net/http"
	"time"

	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/again"
	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/stock"
)

func DeadlinePerAttempt(ctx context.Context) error {
	return again.Do(4, time.Second, func() error {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		return stock.GetWith(ctx, &http.Client{})
	})
}

func DeadlineOverAll(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 7*time.Second)
	defer cancel()
	for range 5 {
		if err = stock.Get(ctx); err == nil || again.Sleep(ctx, time.Second) != nil {
			break
		}
	}
	return err
}

// DeadlineUnheard goes on sleeping after its deadline.
func DeadlineUnheard(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return again.Do(4, time.Second, func() error { return stock.Get(ctx) })
}

// DeadlineDropped sends with another context.
func DeadlineDropped(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return stock.Reserve(context.WithoutCancel(ctx))
}

func Budget(ctx context.Context) (err error) {
	start := time.Now()
	for n := 0; n < 5 && time.Since(start) < 5*time.Second; n++ {
		if err = stock.Get(ctx); err == nil {
			break
		}
		time.Sleep(time.Second)
	}
	return err
}
