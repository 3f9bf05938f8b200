package catalog

import (
	"fmt"

	"github.com/retryvet/retryvet/internal/outcome"
)

// Stripe is stripe-go, which has retried by default since v71. An API error ends its retry, even a 5xx.
var Stripe = register(&Library{
	Name:       "stripe-go",
	Paths:      stripePaths(71, 86),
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

func stripePaths(oldest, newest int) []string {
	var paths []string
	for major := oldest; major <= newest; major++ {
		paths = append(paths, fmt.Sprintf("github.com/stripe/stripe-go/v%d", major))
	}
	return paths
}
