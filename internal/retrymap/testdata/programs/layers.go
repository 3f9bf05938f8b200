package programs

import (
	"context"
	"net/http"
	"time"

	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/again"
	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/orders"
	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/stock"
	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/wire"
)

func Helper(ctx context.Context) error {
	return again.Do(5, time.Second, func() error { return stock.Get(ctx) })
}

func HelperInHelper(ctx context.Context) error {
	return again.Do(3, time.Second, func() error {
		return again.Do(4, 0, func() error { return stock.Get(ctx) })
	})
}

func Generic(ctx context.Context) error {
	policy := again.Policy{Retries: 3, Base: time.Second, Ceiling: 3 * time.Second}
	_, err := again.Value(ctx, policy, func(ctx context.Context) (int, error) { return 0, stock.Reserve(ctx) })
	return err
}

func ThreePackages(ctx context.Context) (err error) {
	for range 3 {
		if err = orders.Place(ctx); err == nil {
			break
		}
	}
	return err
}

func Interface(ctx context.Context) error { return orders.Commit(ctx, orders.Remote{}) }

func Constructed(ctx context.Context) error { return stock.New(6, 3*time.Second).Count(ctx) }

// Classified walks the causes of its error, which is no retry.
func Classified(ctx context.Context) error {
	err := again.Do(3, 0, func() error { return stock.Get(ctx) })
	if unauthorized(err) {
		return nil
	}
	return err
}

func unauthorized(err error) bool {
	if wrapper, ok := err.(interface{ Cause() error }); ok {
		if cause := wrapper.Cause(); cause != nil {
			return unauthorized(cause)
		}
	}
	return err.Error() == "unauthorized"
}

func SwitchedOff(ctx context.Context) error {
	client := stock.New(0, time.Second)
	return again.Do(3, 0, func() error { return client.Count(ctx) })
}

func Transport(ctx context.Context) error {
	return stock.GetWith(ctx, &http.Client{Timeout: 5 * time.Second, Transport: wire.Retrying{Next: http.DefaultTransport, Attempts: 4}})
}

func HelperOverTransport(ctx context.Context) error {
	client := &http.Client{Timeout: 5 * time.Second, Transport: wire.Retrying{Next: http.DefaultTransport, Attempts: 3}}
	return again.Do(3, time.Second, func() error { return stock.GetWith(ctx, client) })
}

// OtherFailures has layers that do not multiply: no failure is repeated by both.
func OtherFailures(ctx context.Context) error {
	return stock.GetWith(ctx, &http.Client{Timeout: time.Second, Transport: wire.Retrying{Next: wire.Throttled{}, Attempts: 3}})
}
