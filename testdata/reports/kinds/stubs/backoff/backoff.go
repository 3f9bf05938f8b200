// Package backoff is a stub of the part of that library which the tests use.
package backoff

import "time"

const Stop time.Duration = -1

type BackOff interface {
	NextBackOff() time.Duration
	Reset()
}

type ExponentialBackOff struct{ InitialInterval, MaxElapsedTime time.Duration }

func NewExponentialBackOff() *ExponentialBackOff { return nil }

func (*ExponentialBackOff) NextBackOff() time.Duration { return 0 }
func (*ExponentialBackOff) Reset()                     {}

func Retry(func() error, BackOff) error { return nil }
