package attempts

import (
	"flag"
	"net"

	"github.com/retryvet/retryvet/testdata/strict/missingbudget/attempts/policy"
)

func dial() error {
	_, err := net.Dial("tcp", "db:5432")
	return err
}

func ByArgument() error {
	return Configured(func() error { return dial() }, 12) // want `Configured makes up to 12 attempts, as it is set here`
}

func Few() error { return policy.Do(policy.Policy{Attempts: 3}, func() error { return dial() }) }

func ByDefault() error {
	return policy.Do(policy.Default, func() error { return dial() }) // want `policy.Do makes up to 30 attempts, going by the default of .*: ByDefault and ByOmission`
}

func ByOmission() error { return policy.Do(policy.Policy{}, func() error { return dial() }) }

var tries = flag.Int("tries", 8, "")

func ByFlag() (err error) {
	for range *tries { // want `ByFlag makes up to 8 attempts, going by the default of flag -tries`
		if err = dial(); err == nil {
			break
		}
	}
	return err
}

type Store struct{ attempts int }

func NewStore() *Store {
	return &Store{attempts: 20} // want `Store.Open makes up to 20 attempts`
}

func (s *Store) Open() (err error) {
	for range s.attempts {
		if err = dial(); err == nil {
			break
		}
	}
	return err
}

// A helper that fixes its own cap is reported where it is written.
func FixedHere() error      { return Ten(func() error { return dial() }) }
func FixedElsewhere() error { return policy.Nine(func() error { return dial() }) }
