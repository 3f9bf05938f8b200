package nontransient

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/testdata/reports/nontransient/api"
)

func AnythingButOK(c *http.Client, url string) {
	for range 3 {
		resp, err := c.Get(url) // want `AnythingButOK retries c.Get even after a 4xx answer such as 400 or 404, so a request that cannot succeed is sent up to 3 times`
		if err == nil && resp.StatusCode == http.StatusOK {
			return
		}
	}
}

func MissesOne(c *http.Client, url string) {
	for range 3 {
		resp, err := c.Get(url) // want `even after 422,`
		if err != nil {
			continue
		}
		switch resp.StatusCode {
		case 200, 400, 401, 403, 404, 409, 412:
			return
		}
	}
}

func OnlyErrors(c *http.Client, url string) {
	for range 3 {
		if _, err := c.Get(url); err == nil {
			return
		}
	}
}

func ByClass(c *http.Client, url string) {
	for range 3 {
		if resp, err := c.Get(url); err == nil && resp.StatusCode/100 != 5 {
			return
		}
	}
}

var (
	transient = map[int]bool{429: true, 502: true, 503: true}
	final     = []int{200, 400, 404}
)

func ByTable(c *http.Client, url string) {
	for range 3 {
		if resp, err := c.Get(url); err == nil && !transient[resp.StatusCode] {
			return
		}
	}
}

func ByShortList(c *http.Client, url string) {
	for range 3 {
		if resp, err := c.Get(url); err == nil && slices.Contains(final, resp.StatusCode) { // want `such as 401 or 403`
			return
		}
	}
}

func ByUnknownList(c *http.Client, url string, stop []int) {
tries:
	for range 3 {
		resp, err := c.Get(url)
		if err != nil {
			continue
		}
		for _, code := range stop {
			if code == resp.StatusCode {
				break tries
			}
		}
		if resp.StatusCode == http.StatusOK {
			return
		}
	}
}

func ByUnknownPredicate(c *http.Client, url string, again func(*http.Response) bool) {
	for range 3 {
		if resp, err := c.Get(url); err == nil && (resp.StatusCode == http.StatusOK || !again(resp)) {
			return
		}
	}
}

func BySetting(c *http.Client, url string, all bool) {
	for range 3 {
		resp, err := c.Get(url)
		if err == nil && (resp.StatusCode < 400 || resp.StatusCode < 500 && !all) {
			return
		}
	}
}

func WaitsOutNotFound(c *http.Client, url string) {
	for range 3 {
		if resp, err := c.Get(url); err == nil && resp.StatusCode != http.StatusNotFound {
			return
		}
	}
}

func ThroughAnError(c *api.Client, url string) {
	for range 3 {
		if c.Get(url) == nil { // want `retries c.Get even after a 4xx answer`
			return
		}
	}
}

func ThroughANumber(c *api.Client, url string) {
	for range 3 {
		if status, _ := c.Status(url); status == http.StatusOK { // want `even after a 4xx answer`
			return
		}
	}
}

func ByField(c *api.Client, url string) {
	for range 3 {
		var refused *api.Error
		if err := c.Get(url); err == nil || errors.As(err, &refused) && refused.Status < 500 {
			return
		}
	}
}

func ByMethod(c *api.Client, url string) {
	for range 3 {
		var t interface{ Temporary() bool }
		if err := c.Get(url); !errors.As(err, &t) || !t.Temporary() {
			return
		}
	}
}

func ByIs(c *api.Client, url string) {
	for range 3 {
		if err := c.Get(url); err == nil || errors.Is(err, api.ErrRefused) {
			return
		}
	}
}

func AssertionMissesTheWrapper(c *api.Client, url string) {
	for range 3 {
		err := c.Get(url) // want `even after a 4xx answer`
		if _, refused := err.(*api.Error); err == nil || refused {
			return
		}
	}
}

func ByText(c *api.Client, url string) {
	for range 3 {
		if err := c.Get(url); err == nil || strings.Contains(err.Error(), "Not Found") {
			return
		}
	}
}

func InAClosure(c *api.Client, url string) error {
	return api.Retry(func() error {
		return c.Get(url) // want `even after a 4xx answer`
	})
}

func StopsInAClosure(c *api.Client, url string) error {
	return api.Retry(func() error {
		err := c.Get(url)
		if errors.Is(err, api.ErrRefused) {
			return api.Stop(err)
		}
		return err
	})
}

func LosesTheSign(c *api.Client, url string) error {
	return api.Retry(func() error {
		if err := c.Get(url); err != nil { // want `even after a 4xx answer`
			return fmt.Errorf("sync: %v", api.Stop(err))
		}
		return nil
	})
}

func StopsInADeferredCall(c *api.Client, url string) error {
	return api.Retry(func() (err error) {
		defer func() {
			if errors.Is(err, api.ErrRefused) {
				err = api.Stop(err)
			}
		}()
		return c.Get(url)
	})
}

func ThroughAGoroutine(c *api.Client, url string) {
	for range 3 {
		done := make(chan error, 1)
		go func() { done <- c.Get(url) }()
		if <-done == nil {
			return
		}
	}
}
