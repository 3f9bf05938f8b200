package layeredretry

import (
	"net/http"
	"time"

	"github.com/retryvet/retryvet/testdata/reports/layeredretry/store"
)

func OverAFunction(c *http.Client, url string) {
	for range 3 {
		if store.Get(c, url) == nil { // want `3 attempts × 5 in store.GetTimes = 15 requests`
			return
		}
	}
}

func ThreeDeep(c *http.Client, url string) {
	for range 3 {
		err := store.Again(func() error { // want `3 attempts × 2 in store.Again × 5 in store.GetTimes = 30 requests`
			return store.Get(c, url) // want `2 attempts × 5 in store.GetTimes = 10 requests`
		})
		if err == nil {
			return
		}
	}
}

func Configured(c *http.Client, url string, attempts int) {
	for range attempts {
		if store.GetTimes(c, url, attempts) == nil { // want `its attempts × the attempts in store.GetTimes`
			return
		}
	}
}

func SwitchedOff(c *http.Client, url string) {
	for range 3 {
		if store.GetTimes(c, url, 1) == nil {
			return
		}
	}
}

var client = &http.Client{Transport: &store.Transport{Next: http.DefaultTransport}}

func OverATransport(url string) {
	for range 3 {
		if _, err := client.Get(url); err == nil { // want `3 attempts × 4 in store.Transport.RoundTrip = 12 requests`
			return
		}
	}
}

func OtherFailures(url string) {
	for range 3 {
		if resp, err := client.Get(url); err != nil || resp.StatusCode < 500 {
			return
		}
	}
}

func InOneFunction(op func() error) {
	for range 3 {
		for range 4 {
			if op() == nil { // want `3 attempts × 4 in InOneFunction = 12 requests`
				return
			}
		}
	}
}

func recurs(op func() error, left int) error {
	err := op()
	if err != nil && left > 1 {
		return recurs(op, left-1)
	}
	return err
}

func OverRecursion(op func() error) {
	for range 2 {
		if recurs(op, 3) == nil { // want `2 attempts × 3 in recurs = 6 requests`
			return
		}
	}
}

func OverADirective(q store.Queue) {
	for range 3 {
		if q.Publish("hello") == nil { // want `3 attempts × 7 in q.Publish = 21 requests`
			return
		}
	}
}

func InSequence(c *http.Client, urls []string) {
	for i := range len(urls) {
		if store.Get(c, urls[i]) != nil {
			store.Get(c, urls[i]+"/spare")
		}
	}
}

func Supervises(c *http.Client, url string) {
	for {
		if store.Get(c, url) != nil {
			time.Sleep(time.Minute)
		}
	}
}

type Source interface{ Get(url string) error }

func BehindAnInterface(s Source, url string) {
	for range 3 {
		if s.Get(url) == nil {
			return
		}
	}
}
