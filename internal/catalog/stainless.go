package catalog

import "github.com/retryvet/retryvet/internal/outcome"

// The SDKs of OpenAI and Anthropic come from one generator, and behave alike.
var (
	OpenAI    = stainless("openai-go", "v3.52.0", "github.com/openai/openai-go/v3", "github.com/openai/openai-go/v2", "github.com/openai/openai-go")
	Anthropic = stainless("anthropic-sdk-go", "v2.19.0", "github.com/anthropics/anthropic-sdk-go/v2", "github.com/anthropics/anthropic-sdk-go")
)

func stainless(name, version string, modules ...string) *Library {
	var paths []string
	for _, module := range modules {
		paths = append(paths, module, module+"/option", module+"/responses", module+"/internal/requestconfig")
	}
	return register(&Library{
		Name:       name,
		Paths:      paths,
		Version:    version,
		Protocol:   Remote,
		OwnTimeout: true,
		Origins:    "NewClient",
		Writes:     "WithMaxRetries",
		Rows: rows(map[string]Row{
			"NewClient":           option(Inherit),
			"WithMaxRetries":      option(Retries),
			"WithRequestTimeout":  option(Timeout),
			"*":                   option(Ignored),
			"Client.* *Service.*": {Role: Send},
		}),
		Retry: &Retry{
			Defaults: Values{Retries: 2, Base: 500 * millisecond, Factor: 2, Ceiling: 8 * second, Jitter: 1, RetryAfter: 1, Stock: 1},
			Repeats:  outcome.Transport.Union(outcome.Of(408, 409, 429)).Union(outcome.Range(500, 599)),
		},
	})
}
