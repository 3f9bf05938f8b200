package unlogged

import (
	"expvar"
	"fmt"
	"log"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

func Silent(op func() error) error {
	for attempt := 1; ; attempt++ { // want `leaves no log, metric or hook`
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func LogsOnlyItsStart(op func() error) error {
	log.Print("saving")
	for attempt := 1; ; attempt++ { // want `leaves no log`
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Log(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		log.Printf("retrying: %v", err)
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Slog(op func() error, logger *slog.Logger) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		logger.Warn("retrying")
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func InHelper(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		note(err)
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func note(err error) { fmt.Println(err) }

func Hook(op func() error, onRetry func(error)) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		if onRetry != nil {
			onRetry(err)
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

var (
	retries  = expvar.NewInt("retries")
	failures atomic.Int64
)

func Expvar(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		retries.Add(1)
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Atomic(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		failures.Add(1)
		time.Sleep(rand.N(time.Second << attempt))
	}
}

type Stats struct{ Retries int }

func Field(op func() error, stats *Stats) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		stats.Retries++
		time.Sleep(rand.N(time.Second << attempt))
	}
}

type Logger interface{ Warnf(string, ...any) }

func Interface(op func() error, logger Logger) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		logger.Warnf("retrying")
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Channel(op func() error, errs chan<- error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		errs <- err
		time.Sleep(rand.N(time.Second << attempt))
	}
}

type journal struct{ lines chan int }

func (j *journal) traceFailure(attempt int) { j.lines <- attempt }

func OwnLogger(op func() error, j *journal) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		j.traceFailure(attempt)
		time.Sleep(rand.N(time.Second << attempt))
	}
}
