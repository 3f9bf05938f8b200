package longlived

import (
	"io"
	"math/rand/v2"
	"net"
	"time"

	"github.com/cenkalti/backoff/v4"
)

func Shared() func(func() error) error {
	policy := backoff.NewExponentialBackOff()
	return func(try func() error) error {
		for {
			err := try()
			if err == nil {
				return nil
			}
			pause := policy.NextBackOff() // want "stale-state"
			if pause == backoff.Stop {
				return err
			}
			time.Sleep(pause)
		}
	}
}

func ResetForEachCall() func(func() error) error {
	policy := backoff.NewExponentialBackOff()
	return func(try func() error) error {
		policy.Reset()
		for {
			err := try()
			pause := policy.NextBackOff()
			if err == nil || pause == backoff.Stop {
				return err
			}
			time.Sleep(pause)
		}
	}
}

type Sender struct{ policy backoff.BackOff }

func NewSender() *Sender { return &Sender{policy: backoff.NewExponentialBackOff()} }

func (s *Sender) Send(try func() error) error {
	for {
		err := try()
		pause := s.policy.NextBackOff() // want "stale-state"
		if err == nil || pause == backoff.Stop {
			return err
		}
		time.Sleep(pause)
	}
}

func NeverReset(addr string) {
	policy := backoff.NewExponentialBackOff()
	policy.Reset()
	for {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			io.Copy(io.Discard, conn)
		}
		time.Sleep(policy.NextBackOff()) // want "stale-state"
	}
}

func ResetAfterSuccess(addr string) {
	policy := backoff.NewExponentialBackOff()
	for {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			io.Copy(io.Discard, conn)
			policy.Reset()
		}
		time.Sleep(policy.NextBackOff())
	}
}

func NeverRunsOut(addr string) {
	policy := backoff.NewExponentialBackOff()
	policy.MaxElapsedTime = 0
	for {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			io.Copy(io.Discard, conn)
		}
		time.Sleep(policy.NextBackOff()) // want "^stale-state"
	}
}

func CountsForLife(addr string) error {
	failures := 0
	for {
		conn, err := net.DialTimeout("tcp", addr, time.Second)
		if err == nil {
			io.Copy(io.Discard, conn)
			continue
		}
		failures++ // want "stale-state"
		if failures > 10 {
			return err
		}
		time.Sleep(rand.N(time.Second))
	}
}

func CountsInARow(addr string) error {
	failures := 0
	for {
		conn, err := net.DialTimeout("tcp", addr, time.Second)
		if err == nil {
			failures = 0
			io.Copy(io.Discard, conn)
			continue
		}
		if failures++; failures > 10 {
			return err
		}
		time.Sleep(rand.N(time.Second))
	}
}
