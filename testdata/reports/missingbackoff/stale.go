package missingbackoff

import (
	"math/rand/v2"
	"time"
)

var failures int

func SharesItsCount(op func() error) error {
	for {
		failures++ // want `with failures, which all calls share and nothing resets, so once it has run out, retries stop for good`
		if err := op(); err == nil || failures >= 4 {
			return err
		}
		time.Sleep(rand.N(time.Second))
	}
}
