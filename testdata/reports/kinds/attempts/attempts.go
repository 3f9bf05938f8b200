package attempts

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"
)

var client = &http.Client{Timeout: time.Minute}

func BareWait(do func() error) (err error) {
	for range 5 { // want "no-delay"
		if err = do(); err == nil {
			break
		}
		time.Sleep(2000)
	}
	return err
}

func BareJitter(do func() error) (err error) {
	for range 5 { // want "no-delay"
		if err = do(); err == nil {
			break
		}
		time.Sleep(time.Duration(rand.IntN(500)))
	}
	return err
}

func Microseconds(do func() error) (err error) {
	for range 5 {
		if err = do(); err == nil {
			break
		}
		time.Sleep(rand.N(200 * time.Microsecond))
	}
	return err
}

func delivered(req *http.Request) bool {
	resp, err := client.Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode < 500
}

type upload struct{ put, get *http.Request }

func withBody(url string, day []byte) (u upload) {
	u.put, _ = http.NewRequest(http.MethodPut, url, bytes.NewReader(day))
	return u
}

func withNone(url string) upload {
	req, _ := http.NewRequest(http.MethodGet, url, nil)
	return upload{get: req}
}

func (u upload) Put() {
	for i := 0; i < 3 && !delivered(u.put); i++ { // want "resent"
		time.Sleep(rand.N(time.Second))
	}
}

func (u upload) Get() {
	for i := 0; i < 3 && !delivered(u.get); i++ {
		time.Sleep(rand.N(time.Second))
	}
}

type Media interface{ Open() io.Reader }

func EitherBody(url, text string, media Media) {
	body := io.Reader(strings.NewReader(text))
	if media != nil {
		body = media.Open()
	}
	req, _ := http.NewRequest(http.MethodPut, url, body)
	for i := 0; i < 3 && !delivered(req); i++ { // want "resent"
		time.Sleep(rand.N(time.Second))
	}
}

func RebuiltBody(url string, media Media) {
	for range 3 {
		req, _ := http.NewRequest(http.MethodPut, url, media.Open())
		if delivered(req) {
			return
		}
		time.Sleep(rand.N(time.Second))
	}
}

var errBad, errDenied, errMissing, errOther = errors.New("bad"), errors.New("denied"), errors.New("missing"), errors.New("other")

func look(url string) error {
	resp, err := client.Get(url)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusBadRequest:
		return errBad
	case http.StatusUnauthorized, http.StatusForbidden:
		return errDenied
	case http.StatusNotFound:
		return errMissing
	}
	return errOther
}

func NamedForErrors(url string) (err error) {
	for range 3 {
		if err = look(url); err == nil || err == errOther { // want "status"
			break
		}
		time.Sleep(rand.N(time.Second))
	}
	return err
}

func NamedToRepeat(url string) (err error) {
	for range 3 {
		if err = look(url); err != errMissing {
			break
		}
		time.Sleep(rand.N(time.Second))
	}
	return err
}

type Client struct {
	Check func(tries int, err error) error
}

func lenient(int, error) error { return nil }

func (c *Client) DefaultHook(do func() error) error {
	check := c.Check
	if check == nil {
		check = lenient
	}
	for tries := 1; ; tries++ { // want "endless"
		err := do()
		if err == nil {
			return nil
		}
		if err := check(tries, err); err != nil {
			return err
		}
		time.Sleep(rand.N(time.Second))
	}
}

func WaitsFromTheSecond(ctx context.Context, do func() error) error {
	for attempt := 0; ; attempt++ { // want "cancel-only"
		if attempt > 0 {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(rand.N(time.Second)):
			}
		}
		if do() == nil {
			return nil
		}
	}
}

type APIError struct {
	Status int
	Wait   time.Duration
}

func (*APIError) Error() string { return "refused" }

func hasStatus(err error, status int) bool {
	var refusal *APIError
	return errors.As(err, &refusal) && refusal.Status == status
}

func Names429(do func() error) (err error) {
	for range 3 {
		if err = do(); !hasStatus(err, 429) && !hasStatus(err, 503) { // want "ignored"
			break
		}
		time.Sleep(rand.N(time.Second))
	}
	return err
}

func StopsOn429(do func() error) (err error) {
	for range 3 {
		if err = do(); err == nil || hasStatus(err, 429) {
			break
		}
		time.Sleep(rand.N(time.Second))
	}
	return err
}

func WaitsAsTold(do func() error) (err error) {
	for range 3 {
		var refusal *APIError
		if err = do(); !errors.As(err, &refusal) || refusal.Status != 429 {
			break
		}
		time.Sleep(refusal.Wait)
	}
	return err
}
