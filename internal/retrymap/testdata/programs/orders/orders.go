// Package orders lies between the programs and the stock.
package orders

import (
	"context"
	"fmt"
	"time"

	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/again"
	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/stock"
)

// Place makes two attempts, each of which is a retry.
func Place(ctx context.Context) error {
	if err := again.Do(2, time.Second, func() error { return stock.Reserve(ctx) }); err != nil {
		return fmt.Errorf("placing the order: %w", err)
	}
	return nil
}

type Store interface{ Save(context.Context) error }

type Remote struct{}

func (Remote) Save(ctx context.Context) error { return stock.Reserve(ctx) }

// Commit makes two attempts, whatever the store.
func Commit(ctx context.Context, s Store) error {
	return again.Do(2, 0, func() error { return s.Save(ctx) })
}
