package catalog

// Sethvargo is sethvargo/go-retry, which has no limit of its own.
var Sethvargo = register(&Library{
	Name:    "go-retry",
	Paths:   []string{"github.com/sethvargo/go-retry"},
	Version: "v0.5.0",
	Origins: "NewConstant NewExponential NewFibonacci",
	Writes:  "WithMaxRetries WithMaxDuration WithCappedDuration WithJitterPercent",
	Rows: rows(map[string]Row{
		"Do DoValue":     {Role: Run, Args: []ConfigKey{Context, Inherit, Operation}},
		"Constant":       {Role: Run, Args: []ConfigKey{Context, Base, Operation}},
		"Exponential":    {Role: Run, Args: []ConfigKey{Context, Base, Operation}, Set: Values{Factor: 2}},
		"Fibonacci":      {Role: Run, Args: []ConfigKey{Context, Base, Operation}, Set: Values{Factor: 1.62}},
		"RetryableError": {Role: Retryable},

		"NewConstant":                  option(Base),
		"NewExponential":               {Role: Make, Args: []ConfigKey{Base}, Set: Values{Factor: 2}},
		"NewFibonacci":                 {Role: Make, Args: []ConfigKey{Base}, Set: Values{Factor: 1.62}},
		"WithMaxRetries":               option(Retries, Inherit),
		"WithMaxDuration":              option(Budget, Inherit),
		"WithCappedDuration":           option(Ceiling, Inherit),
		"WithJitter WithJitterPercent": option(Jitter, Inherit),
		"WithFullJitter":               {Role: Make, Args: []ConfigKey{Inherit}, Set: Values{Jitter: 1}},
	}),
	Retry: &Retry{
		Unset: Unlimited, Trigger: MarkedError, ShortensWaits: true, Percent: true,
		Adjust: func(_ Options, p *Policy) { p.Fibonacci = p.Factor.Is(1.62) },
	},
})
