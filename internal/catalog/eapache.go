package catalog

// EndlessRetry is set by the retrier's WithInfiniteRetry, which repeats the last wait for ever.
const EndlessRetry ConfigKey = "EndlessRetry"

// Resiliency is the retrier of eapache/go-resiliency, which retries once for each wait in a list.
var Resiliency = register(&Library{
	Name:    "retrier",
	Paths:   []string{"github.com/eapache/go-resiliency/retrier"},
	Version: "v1.7.0",
	Origins: "New",
	Rows: rows(map[string]Row{
		"Retrier.Run":                  {Role: Run, Args: []ConfigKey{Operation}},
		"Retrier.RunCtx Retrier.RunFn": {Role: Run, Args: []ConfigKey{Context, Operation}},

		"DefaultClassifier":             {Role: Make},
		"New":                           option(Inherit, Predicate),
		"ConstantBackoff":               option(Retries, Base),
		"ExponentialBackoff":            {Role: Make, Args: []ConfigKey{Retries, Base}, Set: Values{Factor: 2}},
		"LimitedExponentialBackoff":     {Role: Make, Args: []ConfigKey{Retries, Base, Ceiling}, Set: Values{Factor: 2}},
		"Retrier.SetJitter":             setter(Jitter),
		"Retrier.WithInfiniteRetry":     {Role: Set, Set: Values{EndlessRetry: 1}},
		"Retrier.WithSurfaceWorkErrors": setter(),
	}),
	Retry: &Retry{
		PredicateArgs: []Operand{ErrorOperand},
		Adjust: func(config Options, p *Policy) {
			if config(EndlessRetry).On() {
				p.Attempts, p.Ceiling = Setting{}, Setting{State: Variable}
			}
		},
	},
})
