package catalog

import "github.com/retryvet/retryvet/internal/outcome"

// retryPolicy marks an executor that has one: the others call their function once.
const retryPolicy Knob = "RetryPolicy"

// Failsafe is failsafe-go. Zero attempts are unlimited, and zero retries are none.
var Failsafe = register(&Library{
	Name: "failsafe",
	Paths: []string{
		"github.com/failsafe-go/failsafe-go",
		"github.com/failsafe-go/failsafe-go/retrypolicy",
	},
	Version: "v0.9.8",
	Rows: rows(map[string]Row{
		"With WithAny NewExecutor Executor.Compose Executor.ComposeAny": option(Inherit),
		"Executor.WithContext": option(Context),
		"Executor.Run Executor.Get Executor.RunWithExecution Executor.GetWithExecution": {Role: Run, Args: []Knob{Operation}},
		"Run Get RunWithExecution GetWithExecution":                                     {Role: Run, Args: []Knob{Operation, Inherit}},

		"NewBuilder NewWithDefaults":                  preset(Values{retryPolicy: 1}),
		"Builder.Build":                               {Role: Make},
		"Builder.WithMaxAttempts":                     setter(Attempts),
		"Builder.WithMaxRetries":                      setter(Retries),
		"Builder.WithMaxDuration":                     setter(Budget),
		"Builder.WithBackoff":                         {Role: Set, Args: []Knob{Base, Ceiling}, Set: Values{Factor: 2}},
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
		Adjust: func(knobs Knobs, p *Policy) {
			switch {
			case knobs(retryPolicy).State == Absent:
				p.Attempts = Number(1)
			case knobs(Attempts).Is(0):
				p.Attempts = Setting{}
			}
			switch {
			case knobs(Predicate).State == Absent && knobs(Codes).State == Absent:
				p.Repeats = outcome.Transport.Union(outcome.Codes)
			case knobs(Codes).Is(float64(HTTP)):
				p.Repeats, p.KeepsRepeats = serverTrouble, true
			case knobs(Codes).Is(float64(GRPC)):
				p.Repeats, p.KeepsRepeats = outcome.Of(deadlineExceeded, resourceExhausted, unavailable), true
			}
		},
	},
})

var _ = register(&Library{
	Name:    "failsafehttp",
	Paths:   []string{"github.com/failsafe-go/failsafe-go/failsafehttp"},
	Version: Failsafe.Version,
	Rows: rows(map[string]Row{
		"NewRetryPolicyBuilder":                       {Role: Make, Makes: Failsafe, Set: Values{retryPolicy: 1, Codes: float64(HTTP), RetryAfter: 1}},
		"NewRoundTripper NewRoundTripperWithExecutor": {Role: Make, Makes: Failsafe, Args: []Knob{Transport, Inherit}},
		"DelayFunc": {Role: Delay, Set: Values{RetryAfter: 1}},
	}),
})

var _ = register(&Library{
	Name:    "failsafegrpc",
	Paths:   []string{"github.com/failsafe-go/failsafe-go/failsafegrpc"},
	Version: Failsafe.Version,
	Rows: rows(map[string]Row{
		"NewRetryPolicyBuilder": {Role: Make, Makes: Failsafe, Set: Values{retryPolicy: 1, Codes: float64(GRPC)}},
		"NewUnaryClientInterceptor NewUnaryClientInterceptorWithExecutor": {Role: Make, Makes: Failsafe, Args: []Knob{Inherit}},
	}),
})
