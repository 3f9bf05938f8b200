// Package light holds a program for each setting of the libraries that are quick to build.
// The test runs each one, and compares what it does with what retryvet reads in its source.
package light

import (
	"context"
	"math"
	"time"

	avast3 "github.com/avast/retry-go"
	avast4 "github.com/avast/retry-go/v4"
	avast5 "github.com/avast/retry-go/v5"
	backoff2 "github.com/cenkalti/backoff"
	backoff3 "github.com/cenkalti/backoff/v3"
	backoff4 "github.com/cenkalti/backoff/v4"
	backoff5 "github.com/cenkalti/backoff/v5"
	backoff6 "github.com/cenkalti/backoff/v6"
	backoff7 "github.com/cenkalti/backoff/v7"
	"github.com/eapache/go-resiliency/retrier"
	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"github.com/failsafe-go/failsafe-go/retrypolicy"
	sethvargo "github.com/sethvargo/go-retry"
	"github.com/sony/gobreaker/v2"
	"k8s.io/apimachinery/pkg/util/wait"
	kube "k8s.io/client-go/util/retry"
)

// Helpers has a method for each way to set up a retry helper.
type Helpers struct{}

func (Helpers) Backoff2ZeroRetries(op func() error) error {
	return backoff2.Retry(op, backoff2.WithMaxRetries(backoff2.NewConstantBackOff(time.Second), 0))
}

func (Helpers) Backoff3Default(op func() error) error {
	return backoff3.Retry(op, backoff3.NewExponentialBackOff())
}

func (Helpers) Backoff3ZeroRetries(op func() error) error {
	return backoff3.Retry(op, backoff3.WithMaxRetries(backoff3.NewConstantBackOff(time.Second), 0))
}

func (Helpers) Backoff4Default(op func() error) error {
	return backoff4.Retry(op, backoff4.NewExponentialBackOff())
}

func (Helpers) Backoff4Retries(op func() error) error {
	return backoff4.Retry(op, backoff4.WithMaxRetries(&backoff4.ZeroBackOff{}, 3))
}

func (Helpers) Backoff4ZeroRetries(op func() error) error {
	return backoff4.Retry(op, backoff4.WithMaxRetries(backoff4.NewExponentialBackOff(), 0))
}

func (Helpers) Backoff4Stop(op func() error) error {
	return backoff4.Retry(op, &backoff4.StopBackOff{})
}

func (Helpers) Backoff4Constant(op func() error) error {
	return backoff4.Retry(op, backoff4.NewConstantBackOff(time.Second))
}

func (Helpers) Backoff4ZeroBudget(op func() error) error {
	policy := backoff4.NewExponentialBackOff()
	policy.MaxElapsedTime = 0
	return backoff4.Retry(op, policy)
}

func (Helpers) Backoff4NegativeBudget(op func() error) error {
	return backoff4.Retry(op, backoff4.NewExponentialBackOff(backoff4.WithMaxElapsedTime(-1)))
}

func (Helpers) Backoff4NoJitter(op func() error) error {
	return backoff4.Retry(op, backoff4.NewExponentialBackOff(backoff4.WithRandomizationFactor(0)))
}

func (Helpers) Backoff4LiteralWithoutStop(op func() error) error {
	return backoff4.Retry(op, &backoff4.ExponentialBackOff{
		InitialInterval: time.Second, Multiplier: 2, RandomizationFactor: 0.5,
		MaxInterval: 4 * time.Second, MaxElapsedTime: time.Minute, Clock: backoff4.SystemClock,
	})
}

func (Helpers) Backoff4LiteralWithStop(op func() error) error {
	return backoff4.Retry(op, &backoff4.ExponentialBackOff{
		InitialInterval: time.Second, Multiplier: 2, RandomizationFactor: 0.5,
		MaxInterval: 4 * time.Second, MaxElapsedTime: time.Minute, Clock: backoff4.SystemClock, Stop: backoff4.Stop,
	})
}

func (Helpers) Backoff4Deadline(op func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return backoff4.Retry(op, backoff4.WithContext(backoff4.NewConstantBackOff(time.Second), ctx))
}

func (Helpers) Backoff4Permanent(op func() error) error {
	return backoff4.Retry(func() error { return backoff4.Permanent(op()) }, backoff4.NewExponentialBackOff())
}

func (Helpers) Backoff4PermanentOfV5(op func() error) error {
	return backoff4.Retry(func() error { return backoff5.Permanent(op()) }, backoff4.NewExponentialBackOff())
}

func (Helpers) Backoff5Default(op func() error) error {
	_, err := backoff5.Retry(context.Background(), func() (int, error) { return 0, op() })
	return err
}

func (Helpers) Backoff5Constant(op func() error) error {
	_, err := backoff5.Retry(context.Background(), func() (int, error) { return 0, op() },
		backoff5.WithBackOff(backoff5.NewConstantBackOff(time.Minute)), backoff5.WithMaxTries(0))
	return err
}

func (Helpers) Backoff5Tries(op func() error) error {
	_, err := backoff5.Retry(context.Background(), func() (int, error) { return 0, op() }, backoff5.WithMaxTries(4))
	return err
}

func (Helpers) Backoff5ZeroBudget(op func() error) error {
	_, err := backoff5.Retry(context.Background(), func() (int, error) { return 0, op() }, backoff5.WithMaxElapsedTime(0))
	return err
}

func (Helpers) Backoff5NegativeBudget(op func() error) error {
	_, err := backoff5.Retry(context.Background(), func() (int, error) { return 0, op() }, backoff5.WithMaxElapsedTime(-1))
	return err
}

func (Helpers) Backoff6Default(op func() error) error {
	_, err := backoff6.Retry(context.Background(), func() (int, error) { return 0, op() })
	return err
}

func (Helpers) Backoff7Default(op func() error) error {
	_, err := backoff7.Retry(context.Background(), func() (int, error) { return 0, op() })
	return err
}

func (Helpers) Backoff7Off(op func() error) error {
	_, err := backoff7.Retry(context.Background(), func() (int, error) { return 0, op() }, backoff7.WithMaxTries(1))
	return err
}

func (Helpers) Avast3Default(op func() error) error { return avast3.Do(op) }
func (Helpers) Avast4Default(op func() error) error { return avast4.Do(op) }
func (Helpers) Avast5Default(op func() error) error { return avast5.New().Do(op) }

func (Helpers) Avast4Zero(op func() error) error {
	return avast4.Do(op, avast4.Attempts(0), avast4.MaxDelay(time.Second))
}

func (Helpers) Avast4LastOptionWins(op func() error) error {
	return avast4.Do(op, avast4.UntilSucceeded(), avast4.Attempts(4))
}

func (Helpers) Avast4DelayIsABase(op func() error) error {
	return avast4.Do(op, avast4.Attempts(3), avast4.Delay(time.Second))
}

func (Helpers) Avast4BackOffDelay(op func() error) error {
	return avast4.Do(op, avast4.DelayType(avast4.BackOffDelay), avast4.MaxJitter(time.Second))
}

func (Helpers) Avast4ZeroFixedDelay(op func() error) error {
	return avast4.Do(op, avast4.DelayType(avast4.FixedDelay), avast4.Delay(0))
}

func (Helpers) Avast4CombinedDelay(op func() error) error {
	return avast4.Do(op, avast4.DelayType(avast4.CombineDelay(avast4.FixedDelay, avast4.RandomDelay)))
}

func (Helpers) Avast4FullJitter(op func() error) error {
	return avast4.Do(op, avast4.DelayType(avast4.FullJitterBackoffDelay))
}

func (Helpers) Avast4Unrecoverable(op func() error) error {
	return avast4.Do(func() error { return avast4.Unrecoverable(op()) })
}

func (Helpers) Avast4RetryIfOverridesUnrecoverable(op func() error) error {
	return avast4.Do(func() error { return avast4.Unrecoverable(op()) }, avast4.RetryIf(func(error) bool { return true }))
}

func (Helpers) Avast5UntilSucceeded(op func() error) error {
	return avast5.New(avast5.UntilSucceeded(), avast5.MaxDelay(time.Second)).Do(op)
}

func (Helpers) SethvargoConstant(op func() error) error {
	return sethvargo.Constant(context.Background(), time.Second, func(context.Context) error { return sethvargo.RetryableError(op()) })
}

func (Helpers) SethvargoPlainError(op func() error) error {
	return sethvargo.Constant(context.Background(), time.Second, func(context.Context) error { return op() })
}

func (Helpers) SethvargoRetries(op func() error) error {
	b := sethvargo.WithMaxRetries(3, sethvargo.WithJitterPercent(20, sethvargo.NewFibonacci(time.Second)))
	return sethvargo.Do(context.Background(), b, func(context.Context) error { return sethvargo.RetryableError(op()) })
}

func (Helpers) SethvargoZeroRetries(op func() error) error {
	b := sethvargo.WithMaxRetries(0, sethvargo.NewExponential(time.Second))
	return sethvargo.Do(context.Background(), b, func(context.Context) error { return sethvargo.RetryableError(op()) })
}

func (Helpers) SethvargoDuration(op func() error) error {
	b := sethvargo.WithMaxDuration(time.Minute, sethvargo.WithFullJitter(sethvargo.NewExponential(time.Second)))
	return sethvargo.Do(context.Background(), b, func(context.Context) error { return sethvargo.RetryableError(op()) })
}

func (Helpers) FailsafeDefault(op func() error) error {
	return failsafe.With(retrypolicy.NewWithDefaults[int]()).Run(op)
}

func (Helpers) FailsafeZeroAttempts(op func() error) error {
	return failsafe.With(retrypolicy.NewBuilder[int]().WithMaxAttempts(0).WithDelay(time.Second).Build()).Run(op)
}

func (Helpers) FailsafeZeroRetries(op func() error) error {
	return failsafe.With(retrypolicy.NewBuilder[int]().WithMaxRetries(0).Build()).Run(op)
}

func (Helpers) FailsafeNegativeRetries(op func() error) error {
	policy := retrypolicy.NewBuilder[int]().WithMaxRetries(-1).WithBackoff(time.Second, time.Minute).WithJitterFactor(0.5).Build()
	return failsafe.With(policy).Run(op)
}

func (Helpers) FailsafeDuration(op func() error) error {
	policy := retrypolicy.NewBuilder[int]().WithMaxRetries(-1).WithDelay(time.Second).WithMaxDuration(time.Minute).Build()
	return failsafe.With(policy).Run(op)
}

func (Helpers) FailsafeAbort(op func() error) error {
	return failsafe.With(retrypolicy.NewBuilder[int]().AbortIf(func(int, error) bool { return true }).Build()).Run(op)
}

func (Helpers) FailsafeBreakerAlone(op func() error) error {
	return failsafe.With(circuitbreaker.NewWithDefaults[int]()).Run(op)
}

func (Helpers) ResiliencyConstant(op func() error) error {
	return retrier.New(retrier.ConstantBackoff(3, time.Second), nil).Run(op)
}

func (Helpers) ResiliencyJitter(op func() error) error {
	r := retrier.New(retrier.ExponentialBackoff(4, time.Second), retrier.DefaultClassifier{})
	r.SetJitter(0.5)
	return r.Run(op)
}

func (Helpers) ResiliencyList(op func() error) error {
	return retrier.New([]time.Duration{time.Second, time.Minute}, nil).Run(op)
}

func (Helpers) ResiliencyOff(op func() error) error { return retrier.New(nil, nil).Run(op) }

func (Helpers) ResiliencyInfinite(op func() error) error {
	return retrier.New(retrier.ConstantBackoff(1, time.Second), nil).WithInfiniteRetry().Run(op)
}

func (Helpers) WaitSteps(op func() error) error {
	return wait.ExponentialBackoff(wait.Backoff{Duration: time.Second, Steps: 5}, func() (bool, error) { return op() == nil, nil })
}

func (Helpers) WaitCapEndsSteps(op func() error) error {
	b := wait.Backoff{Duration: time.Second, Factor: 2, Jitter: 0.1, Steps: math.MaxInt32, Cap: 10 * time.Second}
	return wait.ExponentialBackoff(b, func() (bool, error) { return op() == nil, nil })
}

func (Helpers) WaitReturnsError(op func() error) error {
	return wait.ExponentialBackoff(wait.Backoff{Steps: 5}, func() (bool, error) { return false, op() })
}

func (Helpers) WaitPollCancel(op func() error) error {
	return wait.PollUntilContextCancel(context.Background(), time.Second, true, func(context.Context) (bool, error) { return op() == nil, nil })
}

func (Helpers) WaitPollTimeout(op func() error) error {
	return wait.PollUntilContextTimeout(context.Background(), time.Second, time.Minute, true, func(context.Context) (bool, error) {
		return op() == nil, nil
	})
}

func (Helpers) KubeDefaultRetry(op func() error) error {
	return kube.OnError(kube.DefaultRetry, func(error) bool { return true }, op)
}

func (Helpers) KubeDefaultBackoff(op func() error) error {
	return kube.OnError(kube.DefaultBackoff, func(error) bool { return true }, op)
}

func (Helpers) Gobreaker(op func() error) error {
	_, err := gobreaker.NewCircuitBreaker[int](gobreaker.Settings{}).Execute(func() (int, error) { return 0, op() })
	return err
}
