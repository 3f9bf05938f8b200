// Package clients builds clients for another package.
package clients

import (
	"context"
	"net/http"
	"time"
)

var Shared = &http.Client{}

func Bare() *http.Client { return &http.Client{Transport: http.DefaultTransport} }

func With(timeout time.Duration) *http.Client { return &http.Client{Timeout: timeout} }

func Fetch(ctx context.Context, url string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	return http.DefaultClient.Do(req)
}
