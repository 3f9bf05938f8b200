package catalog

// MaxJitter is the width of retry-go's random part, which only RandomDelay adds.
const (
	MaxJitter  ConfigKey = "MaxJitter"
	addsRandom ConfigKey = "AddsRandom"
)

// The versions of avast/retry-go.
var (
	AvastV3 = avast("github.com/avast/retry-go", "v3.0.0+incompatible", Once)
	AvastV4 = avast("github.com/avast/retry-go/v4", "v4.7.0", Unlimited)
	AvastV5 = avast("github.com/avast/retry-go/v5", "v5.1.1", Unlimited)
)

func avast(path, version string, zero Meaning) *Library {
	return register(&Library{
		Name:    "retry-go",
		Paths:   []string{path},
		Version: version,
		Origins: "New NewWithData",
		Writes:  "Attempts Delay MaxDelay MaxJitter DelayType Context OnRetry",
		Rows: rows(map[string]Row{
			"Do DoWithData":                 {Role: Run, Args: []ConfigKey{Operation, Inherit}},
			"Retrier.Do RetrierWithData.Do": {Role: Run, Args: []ConfigKey{Operation}},
			"New NewWithData":               option(Inherit),
			"Unrecoverable":                 {Role: Permanent},
			"IsRecoverable":                 {Role: Unmarked},

			"Attempts":       option(Attempts),
			"UntilSucceeded": preset(Values{Attempts: 0}),
			"Context":        option(Context),
			"Delay":          option(Base),
			"MaxDelay":       option(Ceiling),
			"MaxJitter":      option(MaxJitter),
			"RetryIf":        option(Predicate),
			"OnRetry":        option(Notify),
			"*":              option(Ignored),

			"DelayType":              {Role: Make, Args: []ConfigKey{DelayFunc}, Set: Values{Stock: 0, Factor: 1, Jitter: 0, addsRandom: 0}},
			"CombineDelay":           option(Inherit),
			"FixedDelay":             {Role: Delay},
			"BackOffDelay":           {Role: Delay, Set: Values{Factor: 2}},
			"RandomDelay":            {Role: Delay, Set: Values{Jitter: 1, addsRandom: 1}},
			"FullJitterBackoffDelay": {Role: Delay, Set: Values{Factor: 2, Jitter: 1}},
		}),
		Retry: &Retry{
			Defaults:       Values{Attempts: 10, Base: 100 * millisecond, Factor: 2, Jitter: 1, Stock: 1, addsRandom: 1, MaxJitter: 100 * millisecond},
			Zero:           zero,
			PredicateRules: true,
			PredicateArgs:  []Operand{ErrorOperand},
			DelayArgs:      []Operand{AttemptOperand, ErrorOperand, OtherOperand},
			Adjust: func(config Options, p *Policy) {
				if config(addsRandom).On() {
					p.Spread = config(MaxJitter)
				}
				// The ceiling is applied last, so one that the first wait reaches leaves neither growth nor jitter.
				if p.Stock.On() && p.Base.State == Constant && p.Ceiling.State == Constant && p.Ceiling.On() && p.Ceiling.Number <= p.Base.Number {
					p.Jitter, p.Factor = Setting{}, Number(1)
				}
			},
		},
	})
}
