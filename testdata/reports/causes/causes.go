// Package causes has faults that show in several places, and get one report each.
package causes

import (
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"time"
)

var client = &http.Client{Timeout: time.Second}

func send(method, url string) error {
	for attempt := 1; ; attempt++ { // want `^send retries writes with no idempotency key after an error, so the server can apply each twice: POST to /refunds in Refund, POST to /comments in AddComment, POST to /likes in Like and 1 more`
		req, _ := http.NewRequest(method, url, nil)
		resp, err := client.Do(req)
		if err == nil {
			return resp.Body.Close()
		}
		if attempt == 3 {
			return err
		}
		time.Sleep(rand.N(time.Second))
	}
}

func Rename() error     { return send("PATCH", "https://api.example.com/name") }
func Like() error       { return send("POST", "https://api.example.com/likes") }
func AddComment() error { return send("POST", "https://api.example.com/comments") }
func Refund() error     { return send("POST", "https://api.example.com/refunds") }
func Profile() error    { return send("GET", "https://api.example.com/profile") }

func Archive() error {
	//retryvet:ignore nonidempotent/no-key archiving twice changes nothing
	return send("POST", "https://api.example.com/archive")
}

var bare = &http.Client{} // want `^the HTTP client in bare has no timeout, so calls through it can hang for ever: bare.Get in Both \(2 places\) and bare.Head in Probe`

func Both(a, b string) {
	bare.Get(a)
	bare.Get(b)
}

func Probe(url string) { bare.Head(url) }

const pause = 5 * time.Second

func Feed(addr string, serve func(net.Conn)) {
	for {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			serve(conn)
		}
		time.Sleep(pause) // want `^pause sets the waits of several retries with no jitter, .*: Feed and Ticker`
	}
}

func Ticker(addr string, serve func(net.Conn)) {
	for {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			serve(conn)
		}
		time.Sleep(pause)
	}
}

func fetch(url string) error {
	resp, err := client.Get(url)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return errors.New(resp.Status)
	}
	return nil
}

func Index(url string) error {
	for attempt := 1; ; attempt++ {
		if err := fetch(url); err == nil || attempt == 3 { // want `^fetch\(\) is retried even after a 4xx answer .*: Index and Page`
			return err
		}
		time.Sleep(rand.N(time.Second))
	}
}

func Page(url string) error {
	for attempt := 1; ; attempt++ {
		if err := fetch(url); err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second))
	}
}

func Store(op func() error, large bool) error {
	if large {
		for attempt := 1; ; attempt++ { // want `^Store retries .* at once .* \(in 2 places\)`
			if err := op(); err == nil || attempt == 9 {
				return err
			}
		}
	}
	for attempt := 1; ; attempt++ {
		if err := op(); err == nil || attempt == 9 {
			return err
		}
	}
}
