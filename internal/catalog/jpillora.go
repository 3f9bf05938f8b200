package catalog

// jpillora/backoff only computes waits, for a loop of the caller's own.
var _ = register(&Library{
	Name:    "backoff",
	Paths:   []string{"github.com/jpillora/backoff"},
	Version: "v1.1.0",
	Rows: rows(map[string]Row{
		"Backoff":                             preset(Values{Base: 100 * millisecond, Factor: 2, Ceiling: 10 * second}),
		"Backoff.Copy":                        {Role: Make},
		"Backoff.Duration Backoff.ForAttempt": {Role: Delay},
		"Backoff.Reset":                       {Role: Peek},
	}),
	Fields: map[string]ConfigKey{"Backoff.Min": Base, "Backoff.Factor": Factor, "Backoff.Max": Ceiling, "Backoff.Jitter": Jitter},
	Retry:  &Retry{},
})
