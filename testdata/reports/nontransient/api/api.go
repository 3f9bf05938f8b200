// Package api turns statuses into errors for another package.
package api

import (
	"errors"
	"fmt"
	"net/http"
)

var ErrRefused = errors.New("refused")

type Error struct{ Status int }

func (e *Error) Error() string   { return http.StatusText(e.Status) }
func (e *Error) Temporary() bool { return e.Status >= 500 }
func (e *Error) Is(target error) bool {
	return target == ErrRefused && e.Status < 500
}

type Client struct{ HTTP *http.Client }

func (c *Client) Get(url string) error {
	resp, err := c.HTTP.Get(url)
	if err != nil {
		return fmt.Errorf("get: %w", err)
	}
	defer resp.Body.Close()
	if resp.StatusCode >= 400 {
		return fmt.Errorf("get: %w", &Error{resp.StatusCode})
	}
	return nil
}

func (c *Client) Status(url string) (int, error) {
	resp, err := c.HTTP.Get(url)
	if err != nil {
		return 0, err
	}
	resp.Body.Close()
	return resp.StatusCode, nil
}

func Retry(op func() error) (err error) {
	for range 3 {
		if err = op(); err == nil || errors.As(err, new(Final)) {
			break
		}
	}
	return err
}

type Final struct{ error }

func Stop(err error) error { return Final{err} }
