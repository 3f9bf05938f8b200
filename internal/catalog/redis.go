package catalog

import "github.com/retryvet/retryvet/internal/outcome"

// Redis is go-redis, for which zero retries means the default.
var Redis = register(&Library{
	Name:       "go-redis",
	Paths:      []string{"github.com/redis/go-redis/v9", "github.com/go-redis/redis/v8"},
	Version:    "v9.24.0",
	Protocol:   Remote,
	OwnTimeout: true,
	Rows: rows(map[string]Row{
		"Options FailoverOptions UniversalOptions RingOptions":   {Role: Make},
		"NewClient NewFailoverClient NewUniversalClient NewRing": option(Inherit),
		"ParseURL": {Role: Unlisted},
		"cmdable.* Cmdable.* statefulCmdable.* Client.Do Client.Process Pipeline.Exec Pipeliner.Exec": {Role: Send},
	}),
	Fields: map[string]Knob{
		"Options.MaxRetries": Retries, "FailoverOptions.MaxRetries": Retries,
		"UniversalOptions.MaxRetries": Retries, "RingOptions.MaxRetries": Retries,
	},
	Retry: &Retry{
		Defaults: Values{Retries: 3, Base: 10 * millisecond, Factor: 2, Ceiling: second, Jitter: 1, Stock: 1},
		Zero:     TheDefault,
		Repeats:  outcome.Transport,
	},
})
