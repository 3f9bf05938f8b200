package notes

import (
	"errors"
	"io"
	"net/http"
	"time"
)

func closed(resp *http.Response, err error) error {
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func DisableUser(base string) (err error) {
	for range 2 {
		if err = closed(client.Post(base+"/disable", "", nil)); err == nil { // want `^note: .* no idempotency key .* sets a state`
			break
		}
	}
	return err
}

func CancelPayment(base string) (err error) {
	for range 2 {
		if err = closed(client.Post(base+"/cancel", "", nil)); err == nil { // want `^CancelPayment .* no idempotency key`
			break
		}
	}
	return err
}

func Send(base string) (err error) {
	for range 2 {
		if err = closed(client.Post(base+"/metrics", "", nil)); err == nil { // want `^note: .* no idempotency key .* telemetry`
			break
		}
	}
	return err
}

type Visit struct{ UUID, Page string }

func Submit(url string, visits []Visit) (err error) {
	for range 2 {
		if err = closed(client.Post(url, "", nil)); err == nil { // want `^note: .* no idempotency key .* its own UUID`
			break
		}
	}
	return err
}

func Decide(url string) error {
	for range 2 {
		resp, err := client.Post(url, "", nil) // want `^note: .* no idempotency key .* picks the failures that it repeats$`
		if err != nil {
			return err
		}
		if resp.Body.Close(); resp.StatusCode != http.StatusBadGateway {
			return nil
		}
	}
	return errors.New("bad gateway")
}

func CreateTicket(url string) error {
	for range 2 {
		resp, err := client.Post(url, "", nil) // want `^CreateTicket .* no idempotency key after 502`
		if err != nil {
			return err
		}
		if resp.Body.Close(); resp.StatusCode != http.StatusBadGateway {
			return nil
		}
	}
	return errors.New("bad gateway")
}

// A Catalog is an SDK whose users set its retries.
type Catalog struct {
	Attempts int
	Pause    time.Duration
}

func (c *Catalog) Do(method, url string) (err error) {
	for range c.Attempts {
		req, _ := http.NewRequest(method, url, nil)
		if err = closed(client.Do(req)); err == nil {
			break
		}
		time.Sleep(c.Pause) // want `^note: .* no jitter`
	}
	return err
}

func (c *Catalog) CreateIndex(url string) error {
	return c.Do("POST", url) // want `^note: .* no idempotency key .* the library's users choose whether it retries`
}

func Read(url string) (body []byte, err error) {
	for range 2 {
		resp, err := client.Get(url) // want `^note: .* does not close the response .* frees the connection$`
		if err != nil {
			return nil, err
		}
		if body, err = io.ReadAll(resp.Body); resp.StatusCode < 500 {
			return body, err
		}
	}
	return nil, errors.New("failed")
}
