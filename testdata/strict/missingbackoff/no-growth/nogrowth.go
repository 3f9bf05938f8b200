package nogrowth

import (
	"math/rand/v2"
	"time"
)

func Flat(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second)) // want `waits no longer as failures go on`
	}
}

func Offset(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(time.Second + rand.N(time.Second)) // want `waits no longer`
	}
}

func Doubles(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Linear(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(time.Duration(attempt)*time.Second + rand.N(time.Second))
	}
}

func Twice(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 2 {
			return err
		}
		time.Sleep(rand.N(time.Second))
	}
}

// Fixed is left to no-jitter.
func Fixed(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(time.Second)
	}
}

func Unseen(op func() error, delay func(int) time.Duration) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(delay(attempt) + rand.N(time.Second))
	}
}
