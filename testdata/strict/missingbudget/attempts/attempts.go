package attempts

import (
	"errors"
	"io"
	"math/rand/v2"
	"time"
)

func Ten(op func() error) error {
	for attempt := 1; ; attempt++ { // want `makes up to 10 attempts`
		err := op()
		if err == nil || attempt == 10 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Five(op func() error) error {
	for attempt := 1; ; attempt++ { // want `makes up to 5 attempts`
		err := op()
		if err == nil || attempt > 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Four(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Configured(op func() error, most int) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == most {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Endless(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || errors.Is(err, io.EOF) {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

const retries = 4

// Retries counts what follows the first attempt.
func Retries(op func() error) (err error) {
	for i := 0; i <= retries; i++ { // want `makes up to 5 attempts`
		if err = op(); err == nil {
			break
		}
	}
	return err
}

func Items(op func(int) error) {
	for i := range 100 {
		if err := op(i); err != nil {
			continue
		}
	}
}
