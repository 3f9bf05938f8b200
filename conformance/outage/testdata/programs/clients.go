package programs

import (
	"context"
	"net/http"
	"time"

	avast "github.com/avast/retry-go/v4"
	"github.com/cenkalti/backoff/v4"
	"github.com/failsafe-go/failsafe-go/failsafehttp"
	"github.com/hashicorp/go-retryablehttp"

	"github.com/retryvet/retryvet/conformance/outage/testdata/programs/shop"
)

func Retryable(ctx context.Context) error { return shop.Get(ctx, shop.Retryable(4).StandardClient()) }

func RetryableLinear(ctx context.Context) error {
	c := shop.Retryable(3)
	c.Backoff, c.RetryWaitMin, c.RetryWaitMax = retryablehttp.LinearJitterBackoff, time.Second, 2*time.Second
	return shop.Get(ctx, c.StandardClient())
}

func RetryableWithinTimeout(ctx context.Context) error {
	client := shop.Retryable(2).StandardClient()
	client.Timeout = 8 * time.Second
	return shop.Get(ctx, client)
}

func Resty(ctx context.Context) error {
	_, err := shop.Resty().R().SetContext(ctx).Get(shop.URL)
	return err
}

func LoopOverResty(ctx context.Context) (err error) {
	client := shop.Resty()
	for range 3 {
		if _, err = client.R().SetContext(ctx).Get(shop.URL); err == nil {
			break
		}
		time.Sleep(time.Second)
	}
	return err
}

func FailsafeTransport(ctx context.Context) error {
	policy := failsafehttp.NewRetryPolicyBuilder().WithMaxAttempts(5).Build()
	return shop.Get(ctx, &http.Client{Timeout: time.Minute, Transport: failsafehttp.NewRoundTripper(http.DefaultTransport, policy)})
}

func ThreeLibraries(ctx context.Context) error {
	client := shop.Retryable(4).StandardClient()
	return avast.Do(func() error {
		return backoff.Retry(func() error { return shop.Get(ctx, client) }, backoff.WithMaxRetries(backoff.NewConstantBackOff(time.Second), 3))
	}, avast.Attempts(3))
}

func OverALoop(ctx context.Context) error {
	return backoff.Retry(func() error { return shop.Thrice(ctx) }, backoff.WithMaxRetries(backoff.NewConstantBackOff(time.Second), 1))
}
