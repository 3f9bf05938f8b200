// Package wire holds transports that retry.
package wire

import (
	"net/http"
	"time"
)

// Retrying repeats errors and server errors.
type Retrying struct {
	Next     http.RoundTripper
	Attempts int
}

func (t Retrying) RoundTrip(req *http.Request) (*http.Response, error) {
	for n := 1; ; n++ {
		resp, err := t.Next.RoundTrip(req)
		if err == nil && resp.StatusCode < 500 || n == t.Attempts {
			return resp, err
		}
		if err == nil {
			resp.Body.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// Throttled repeats only 429, in five attempts.
type Throttled struct{}

func (Throttled) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	for range 5 {
		if resp, err = http.DefaultTransport.RoundTrip(req); err != nil || resp.StatusCode != http.StatusTooManyRequests {
			break
		}
	}
	return resp, err
}
