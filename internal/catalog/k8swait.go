package catalog

// KubernetesWait repeats a condition that answers false, nil.
var KubernetesWait = register(&Library{
	Name:    "wait",
	Paths:   []string{"k8s.io/apimachinery/pkg/util/wait"},
	Version: "v0.37.2",
	Origins: "Backoff",
	Rows: rows(map[string]Row{
		"Backoff":                       preset(Values{Attempts: 0}),
		"ExponentialBackoff":            {Role: Run, Args: []ConfigKey{Inherit, Operation}},
		"ExponentialBackoffWithContext": {Role: Run, Args: []ConfigKey{Context, Inherit, Operation}},

		"Poll PollImmediate":                       {Role: Run, Args: []ConfigKey{Base, Budget, Operation}},
		"PollWithContext PollImmediateWithContext": {Role: Run, Args: []ConfigKey{Context, Base, Budget, Operation}},
		"PollInfinite PollImmediateInfinite":       {Role: Run, Args: []ConfigKey{Base, Operation}},
		"PollUntil PollImmediateUntil":             {Role: Run, Args: []ConfigKey{Base, Operation, Context}},
		"PollUntilContextCancel":                   {Role: Run, Args: []ConfigKey{Context, Base, Ignored, Operation}},
		"PollUntilContextTimeout":                  {Role: Run, Args: []ConfigKey{Context, Base, Budget, Ignored, Operation}},
		"PollUntilWithContext PollImmediateUntilWithContext PollInfiniteWithContext PollImmediateInfiniteWithContext": {
			Role: Run, Args: []ConfigKey{Context, Base, Operation},
		},
		"Jitter":       {Role: Random},
		"Backoff.Step": {Role: Delay},
	}),
	Fields: waitBackoffFields,
	Retry:  &Retry{Unset: Unlimited, Trigger: NotDone, Adjust: capEndsSteps},
})

var waitBackoffFields = map[string]ConfigKey{
	"Backoff.Duration": Base, "Backoff.Factor": Factor, "Backoff.Jitter": Jitter, "Backoff.Steps": Attempts, "Backoff.Cap": Ceiling,
}

// capEndsSteps accounts for Backoff.Cap, which ends the loop once the delay would pass it.
func capEndsSteps(_ Options, p *Policy) {
	if !p.Ceiling.On() || p.Factor.Off() || p.Factor.State == Constant && p.Factor.Number <= 1 {
		return
	}
	if p.Attempts.State != Constant || p.Ceiling.State != Constant || p.Factor.State != Constant || p.Base.State != Constant || p.Base.Off() {
		p.Attempts = Setting{State: Variable}
		return
	}
	attempts := 1.0
	for wait := p.Base.Number * p.Factor.Number; wait <= p.Ceiling.Number; wait *= p.Factor.Number {
		attempts++
	}
	p.Attempts.Number = min(p.Attempts.Number, attempts)
}
