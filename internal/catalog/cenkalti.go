package catalog

// StopValue is the field that a backoff v4 policy returns once its budget is spent.
const StopValue ConfigKey = "Stop"

// The versions of cenkalti/backoff. Up to v4 the time budget is in the policy;
// from v5 it belongs to Retry, whatever the policy.
var (
	// Before v4, WithMaxRetries(b, 0) sets no limit.
	CenkaltiV2 = cenkaltiClassic("", "v2.2.1+incompatible", &Retry{ShortensWaits: true, Unset: Unlimited, Zero: Unlimited})
	CenkaltiV3 = cenkaltiClassic("/v3", "v3.2.2", &Retry{ShortensWaits: true, Unset: Unlimited, Zero: Unlimited})
	CenkaltiV4 = cenkaltiClassic("/v4", "v4.3.0", &Retry{ShortensWaits: true, Unset: Unlimited, Adjust: budgetNeedsStop})
	CenkaltiV5 = cenkalti("/v5", "v5.0.3")
	CenkaltiV6 = cenkalti("/v6", "v6.0.1")
	CenkaltiV7 = cenkalti("/v7", "v7.0.3")
)

const cenkaltiOrigins = "NewExponentialBackOff ExponentialBackOff NewConstantBackOff ConstantBackOff ZeroBackOff"

var cenkaltiDelay = Values{Base: 500 * millisecond, Factor: 1.5, Ceiling: minute, Jitter: 0.5}

var cenkaltiFields = map[string]ConfigKey{
	"ExponentialBackOff.InitialInterval":     Base,
	"ExponentialBackOff.Multiplier":          Factor,
	"ExponentialBackOff.MaxInterval":         Ceiling,
	"ExponentialBackOff.RandomizationFactor": Jitter,
	"ExponentialBackOff.MaxElapsedTime":      Budget,
	"ExponentialBackOff.Stop":                StopValue,
	"ExponentialBackOff.Clock":               ".Clock",
	"ConstantBackOff.Interval":               Base,
}

func cenkaltiClassic(major, version string, retry *Retry) *Library {
	return register(&Library{
		Name:    "backoff",
		Paths:   []string{"github.com/cenkalti/backoff" + major},
		Version: version,
		Origins: cenkaltiOrigins,
		Writes:  "WithMaxRetries WithContext",
		Rows: rows(map[string]Row{
			"Retry RetryWithData": {Role: Run, Args: []ConfigKey{Operation, Inherit}},
			"RetryNotify RetryNotifyWithData RetryNotifyWithTimer RetryNotifyWithTimerAndData": {
				Role: Run, Args: []ConfigKey{Operation, Inherit, Notify},
			},
			"Permanent PermanentError": {Role: Permanent},
			"*.NextBackOff":            {Role: Delay},
			"*.Reset":                  {Role: Peek},

			"NewExponentialBackOff":                          preset(with(cenkaltiDelay, Values{Budget: 15 * minute, StopValue: -1})),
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
			"WithRetryStopDuration":                          option(StopValue),
			"WithClockProvider":                              option(Ignored),
		}),
		Fields: cenkaltiFields,
		Retry:  retry,
	})
}

// budgetNeedsStop accounts for a policy without Stop, whose spent budget yields a wait of zero.
func budgetNeedsStop(config Options, p *Policy) {
	switch stop := config(StopValue); {
	case stop.State == Absent || stop.Is(0):
		p.Budget = Setting{}
	case p.Budget.State == Constant && p.Budget.Number < 0:
		p.Attempts = Number(1)
	}
}

func cenkalti(major, version string) *Library {
	flat := Values{Base: 0, Factor: 1, Ceiling: 0, Jitter: 0}
	return register(&Library{
		Name:    "backoff",
		Paths:   []string{"github.com/cenkalti/backoff" + major},
		Version: version,
		Origins: cenkaltiOrigins,
		Writes:  "WithMaxTries WithMaxElapsedTime WithNotify",
		Rows: rows(map[string]Row{
			"Retry":                    {Role: Run, Args: []ConfigKey{Context, Operation, Inherit}},
			"Permanent PermanentError": {Role: Permanent},
			"RetryAfter":               {Role: ServerDelay},
			"*.NextBackOff":            {Role: Delay},
			"*.Reset":                  {Role: Peek},

			"NewExponentialBackOff":                          preset(cenkaltiDelay),
			"ExponentialBackOff ConstantBackOff ZeroBackOff": preset(flat),
			"NewConstantBackOff":                             {Role: Make, Args: []ConfigKey{Base}, Set: flat},
			"StopBackOff":                                    preset(Values{Disabled: 1}),
			"WithBackOff":                                    option(Inherit),
			"WithMaxTries":                                   option(Attempts),
			"WithMaxElapsedTime":                             option(Budget),
			"WithNotify":                                     option(Notify),
		}),
		Fields: cenkaltiFields,
		Retry:  &Retry{Defaults: with(cenkaltiDelay, Values{Budget: 15 * minute}), ShortensWaits: true, Unset: Unlimited, Zero: Unlimited},
	})
}
