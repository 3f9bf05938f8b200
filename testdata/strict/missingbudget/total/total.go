package total

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

func Counted(op func() error) error {
	for attempt := 1; ; attempt++ { // want `caps its attempts but not its total time`
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func CallersContext(ctx context.Context, op func(context.Context) error) error {
	for attempt := 1; ; attempt++ { // want `caps its attempts but not its total time`
		err := op(ctx)
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func DeadlineForEachAttempt(ctx context.Context, op func(context.Context) error) error {
	for attempt := 1; ; attempt++ { // want `caps its attempts but not its total time`
		err := func() error {
			ctx, cancel := context.WithTimeout(ctx, time.Minute)
			defer cancel()
			return op(ctx)
		}()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Deadline(ctx context.Context, op func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for attempt := 1; ; attempt++ {
		err := op(ctx)
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Clock(op func() error) error {
	start := time.Now()
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 || time.Since(start) > time.Minute {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Timer(op func() error) error {
	timeout := time.After(time.Minute)
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		select {
		case <-time.After(rand.N(time.Second << attempt)):
		case <-timeout:
			return err
		}
	}
}

func underDeadline(ctx context.Context, op func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		err := op(ctx)
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func SetsDeadline(ctx context.Context, op func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return underDeadline(ctx, op)
}

// Endless is left to unboundedretry.
func Endless(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || errors.Is(err, io.EOF) {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Obedient(ctx context.Context, client *http.Client, req *http.Request) (*http.Response, error) {
	deadline := time.Now().Add(time.Minute)
	for attempt := 1; ; attempt++ { // want `obeys Retry-After with no ceiling`
		resp, err := client.Do(req)
		if err != nil || resp.StatusCode != http.StatusTooManyRequests || attempt == 4 || time.Now().After(deadline) {
			return resp, err
		}
		resp.Body.Close()
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		time.Sleep(time.Duration(seconds) * time.Second)
	}
}

func Clamped(ctx context.Context, client *http.Client, req *http.Request) (*http.Response, error) {
	deadline := time.Now().Add(time.Minute)
	for attempt := 1; ; attempt++ {
		resp, err := client.Do(req)
		if err != nil || resp.StatusCode != http.StatusTooManyRequests || attempt == 4 || time.Now().After(deadline) {
			return resp, err
		}
		resp.Body.Close()
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		time.Sleep(min(time.Duration(seconds)*time.Second, time.Minute))
	}
}

func Refuses(ctx context.Context, client *http.Client, req *http.Request) (*http.Response, error) {
	deadline := time.Now().Add(time.Minute)
	for attempt := 1; ; attempt++ {
		resp, err := client.Do(req)
		if err != nil || resp.StatusCode != http.StatusTooManyRequests || attempt == 4 || time.Now().After(deadline) {
			return resp, err
		}
		resp.Body.Close()
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		if seconds > 60 {
			return nil, errors.New("throttled")
		}
		time.Sleep(time.Duration(seconds) * time.Second)
	}
}
