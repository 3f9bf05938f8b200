package catalog

import "github.com/retryvet/retryvet/internal/outcome"

// Azure is azcore and the clients that are built on it. Zero retries means the default, and -1 none.
var Azure = register(&Library{
	Name:     "the Azure SDK",
	Paths:    []string{"github.com/Azure/azure-sdk-for-go/sdk/..."},
	Version:  "v1.24.1",
	Protocol: Remote,
	Origins:  "RetryOptions",
	Rows: rows(map[string]Row{
		"ClientOptions RetryOptions * *.Pipeline": {Role: Make},
		"*Client.* Pipeline.Do":                   {Role: Send},
	}),
	Fields: map[string]ConfigKey{
		"ClientOptions.ClientOptions": Inherit, "ClientOptions.Retry": Inherit,
		"RetryOptions.MaxRetries": Retries, "RetryOptions.TryTimeout": Timeout,
		"RetryOptions.StatusCodes": Codes, "RetryOptions.ShouldRetry": Predicate,
	},
	Retry: &Retry{
		Defaults:      Values{Retries: 3, Base: 800 * millisecond, Factor: 2, Ceiling: minute, Jitter: 1, RetryAfter: 1, Stock: 1},
		Zero:          TheDefault,
		Repeats:       outcome.Transport.Union(outcome.Of(408, 429, 500, 502, 503, 504)),
		PredicateArgs: []Operand{ResponseOperand, ErrorOperand},
	},
})
