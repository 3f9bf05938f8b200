package retry

import (
	"errors"
	"net/http"
	"strconv"
	"time"
)

// maxRetryAfter is the longest that a server can make a retry wait.
const maxRetryAfter = 30 * time.Second

// RetryAfter returns the wait that resp asks for, but never less than least.
func RetryAfter(resp *http.Response, least time.Duration) time.Duration {
	if resp == nil {
		return least
	}
	var d time.Duration
	value := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		d = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(value); err == nil {
		d = time.Until(date)
	}
	if d > maxRetryAfter {
		d = maxRetryAfter
	}
	if d < least {
		return least
	}
	return d
}

// IsPermanent reports whether resp is a refusal that no retry will change.
func IsPermanent(resp *http.Response) bool {
	if resp == nil {
		return false
	}
	switch resp.StatusCode {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound,
		http.StatusConflict, http.StatusPreconditionFailed, http.StatusUnprocessableEntity:
		// Some servers, such as GitHub's, answer 403 when a rate limit is used up.
		return resp.Header.Get("Retry-After") == "" && resp.Header.Get("X-RateLimit-Remaining") != "0"
	}
	return false
}

// AttemptError returns the error of a failed request, or else its status as one.
func AttemptError(resp *http.Response, err error) error {
	if err != nil {
		return err
	}
	return errors.New(resp.Status)
}

// responseError is an error that keeps the response that caused it.
type responseError struct {
	error
	resp *http.Response
}

func (e *responseError) Unwrap() error { return e.error }

func (e *responseError) FailedResponse() *http.Response { return e.resp }

// WithResponse lets a retry see the response behind err, which may be nil.
func WithResponse(err error, resp *http.Response) error {
	if err == nil {
		return nil
	}
	return &responseError{err, resp}
}

// ResponseOf returns the response behind err, or nil.
func ResponseOf(err error) *http.Response {
	var e interface{ FailedResponse() *http.Response }
	if errors.As(err, &e) {
		return e.FailedResponse()
	}
	return nil
}

// Final takes an error past a retry function that would repeat it.
type Final struct{ err error }

// Stop keeps err and returns nil, which ends the retry.
func (f *Final) Stop(err error) error {
	f.err = err
	return nil
}

// Or returns the error that was kept, or else err.
func (f *Final) Or(err error) error {
	if f.err != nil {
		return f.err
	}
	return err
}
