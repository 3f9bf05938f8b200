package longlived

import (
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"
)

type steps struct{ n int }

func (s *steps) next() time.Duration {
	s.n++
	return rand.N(time.Second << min(s.n, 5))
}

type Watcher struct{ steps *steps }

func (w *Watcher) WatchKeys(addr string) {
	for {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			w.steps.n = 0
			io.Copy(io.Discard, conn)
		}
		time.Sleep(w.steps.next()) // want "^stale-state"
	}
}

func (w *Watcher) WatchCertificates(addr string) {
	for {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			w.steps.n = 0
			io.Copy(io.Discard, conn)
		}
		time.Sleep(w.steps.next()) // want "^stale-state"
	}
}

type LoneWatcher struct{ steps *steps }

func (w *LoneWatcher) Watch(addr string) {
	for {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			w.steps.n = 0
			io.Copy(io.Discard, conn)
		}
		time.Sleep(w.steps.next())
	}
}

type transport struct{ policy *backoff.ExponentialBackOff }

func NewTransports() (http.RoundTripper, http.RoundTripper) {
	return &transport{policy: backoff.NewExponentialBackOff()}, &lockedTransport{policy: backoff.NewExponentialBackOff()}
}

func (t *transport) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	if req.Method != "GET" {
		return http.DefaultTransport.RoundTrip(req)
	}
	err = backoff.Retry(func() (err error) {
		resp, err = http.DefaultTransport.RoundTrip(req)
		return err
	}, t.policy) // want "^stale-state"
	return resp, err
}

type lockedTransport struct {
	mu     sync.Mutex
	policy *backoff.ExponentialBackOff
}

func (t *lockedTransport) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	if req.Method != "GET" {
		return http.DefaultTransport.RoundTrip(req)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	err = backoff.Retry(func() (err error) {
		resp, err = http.DefaultTransport.RoundTrip(req)
		return err
	}, t.policy)
	return resp, err
}
