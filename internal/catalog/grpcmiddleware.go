package catalog

import "github.com/retryvet/retryvet/internal/outcome"

// The versions of go-grpc-middleware's retry interceptor. WithMax counts attempts, despite its parameter's name.
var (
	GRPCMiddlewareV1 = grpcMiddleware("github.com/grpc-ecosystem/go-grpc-middleware/retry", "v1.4.0")
	GRPCMiddlewareV2 = grpcMiddleware("github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/retry", "v2.3.4")
)

func grpcMiddleware(path, version string) *Library {
	return register(&Library{
		Name:     "the retry interceptor",
		Paths:    []string{path},
		Version:  version,
		Protocol: GRPC,
		Origins:  "UnaryClientInterceptor",
		Writes:   "WithMax WithBackoff",
		Rows: rows(map[string]Row{
			"UnaryClientInterceptor": option(Inherit),
			"WithMax":                option(Attempts),
			"Disable":                preset(Values{Attempts: 0}),
			"WithPerRetryTimeout":    option(Timeout),
			"WithCodes":              option(Codes),
			"WithRetriable":          option(Predicate),
			"WithOnRetryCallback":    option(Notify),

			"WithBackoff WithBackoffContext": {Role: Make, Args: []ConfigKey{DelayFunc}, Set: Values{Stock: 0, Jitter: 0}},
			"BackoffLinear":                  option(Base),
			"BackoffLinearWithJitter":        option(Base, Jitter),
			"BackoffExponential":             {Role: Make, Args: []ConfigKey{Base}, Set: Values{Factor: 2}},
			"BackoffExponentialWithJitter BackoffExponentialWithJitterBounded": {Role: Make, Args: []ConfigKey{Base, Jitter, Ceiling}, Set: Values{Factor: 2}},
		}),
		Retry: &Retry{
			Defaults:      Values{Base: 50 * millisecond, Jitter: 0.1, Stock: 1},
			Repeats:       outcome.Of(resourceExhausted, unavailable),
			ShortensWaits: true,
			PredicateArgs: []Operand{ErrorOperand},
		},
	})
}

var _ = register(&Library{
	Name:     "the timeout interceptor",
	Paths:    []string{"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/timeout"},
	Version:  GRPCMiddlewareV2.Version,
	Protocol: GRPC,
	Rows:     map[string]Row{"UnaryClientInterceptor": option(Timeout)},
})
