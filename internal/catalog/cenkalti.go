package catalog

// stopValue is the field that a v4 policy returns once its budget is spent.
const stopValue Knob = "Stop"

var cenkaltiFields = map[string]Knob{
	"ExponentialBackOff.InitialInterval":     Base,
	"ExponentialBackOff.Multiplier":          Factor,
	"ExponentialBackOff.MaxInterval":         Ceiling,
	"ExponentialBackOff.RandomizationFactor": Jitter,
	"ExponentialBackOff.MaxElapsedTime":      Budget,
	"ExponentialBackOff.Stop":                stopValue,
	"ConstantBackOff.Interval":               Base,
}

// CenkaltiV4 keeps its budget in the policy.
var CenkaltiV4 = register(&Library{
	Name:    "backoff",
	Paths:   []string{"github.com/cenkalti/backoff/v4"},
	Version: "v4.3.0",
	Rows: rows(map[string]Row{
		"Retry RetryWithData": {Role: Run, Args: []Knob{Operation, Inherit}},
		"RetryNotify RetryNotifyWithData RetryNotifyWithTimer RetryNotifyWithTimerAndData": {
			Role: Run, Args: []Knob{Operation, Inherit, Notify},
		},
		"Permanent": {Role: Permanent},

		"NewExponentialBackOff": preset(Values{
			Base: 500 * millisecond, Factor: 1.5, Ceiling: minute, Jitter: 0.5, Budget: 15 * minute, stopValue: -1,
		}),
		"ExponentialBackOff ConstantBackOff ZeroBackOff": {Role: Make},
		"NewConstantBackOff":                             option(Base),
		"StopBackOff":                                    preset(Values{Disabled: 1}),
		"WithMaxRetries":                                 option(Inherit, Retries),
		"WithContext":                                    option(Inherit, Context),
		"WithInitialInterval":                            option(Base),
		"WithMultiplier":                                 option(Factor),
		"WithMaxInterval":                                option(Ceiling),
		"WithRandomizationFactor":                        option(Jitter),
		"WithMaxElapsedTime":                             option(Budget),
		"WithRetryStopDuration":                          option(stopValue),
		"WithClockProvider":                              option(Ignored),
	}),
	Fields: cenkaltiFields,
	Retry: &Retry{
		Unset: Unlimited,
		Adjust: func(knobs Knobs, p *Policy) {
			switch stop := knobs(stopValue); {
			case p.Budget.State == Constant && p.Budget.Number < 0:
				p.Attempts = Number(1)
			case stop.State == Absent || stop.Is(0):
				p.Budget = Setting{} // a spent budget yields a wait of zero, not a stop
			}
		},
	},
})

// CenkaltiV5 and its successors keep the budget in Retry, whatever the policy.
var (
	CenkaltiV5 = cenkalti("v5", "v5.0.3")
	CenkaltiV6 = cenkalti("v6", "v6.0.1")
	CenkaltiV7 = cenkalti("v7", "v7.0.3")
)

func cenkalti(major, version string) *Library {
	exponential := Values{Base: 500 * millisecond, Factor: 1.5, Ceiling: minute, Jitter: 0.5}
	flat := Values{Base: 0, Factor: 1, Ceiling: 0, Jitter: 0}
	return register(&Library{
		Name:    "backoff",
		Paths:   []string{"github.com/cenkalti/backoff/" + major},
		Version: version,
		Rows: rows(map[string]Row{
			"Retry":      {Role: Run, Args: []Knob{Context, Operation, Inherit}},
			"Permanent":  {Role: Permanent},
			"RetryAfter": {Role: ServerDelay},

			"NewExponentialBackOff":                          preset(exponential),
			"ExponentialBackOff ConstantBackOff ZeroBackOff": preset(flat),
			"NewConstantBackOff":                             {Role: Make, Args: []Knob{Base}, Set: flat},
			"StopBackOff":                                    preset(Values{Disabled: 1}),
			"WithBackOff":                                    option(Inherit),
			"WithMaxTries":                                   option(Attempts),
			"WithMaxElapsedTime":                             option(Budget),
			"WithNotify":                                     option(Notify),
		}),
		Fields: cenkaltiFields,
		Retry: &Retry{
			Defaults: Values{Base: 500 * millisecond, Factor: 1.5, Ceiling: minute, Jitter: 0.5, Budget: 15 * minute},
			Unset:    Unlimited, Zero: Unlimited,
		},
	})
}
