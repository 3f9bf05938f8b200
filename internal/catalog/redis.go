package catalog

import (
	"strings"

	"github.com/retryvet/retryvet/internal/outcome"
)

// readTimeout is a limit that go-redis has unless it is negative.
const readTimeout ConfigKey = "ReadTimeout"

// Redis is go-redis, for which zero retries means the default, and -1 none.
var Redis = register(&Library{
	Name:     "go-redis",
	Paths:    []string{"github.com/redis/go-redis/v9", "github.com/go-redis/redis/v8"},
	Version:  "v9.24.0",
	Protocol: Remote,
	Origins:  "Options FailoverOptions UniversalOptions RingOptions ClusterOptions",
	Rows: rows(map[string]Row{
		"Options FailoverOptions UniversalOptions RingOptions ClusterOptions":     {Role: Make},
		"NewClient NewFailoverClient NewUniversalClient NewRing NewClusterClient": option(Inherit),
		"Client.WithTimeout":                  option(readTimeout),
		"Client.Conn *.Pipeline *.TxPipeline": option(),
		// A URL may name max_retries, but hardly ever does.
		"ParseURL ParseClusterURL": option(),

		"cmdable.* statefulCmdable.* *Cmdable.* Script.*":                       {Role: Send},
		"*.Do *.Process *.Pipelined *.TxPipelined Pipeline.Exec Pipeliner.Exec": {Role: Send},
		"*.Subscribe *.PSubscribe *.SSubscribe":                                 {Role: Send, Protocol: Connect, Set: Values{Stream: 1, Disabled: 1}},
		blocking("cmdable.") + blocking("*."):                                   {Role: Send, Set: Values{Dialer: 1}},
		"PubSub.Receive PubSub.ReceiveMessage PubSub.ReceiveTimeout":            {Role: Receive},
	}),
	Fields: map[string]ConfigKey{
		"Options.MaxRetries": Retries, "FailoverOptions.MaxRetries": Retries,
		"UniversalOptions.MaxRetries": Retries, "RingOptions.MaxRetries": Retries,
		"ClusterOptions.MaxRedirects": Retries,

		"Options.ReadTimeout": readTimeout, "FailoverOptions.ReadTimeout": readTimeout, "UniversalOptions.ReadTimeout": readTimeout,
		"RingOptions.ReadTimeout": readTimeout, "ClusterOptions.ReadTimeout": readTimeout,
	},
	Timeout: func(config Options) Setting {
		if limit := config(readTimeout); limit.State == Constant && limit.Number < 0 {
			return Setting{}
		}
		return Setting{State: Variable} // a dial and a write have limits of their own, so this one is not that of an attempt
	},
	Retry: &Retry{
		Defaults: Values{Retries: 3, Base: 10 * millisecond, Factor: 2, Ceiling: second, Jitter: 1, Stock: 1},
		Zero:     TheDefault,
		Repeats:  outcome.Transport,
	},
})

// blocking lists, each after a prefix, the commands that set their own deadline from how long they are asked to block.
func blocking(prefix string) string {
	return strings.ReplaceAll(" BLPop BRPop BLMPop BLMove BRPopLPush BZPopMin BZPopMax BZMPop XRead XReadGroup XReadStreams Wait", " ", " "+prefix)
}
