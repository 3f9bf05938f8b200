package catalog

// retryer marks a call that was given one: without it, Invoke makes one attempt.
const retryer ConfigKey = "Retryer"

// Gax is the call helper of Google's client libraries. It has no limit of its own.
var Gax = register(&Library{
	Name:    "gax",
	Paths:   []string{"github.com/googleapis/gax-go/v2"},
	Version: "v2.27.0",
	Writes:  "WithTimeout",
	Rows: rows(map[string]Row{
		"Invoke":        {Role: Run, Args: []ConfigKey{Context, Operation, Inherit}},
		"Backoff":       preset(gaxDelay),
		"Sleep":         {Role: Sleep},
		"Backoff.Pause": {Role: Delay},

		"WithRetry":                option(Inherit),
		"WithTimeout":              option(Budget),
		"OnCodes":                  {Role: Make, Args: []ConfigKey{Codes, Inherit}, Set: Values{retryer: 1}},
		"OnHTTPCodes":              {Role: Make, Args: []ConfigKey{Inherit, Codes}, Set: Values{retryer: 1}},
		"OnErrorFunc":              {Role: Make, Args: []ConfigKey{Inherit, Predicate}, Set: Values{retryer: 1}},
		"WithGRPCOptions WithPath": option(Ignored),
	}),
	Fields: map[string]ConfigKey{"Backoff.Initial": Base, "Backoff.Multiplier": Factor, "Backoff.Max": Ceiling},
	Retry: &Retry{
		Defaults:      gaxDelay,
		Unset:         Unlimited,
		PredicateArgs: []Operand{ErrorOperand},
		Adjust: func(config Options, p *Policy) {
			if config(retryer).State == Absent {
				p.Attempts = Number(1)
			}
		},
	},
})

var gaxDelay = Values{Base: second, Factor: 2, Ceiling: 30 * second, Jitter: 1, Stock: 1}
