// Package defaults has policies that users may replace. Each counts at its default.
package defaults

import (
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"time"
)

var client = &http.Client{Timeout: time.Second}

func pause() { time.Sleep(rand.N(time.Second)) }

type Judged struct {
	Check func(*http.Response, error) bool
}

func anyFailure(resp *http.Response, err error) bool { return err != nil || resp.StatusCode >= 400 }

func NewJudged() *Judged { return &Judged{Check: anyFailure} }

func (j *Judged) Get(url string) {
	for range 3 {
		resp, err := client.Get(url) // want "^status"
		if err == nil {
			resp.Body.Close()
		}
		if !j.Check(resp, err) {
			return
		}
		pause()
	}
}

// What an option sets is no default.
type Optional struct {
	Check func(*http.Response, error) bool
}

func WithAnyFailure() func(*Optional) { return func(o *Optional) { o.Check = anyFailure } }

func (o *Optional) Get(url string) {
	for range 3 {
		resp, err := client.Get(url)
		if err == nil {
			resp.Body.Close()
		}
		if !o.Check(resp, err) {
			return
		}
		pause()
	}
}

type Listed struct{ RetryStatuses []int }

func NewListed() *Listed { return &Listed{RetryStatuses: []int{429, 503}} }

func (l *Listed) Get(url string) {
	for range 3 {
		resp, err := client.Get(url) // want "^ignored"
		if err != nil {
			return
		}
		resp.Body.Close()
		if !slices.Contains(l.RetryStatuses, resp.StatusCode) {
			return
		}
		pause()
	}
}

// No other package can implement strategy.
type strategy interface{ wait(n int) time.Duration }

type doubling struct{}

func (doubling) wait(n int) time.Duration {
	return min(time.Second<<n, time.Minute) + rand.N(time.Second)
}

func dial(addr string, s strategy) net.Conn {
	for n := range 100 {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			return conn
		}
		time.Sleep(s.wait(n)) // want "^no-ceiling"
	}
	return nil
}
