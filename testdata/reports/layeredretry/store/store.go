// Package store retries for another package.
package store

import (
	"errors"
	"net/http"
)

func Get(c *http.Client, url string) error { return GetTimes(c, url, 5) }

func GetTimes(c *http.Client, url string, attempts int) (err error) {
	for range attempts {
		var resp *http.Response
		if resp, err = c.Get(url); err == nil && resp.StatusCode < 500 {
			return nil
		}
	}
	return errors.Join(errors.New("gave up"), err)
}

type Transport struct{ Next http.RoundTripper }

func (t *Transport) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	for range 4 {
		if resp, err = t.Next.RoundTrip(req); err == nil {
			break
		}
	}
	return resp, err
}

func Again(op func() error) (err error) {
	for range 2 {
		if err = op(); err == nil {
			break
		}
	}
	return err
}

type Queue interface {
	//retryvet:retries 6
	Publish(message string) error
}
