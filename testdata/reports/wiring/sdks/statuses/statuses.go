package statuses

import (
	"errors"
	"math/rand/v2"
	"time"

	"example.com/sdk"
)

type statusError struct{ Status int }

func (*statusError) Error() string { return "status" }

// The statuses in an SDK's error are unknown, but the ones that a retry looks for tell what it repeats.
func OnOverload() (err error) {
	for range 3 {
		var failed *statusError
		if err = sdk.Fixed("u"); !errors.As(err, &failed) || failed.Status < 500 { // want `3 attempts × 4 in sdk.Fixed`
			break
		}
		time.Sleep(rand.N(time.Second))
	}
	return err
}

func OnConflict() (err error) {
	for range 3 {
		var failed *statusError
		if err = sdk.Fixed("u"); !errors.As(err, &failed) || failed.Status != 409 {
			break
		}
		time.Sleep(rand.N(time.Second))
	}
	return err
}
