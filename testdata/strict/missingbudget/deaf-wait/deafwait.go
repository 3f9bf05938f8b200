package deafwait

import (
	"context"
	"math/rand/v2"
	"time"
)

func Sleeps(ctx context.Context, op func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		err := op(ctx)
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt)) // want `waits without regard to its context`
	}
}

func Receives(ctx context.Context, op func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		err := op(ctx)
		if err == nil || attempt == 4 {
			return err
		}
		<-time.After(rand.N(time.Second << attempt)) // want `waits without regard`
	}
}

func ChecksFirst(ctx context.Context, op func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		err := op(ctx)
		if err == nil || attempt == 4 || ctx.Err() != nil {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt)) // want `waits without regard`
	}
}

func Selects(ctx context.Context, op func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		err := op(ctx)
		if err == nil || attempt == 4 {
			return err
		}
		select {
		case <-time.After(rand.N(time.Second << attempt)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func Helper(ctx context.Context, op func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		err := op(ctx)
		if err == nil || attempt == 4 {
			return err
		}
		if err := sleep(ctx, rand.N(time.Second<<attempt)); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func NoContext(op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func UnnamedContext(_ context.Context, op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Outlives(ctx context.Context, op func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		err := op(context.Background())
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}
