package unboundedretry

import (
	"math/rand/v2"
	"net/http"
	"time"
)

// The function is told the count, so it can hold the cap.
func AsksItsFunction(try func(attempt int) (again bool, err error)) error {
	for n := 1; ; n++ {
		if again, err := try(n); err == nil || !again {
			return err
		}
	}
}

func FunctionIsNotTheCount(try func() (again bool, err error)) error {
	for { // want `as long as the outage`
		if again, err := try(); err == nil || !again {
			return err
		}
	}
}

// No error of net/http has that method, so the loop never goes round.
func RepeatsAnErrorThatCannotCome(url string) error {
	for {
		_, err := http.Get(url)
		if _, ok := err.(interface{ Throttled() bool }); !ok {
			return err
		}
	}
}

func ShorterTimerAlwaysWins(op Op) error {
	for op() != nil { // want `as long as the outage`
		select {
		case <-time.After(time.Minute):
			return ErrBusy
		case <-time.After(rand.N(time.Second)):
		}
	}
	return nil
}
