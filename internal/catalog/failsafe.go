package catalog

import (
	"maps"

	"github.com/retryvet/retryvet/internal/outcome"
)

// Options that only failsafe-go has.
const (
	retryPolicy ConfigKey = "RetryPolicy" // an executor without one calls its function once
	forHTTP     ConfigKey = "ForHTTP"
	forGRPC     ConfigKey = "ForGRPC"
)

// Failsafe is failsafe-go. Zero attempts are unlimited, and zero retries are none.
var Failsafe = register(&Library{
	Name: "failsafe",
	Paths: []string{
		"github.com/failsafe-go/failsafe-go",
		"github.com/failsafe-go/failsafe-go/retrypolicy",
	},
	Version: "v0.9.8",
	Origins: "NewBuilder NewWithDefaults NewRetryPolicyBuilder",
	Writes:  "Builder.WithMaxAttempts Builder.WithMaxDuration Builder.WithJitterFactor",
	Rows: rows(map[string]Row{
		"With WithAny NewExecutor Executor.Compose Executor.ComposeAny": option(Inherit),
		"Executor.WithContext": option(Context),
		"Executor.Run Executor.Get Executor.RunWithExecution Executor.GetWithExecution": {Role: Run, Args: []ConfigKey{Operation}},
		"Run Get RunWithExecution GetWithExecution":                                     {Role: Run, Args: []ConfigKey{Operation, Inherit}},

		"NewBuilder NewWithDefaults":                  preset(Values{retryPolicy: 1}),
		"Builder.Build":                               {Role: Make},
		"Builder.WithMaxAttempts":                     setter(Attempts),
		"Builder.WithMaxRetries":                      setter(Retries),
		"Builder.WithBudget":                          setter(Limiter),
		"Builder.WithMaxDuration":                     setter(Budget),
		"Builder.WithBackoff":                         {Role: Set, Args: []ConfigKey{Base, Ceiling}, Set: Values{Factor: 2}},
		"Builder.WithBackoffFactor":                   setter(Base, Ceiling, Factor),
		"Builder.WithRandomDelay":                     setter(Jitter, Base),
		"Builder.WithJitter Builder.WithJitterFactor": setter(Jitter),
		"Builder.OnRetry Builder.OnRetryScheduled":    setter(Notify),
		"DelayablePolicyBuilder.WithDelay":            setter(Base),
		"DelayablePolicyBuilder.WithDelayFunc":        setter(DelayFunc),
		"FailurePolicyBuilder.HandleIf":               setter(Predicate),
		"FailurePolicyBuilder.HandleErrors FailurePolicyBuilder.HandleErrorTypes":                setter(Predicate),
		"Builder.AbortIf Builder.AbortOnErrors Builder.AbortOnErrorTypes Builder.AbortOnResult":  setter(Veto),
		"Builder.* FailurePolicyBuilder.* Executor.OnDone Executor.OnSuccess Executor.OnFailure": setter(Ignored),
	}),
	Retry: &Retry{
		Defaults:      Values{Retries: 2},
		Negative:      Unlimited,
		PredicateArgs: []Operand{ResponseOperand, ErrorOperand},
		Flattens:      true,
		ShortensWaits: true,
		Adjust: func(config Options, p *Policy) {
			switch {
			case config(retryPolicy).State == Absent:
				p.Attempts = Number(1)
			case config(Attempts).Is(0):
				p.Attempts = Setting{}
			}
			switch {
			case config(forHTTP).On():
				p.Repeats, p.KeepsRepeats = serverTrouble, true
			case config(forGRPC).On():
				p.Repeats, p.KeepsRepeats = outcome.Of(deadlineExceeded, resourceExhausted, unavailable), true
			default:
				p.Repeats = outcome.Transport.Union(outcome.Codes)
			}
		},
	},
})

// Its other policies repeat nothing.
var _ = []*Library{
	failsafePolicy("bulkhead", Values{Bulkhead: 1}), failsafePolicy("circuitbreaker", Values{Breaker: 1}),
	failsafePolicy("ratelimiter", Values{Limiter: 1}), failsafePolicy("timeout", nil),
}

func failsafePolicy(name string, set Values) *Library {
	return register(&Library{
		Name:    "failsafe",
		Paths:   []string{Failsafe.Paths[0] + "/" + name},
		Version: Failsafe.Version,
		Rows: rows(map[string]Row{
			"New NewWithDefaults NewBuilder NewSmooth NewBursty Builder.Build": {Role: Make, Args: []ConfigKey{}, Set: set, Makes: Failsafe},

			"Builder.WithFailureThreshold Builder.WithFailureThresholdRatio Builder.WithFailureThresholdPeriod Builder.WithFailureRateThreshold": setter(),
			"Builder.WithSuccessThreshold Builder.WithSuccessThresholdRatio Builder.WithDelay Builder.WithMaxWaitTime Builder.OnStateChanged":    setter(),
		}),
	})
}

// FailsafeHTTP and FailsafeGRPC put its policies in a transport and in an interceptor.
var (
	FailsafeHTTP = failsafeFor("failsafehttp", HTTP, map[string]Row{
		"NewRetryPolicyBuilder":                       {Role: Make, Makes: Failsafe, Set: Values{retryPolicy: 1, forHTTP: 1, RetryAfter: 1}},
		"NewRoundTripper NewRoundTripperWithExecutor": option(Transport, Inherit),
		"DelayFunc": {Role: Delay, Set: Values{RetryAfter: 1}},
	})
	FailsafeGRPC = failsafeFor("failsafegrpc", GRPC, map[string]Row{
		"NewRetryPolicyBuilder": {Role: Make, Makes: Failsafe, Set: Values{retryPolicy: 1, forGRPC: 1}},
		"NewUnaryClientInterceptor NewUnaryClientInterceptorWithExecutor": option(Inherit),
	})
)

func failsafeFor(name string, protocol Protocol, table map[string]Row) *Library {
	all := maps.Clone(Failsafe.Rows) // fixes call its builder
	maps.Copy(all, rows(table))
	return register(&Library{
		Name:     name,
		Paths:    []string{Failsafe.Paths[0] + "/" + name},
		Version:  Failsafe.Version,
		Protocol: protocol,
		Origins:  Failsafe.Origins,
		Writes:   Failsafe.Writes,
		Rows:     all,
		Retry:    Failsafe.Retry,
	})
}
