// Package shop makes the clients that the programs use.
package shop

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-resty/resty/v2"
	"github.com/hashicorp/go-retryablehttp"
)

// URL has a scheme that no real transport would dial.
const URL = "test://shop/orders"

// Plain makes one attempt, of two seconds at most.
func Plain() *http.Client {
	return &http.Client{Timeout: 2 * time.Second, Transport: http.DefaultTransport}
}

func Retryable(retries int) *retryablehttp.Client {
	c := retryablehttp.NewClient()
	c.HTTPClient, c.RetryMax, c.Logger = Plain(), retries, nil
	return c
}

func Resty() *resty.Client {
	return resty.NewWithClient(Plain()).SetLogger(quiet{}).SetRetryCount(3).SetRetryWaitTime(time.Second).SetRetryMaxWaitTime(3 * time.Second)
}

type quiet struct{}

func (quiet) Errorf(string, ...any) {}
func (quiet) Warnf(string, ...any)  {}
func (quiet) Debugf(string, ...any) {}

func Get(ctx context.Context, client *http.Client) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, URL, nil)
	if err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	if resp.Body.Close(); resp.StatusCode >= 400 {
		return fmt.Errorf("status %d", resp.StatusCode)
	}
	return nil
}

func Thrice(ctx context.Context) (err error) {
	for range 3 {
		if err = Get(ctx, Plain()); err == nil {
			break
		}
	}
	return err
}
