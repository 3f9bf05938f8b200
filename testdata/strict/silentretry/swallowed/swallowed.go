package swallowed

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"time"
)

var ErrExhausted = errors.New("exhausted")

func NewError(op func() error) error {
	for range 3 {
		err := op()
		if err == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	return errors.New("too many attempts") // want `gives up and drops the last error`
}

func Sentinel(op func() error) error {
	for range 3 {
		err := op()
		if err == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	return ErrExhausted // want `gives up and drops the last error`
}

func Success(op func() error) error {
	for range 3 {
		err := op()
		if err == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	return nil // want `gives up and drops the last error`
}

func LoggedButNotReturned(op func() error) error {
	for range 3 {
		err := op()
		if err == nil {
			return nil
		}
		log.Print(err)
		time.Sleep(time.Second)
	}
	return ErrExhausted // want `gives up and drops the last error`
}

func Boolean(op func() error) bool {
	for range 3 { // want `gives up and drops the last error`
		err := op()
		if err == nil {
			return true
		}
		time.Sleep(time.Second)
	}
	return false
}

func BooleanWithLog(op func() error) bool {
	for range 3 {
		err := op()
		if err == nil {
			return true
		}
		log.Print(err)
		time.Sleep(time.Second)
	}
	return false
}

func Wraps(op func() error) error {
	var last error
	for range 3 {
		err := op()
		if err == nil {
			return nil
		}
		last = err
		time.Sleep(time.Second)
	}
	return fmt.Errorf("giving up: %w", last)
}

func Joins(op func() error) error {
	var errs []error
	for range 3 {
		err := op()
		if err == nil {
			return nil
		}
		errs = append(errs, err)
		time.Sleep(time.Second)
	}
	return errors.Join(errs...)
}

func LastTry(op func() error) error {
	for range 3 {
		err := op()
		if err == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	return op()
}

func Returns(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func AtCap(op func() error) error {
	for attempt := 1; ; attempt++ {
		if op() == nil {
			return nil
		}
		if attempt == 3 {
			return fmt.Errorf("failed %d times", attempt) // want `gives up and drops the last error`
		}
	}
}

func Ignored(client *http.Client) {
	_ = Returns(func() error { // want `drops the last error`
		_, err := client.Head("https://shop.example")
		return err
	})
}

func NamedResult(client *http.Client) (resp *http.Response, err error) {
	head := func() error {
		resp, err = client.Head("https://shop.example")
		return err
	}
	Returns(head)
	return
}

func NamedResultInline(client *http.Client) (resp *http.Response, err error) {
	Returns(func() error {
		resp, err = client.Head("https://shop.example")
		return err
	})
	return
}

func ReadLater(client *http.Client) error {
	var err error
	head := func() error {
		_, err = client.Head("https://shop.example")
		return err
	}
	Returns(head)
	return err
}

func IgnoredByName(client *http.Client) {
	head := func() error {
		_, err := client.Head("https://shop.example")
		return err
	}
	Returns(head) // want `drops the last error`
}
