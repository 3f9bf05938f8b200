package catalog

import "github.com/retryvet/retryvet/internal/outcome"

// onConflict marks a read, change and write that starts over when it loses a race. That repeats no failure.
const onConflict ConfigKey = "OnConflict"

// KubernetesRetry is client-go's util/retry, which runs on a wait.Backoff.
var KubernetesRetry = register(&Library{
	Name:    "retry",
	Paths:   []string{"k8s.io/client-go/util/retry"},
	Version: KubernetesWait.Version,
	Origins: "Backoff",
	Fields:  waitBackoffFields,
	Rows: map[string]Row{
		"OnError":         {Role: Run, Args: []ConfigKey{Inherit, Predicate, Operation}},
		"RetryOnConflict": {Role: Run, Args: []ConfigKey{Inherit, Operation}, Set: Values{onConflict: 1}},
		"DefaultRetry":    preset(Values{Attempts: 5, Base: 10 * millisecond, Factor: 1, Jitter: 0.1, Stock: 1}),
		"DefaultBackoff":  preset(Values{Attempts: 4, Base: 10 * millisecond, Factor: 5, Jitter: 0.1, Stock: 1}),
	},
	Retry: &Retry{PredicateArgs: []Operand{ErrorOperand}, Adjust: func(config Options, p *Policy) {
		capEndsSteps(config, p)
		if config(onConflict).On() {
			p.Repeats, p.KeepsRepeats = outcome.Set{}, true
		}
	}},
})

// KubernetesClient is client-go's rest client and the clients that are built on it.
// It repeats only what comes with Retry-After, and a GET on a broken connection.
var KubernetesClient = register(&Library{
	Name:     "client-go",
	Paths:    []string{"k8s.io/client-go/rest", "k8s.io/client-go/dynamic", "k8s.io/client-go/kubernetes", "k8s.io/client-go/kubernetes/typed/..."},
	Version:  KubernetesWait.Version,
	Protocol: Remote,
	Rows: rows(map[string]Row{
		"NewForConfig NewForConfigOrDie NewForConfigAndClient RESTClientFor UnversionedRESTClientFor": {Role: Make, Args: []ConfigKey{}},
		"Clientset.* DynamicClient.* RESTClient.* Interface.* *Getter.* *.Namespace *.RESTClient":     option(),
		"*Interface.* Request.Do Request.DoRaw":                                                       {Role: Send},
		"*.Watch Request.Stream":                                                                      {Role: Send, Protocol: Connect, Set: Values{Stream: 1}},
		"Request.MaxRetries":                                                                          setter(Retries),
		"Request.*":                                                                                   setter(Ignored),
	}),
	Retry: &Retry{
		Defaults:  Values{Retries: 10, Base: second, RetryAfter: 1, Stock: 1},
		Repeats:   outcome.Error.Union(outcome.Of(429)).Union(outcome.Range(500, 599)),
		Selective: true,
	},
})

var _ = register(&Library{
	Name:    "errors",
	Paths:   []string{"k8s.io/apimachinery/pkg/api/errors"},
	Version: KubernetesWait.Version,
	Rows: rows(map[string]Row{
		"IsBadRequest": hasStatus(400), "IsUnauthorized": hasStatus(401), "IsForbidden": hasStatus(403),
		"IsNotFound": hasStatus(404), "IsConflict IsAlreadyExists": hasStatus(409), "IsGone": hasStatus(410),
		"IsInvalid": hasStatus(422), "IsTooManyRequests": hasStatus(429), "IsInternalError IsServerTimeout": hasStatus(500),
		"IsServiceUnavailable": hasStatus(503), "IsTimeout": hasStatus(504),
	}),
})

func hasStatus(status float64) Row {
	return Row{Role: Between, Set: Values{Base: status, Ceiling: status}}
}
