package notes

import (
	"errors"
	"net/http"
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
		resp, err := client.Post(url, "", nil) // want `^note: .* no idempotency key .* leaves out 500$`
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
