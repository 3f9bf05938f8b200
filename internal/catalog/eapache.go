package catalog

// endlessRetry is set by WithInfiniteRetry, which repeats the last wait for ever.
const endlessRetry Knob = "EndlessRetry"

// Resiliency is the retrier of eapache/go-resiliency, which retries once for each wait in a list.
var Resiliency = register(&Library{
	Name:    "retrier",
	Paths:   []string{"github.com/eapache/go-resiliency/retrier"},
	Version: "v1.7.0",
	Rows: rows(map[string]Row{
		"Retrier.Run":                  {Role: Run, Args: []Knob{Operation}},
		"Retrier.RunCtx Retrier.RunFn": {Role: Run, Args: []Knob{Context, Operation}},

		"DefaultClassifier":             {Role: Make},
		"New":                           option(Inherit, Predicate),
		"ConstantBackoff":               option(Retries, Base),
		"ExponentialBackoff":            {Role: Make, Args: []Knob{Retries, Base}, Set: Values{Factor: 2}},
		"LimitedExponentialBackoff":     {Role: Make, Args: []Knob{Retries, Base, Ceiling}, Set: Values{Factor: 2}},
		"Retrier.SetJitter":             setter(Jitter),
		"Retrier.WithInfiniteRetry":     {Role: Set, Set: Values{endlessRetry: 1}},
		"Retrier.WithSurfaceWorkErrors": setter(),
	}),
	Retry: &Retry{
		PredicateArgs: []Operand{ErrorOperand},
		Adjust: func(knobs Knobs, p *Policy) {
			if knobs(endlessRetry).On() {
				p.Attempts, p.Ceiling = Setting{}, Setting{State: Variable}
			}
		},
	},
})
