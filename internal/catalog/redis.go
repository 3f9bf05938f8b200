package catalog

import "github.com/retryvet/retryvet/internal/outcome"

// Redis is go-redis, for which zero retries means the default, and -1 none.
var Redis = register(&Library{
	Name:       "go-redis",
	Paths:      []string{"github.com/redis/go-redis/v9", "github.com/go-redis/redis/v8"},
	Version:    "v9.24.0",
	Protocol:   Remote,
	OwnTimeout: true,
	Origins:    "Options FailoverOptions UniversalOptions RingOptions ClusterOptions",
	Rows: rows(map[string]Row{
		"Options FailoverOptions UniversalOptions RingOptions ClusterOptions":     {Role: Make},
		"NewClient NewFailoverClient NewUniversalClient NewRing NewClusterClient": option(Inherit),
		"Client.WithTimeout Client.Conn *.Pipeline *.TxPipeline":                  option(),
		// A URL may name max_retries, but hardly ever does.
		"ParseURL ParseClusterURL": option(),

		"cmdable.* statefulCmdable.* *Cmdable.* Script.*":                       {Role: Send},
		"*.Do *.Process *.Pipelined *.TxPipelined Pipeline.Exec Pipeliner.Exec": {Role: Send},
		"*.Subscribe *.PSubscribe *.SSubscribe":                                 {Role: Send, Protocol: Connect, Set: Values{Stream: 1, Disabled: 1}},
		"PubSub.Receive PubSub.ReceiveMessage PubSub.ReceiveTimeout":            {Role: Receive},
	}),
	Fields: map[string]ConfigKey{
		"Options.MaxRetries": Retries, "FailoverOptions.MaxRetries": Retries,
		"UniversalOptions.MaxRetries": Retries, "RingOptions.MaxRetries": Retries,
		"ClusterOptions.MaxRedirects": Retries,
	},
	Retry: &Retry{
		Defaults: Values{Retries: 3, Base: 10 * millisecond, Factor: 2, Ceiling: second, Jitter: 1, Stock: 1},
		Zero:     TheDefault,
		Repeats:  outcome.Transport,
	},
})
