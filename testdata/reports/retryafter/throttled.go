package retryafter

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"
)

func Ignores(c *http.Client, url string) {
	for range 3 {
		resp, err := c.Get(url) // want `after 429 without reading Retry-After`
		if err != nil || resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode < 500 {
			return
		}
		time.Sleep(time.Second)
	}
}

func StopsOnIt(c *http.Client, url string) {
	for range 3 {
		if resp, err := c.Get(url); err != nil || resp.StatusCode < 500 {
			return
		}
	}
}

func LeftToNontransient(c *http.Client, url string) {
	for range 3 {
		if resp, err := c.Get(url); err != nil || resp.StatusCode < 400 {
			return
		}
	}
}

func asked(h http.Header) time.Duration {
	seconds, _ := strconv.Atoi(h.Get("retry-after"))
	return time.Duration(seconds) * time.Second
}

func InAHelper(c *http.Client, url string) {
	for range 3 {
		resp, err := c.Get(url)
		if err != nil || resp.StatusCode != http.StatusTooManyRequests {
			return
		}
		time.Sleep(asked(resp.Header))
	}
}

func ByIndex(c *http.Client, url string) {
	for range 3 {
		resp, err := c.Get(url)
		if err != nil || resp.StatusCode != http.StatusTooManyRequests {
			return
		}
		if values := resp.Header["Retry-After"]; len(values) > 0 {
			d, _ := time.ParseDuration(values[0] + "s")
			time.Sleep(d)
		}
	}
}

func FromTheBody(c *http.Client, url string) {
	for range 3 {
		resp, err := c.Get(url)
		if err != nil || resp.StatusCode != http.StatusTooManyRequests {
			return
		}
		var answer struct{ Wait time.Duration }
		json.NewDecoder(resp.Body).Decode(&answer)
		time.Sleep(answer.Wait)
	}
}

func ByAnUnseenPolicy(c *http.Client, url string, delay func(*http.Response) time.Duration) {
	for range 3 {
		resp, err := c.Get(url)
		if err != nil || resp.StatusCode != http.StatusTooManyRequests {
			return
		}
		time.Sleep(delay(resp))
	}
}

func ByAPolicyThatCannotKnow(c *http.Client, url string, delay func(attempt int) time.Duration) {
	for i := range 3 {
		resp, err := c.Get(url) // want `without reading Retry-After`
		if err != nil || resp.StatusCode != http.StatusTooManyRequests {
			return
		}
		time.Sleep(delay(i))
	}
}

var errSlowDown = errors.New("slow down")

func flattened(c *http.Client, url string) error {
	resp, err := c.Get(url)
	if err == nil && resp.StatusCode == http.StatusTooManyRequests {
		return errSlowDown
	}
	return err
}

func ThroughASentinel(c *http.Client, url string) {
	for range 3 {
		if flattened(c, url) != errSlowDown { // want `without reading Retry-After`
			return
		}
		time.Sleep(time.Second)
	}
}
