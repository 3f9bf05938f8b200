// Package notes has faults that do no harm, each beside one that can.
package notes

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"testing"
	"time"
)

var client = &http.Client{Timeout: time.Second}

func Short(addr string) error {
	for attempt := 1; ; attempt++ {
		if _, err := net.DialTimeout("tcp", addr, time.Second); err == nil || attempt == 3 {
			return err
		}
		time.Sleep(time.Second) // want `^note: .* no jitter.*; only a note, since it serves one operation, and is not seen to last long$`
	}
}

func Long(addr string) error {
	for attempt := 1; ; attempt++ {
		if _, err := net.DialTimeout("tcp", addr, time.Second); err == nil || attempt == 11 {
			return err
		}
		time.Sleep(time.Second) // want `^Long retries net.DialTimeout up to 11 times, with a fixed 1s wait and no jitter`
	}
}

type Executor struct{ Run func() error }

func (e Executor) Execute() error {
	for attempt := 1; ; attempt++ {
		if err := e.Run(); err == nil || attempt == 3 {
			return err
		}
		time.Sleep(time.Second) // want `^Executor.Execute retries e.Run .* no jitter`
	}
}

func WaitForStore(ctx context.Context, ping func() error) error {
	for ctx.Err() == nil { // want `^note: .* no attempt cap.* it waits for something to start$`
		if ping() == nil {
			return nil
		}
		time.Sleep(rand.N(time.Second))
	}
	return ctx.Err()
}

func Deliver(items <-chan string, send func(string) error) {
	for item := range items {
		for wait := time.Second; send(item) != nil; wait = min(2*wait, time.Minute) { // want `^note: .* giving up would lose work`
			time.Sleep(wait + rand.N(wait))
		}
	}
}

func Twice(url string) error {
	for range 2 {
		resp, err := client.Get(url) // want `^note: .* even after a 4xx answer .* it wastes only one request$`
		if err != nil {
			continue
		}
		if resp.Body.Close(); resp.StatusCode == http.StatusOK {
			return nil
		}
	}
	return errors.New("failed")
}

type Cluster struct{ pool interface{ Next() string } }

func (c *Cluster) Lookup() error {
	for range 3 { // want `^note: .* at once .* each try goes to another server or connection$`
		resp, err := client.Get(c.pool.Next()) // want `^note: .* even after a 4xx answer .* another server or connection$`
		if err != nil {
			continue
		}
		if resp.Body.Close(); resp.StatusCode == http.StatusOK {
			return nil
		}
	}
	return errors.New("failed")
}

func Dial(addr string) (net.Conn, error) {
	return DialContext(context.Background(), addr) // want `^note: .* callers can pass a deadline to DialContext$`
}

func DialContext(ctx context.Context, addr string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", addr)
}

func Seed(t *testing.T, url string) {
	http.Get(url) // want `^note: .* it is in a helper for tests$`
}

func Report(addr string) {
	if !testing.Testing() {
		net.Dial("tcp", addr) // want `^net.Dial in Report has no timeout`
	}
}
