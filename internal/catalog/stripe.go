package catalog

import (
	"fmt"

	"github.com/retryvet/retryvet/internal/outcome"
)

// Stripe is stripe-go, which has retried by default since v71. An API error ends its retry, even a 5xx.
var Stripe = register(&Library{
	Name:       "stripe-go",
	Paths:      stripePaths(""),
	Version:    "v86.2.0",
	Protocol:   Remote,
	OwnTimeout: true,
	Rows: rows(map[string]Row{
		"BackendConfig Backends NewClient WithBackends NewBackends NewBackendsWithConfig GetBackendWithConfig": {Role: Make},
		"Int64":      {Role: Same},
		"*Service.*": {Role: Send},
	}),
	Fields: map[string]ConfigKey{"BackendConfig.MaxNetworkRetries": Retries, "Backends.API": Inherit},
	Retry: &Retry{
		Defaults:  Values{Retries: 2, Base: 500 * millisecond, Factor: 2, Ceiling: 5 * second, Jitter: 1, Stock: 1},
		Repeats:   outcome.Transport,
		Selective: true,
		AddsKey:   true,
	},
})

// Its classic API has a package for each resource, as in charge.New, and a backend that the process shares.
var (
	_ = register(&Library{
		Name:       Stripe.Name,
		Paths:      stripePaths("/..."),
		Version:    Stripe.Version,
		Protocol:   Remote,
		OwnTimeout: true,
		Rows:       rows(map[string]Row{"* Client.*": {Role: Send, Args: []ConfigKey{}}}),
		Retry:      Stripe.Retry,
	})
	_ = register(&Library{Name: Stripe.Name, Paths: append(stripePaths("/webhook"), stripePaths("/form")...)}) // these send nothing
)

func stripePaths(suffix string) []string {
	const oldest, newest = 71, 86
	var paths []string
	for major := oldest; major <= newest; major++ {
		paths = append(paths, fmt.Sprintf("github.com/stripe/stripe-go/v%d%s", major, suffix))
	}
	return paths
}
