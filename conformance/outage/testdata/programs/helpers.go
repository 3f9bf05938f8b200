// Package programs holds the programs whose figures are proved by running them.
package programs

import (
	"context"
	"time"

	avast "github.com/avast/retry-go/v4"
	backoff4 "github.com/cenkalti/backoff/v4"
	"github.com/cenkalti/backoff/v5"
	"github.com/eapache/go-resiliency/retrier"
	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"github.com/failsafe-go/failsafe-go/retrypolicy"
	sethvargo "github.com/sethvargo/go-retry"
	"github.com/sony/gobreaker/v2"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/retryvet/retryvet/conformance/outage/testdata/programs/shop"
)

func get(ctx context.Context) error { return shop.Get(ctx, shop.Plain()) }

func Backoff4(ctx context.Context) error {
	return backoff4.Retry(func() error { return get(ctx) }, backoff4.WithMaxRetries(backoff4.NewExponentialBackOff(), 4))
}

func Backoff5(ctx context.Context) error {
	_, err := backoff.Retry(ctx, func() (int, error) { return 0, get(ctx) },
		backoff.WithBackOff(backoff.NewConstantBackOff(time.Second)), backoff.WithMaxTries(3))
	return err
}

func AvastDefaults(ctx context.Context) error {
	return avast.Do(func() error { return get(ctx) })
}

func AvastWideJitter(ctx context.Context) error {
	return avast.Do(func() error { return get(ctx) }, avast.Attempts(4), avast.Delay(10*time.Millisecond), avast.MaxJitter(5*time.Second))
}

func AvastFullJitter(ctx context.Context) error {
	return avast.Do(func() error { return get(ctx) }, avast.Attempts(4), avast.Delay(time.Second), avast.DelayType(avast.FullJitterBackoffDelay))
}

func Fibonacci(ctx context.Context) error {
	return sethvargo.Do(ctx, sethvargo.WithMaxRetries(5, sethvargo.NewFibonacci(time.Second)), func(ctx context.Context) error {
		return sethvargo.RetryableError(get(ctx))
	})
}

func Resiliency(ctx context.Context) error {
	return retrier.New(retrier.ExponentialBackoff(3, time.Second), nil).RunCtx(ctx, get)
}

func Failsafe(ctx context.Context) error {
	policy := retrypolicy.NewBuilder[any]().WithMaxRetries(4).WithBackoff(time.Second, 5*time.Second).WithJitterFactor(0.25).Build()
	return failsafe.With(policy, circuitbreaker.NewBuilder[any]().WithFailureThreshold(100).WithDelay(time.Minute).Build()).Run(func() error { return get(ctx) })
}

func Kubernetes(ctx context.Context) error {
	return wait.ExponentialBackoff(wait.Backoff{Steps: 4, Duration: time.Second, Factor: 3, Jitter: 0.1}, func() (bool, error) {
		return get(ctx) == nil, nil
	})
}

func BehindBreaker(ctx context.Context) error {
	breaker := gobreaker.NewCircuitBreaker[int](gobreaker.Settings{})
	_, err := breaker.Execute(func() (int, error) { return 0, avast.Do(func() error { return get(ctx) }, avast.Attempts(2)) })
	return err
}
