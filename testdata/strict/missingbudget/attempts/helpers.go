package attempts

import (
	"net"

	"github.com/retryvet/retryvet/testdata/strict/missingbudget/attempts/policy"
)

func dial() error {
	_, err := net.Dial("tcp", "db:5432")
	return err
}

func ByArgument() error {
	return Configured(func() error { return dial() }, 12) // want `ByArgument retries dial, through Configured, and makes up to 12 attempts`
}

func Few() error { return policy.Do(policy.Policy{Attempts: 3}, func() error { return dial() }) }

// A helper that fixes its own cap is reported where it is written.
func FixedHere() error      { return Ten(func() error { return dial() }) }
func FixedElsewhere() error { return policy.Nine(func() error { return dial() }) }
