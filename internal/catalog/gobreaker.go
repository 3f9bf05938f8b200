package catalog

// Gobreaker calls its function once, or refuses.
var Gobreaker = register(&Library{
	Name:    "gobreaker",
	Paths:   []string{"github.com/sony/gobreaker", "github.com/sony/gobreaker/v2"},
	Version: "v2.4.0",
	Rows:    map[string]Row{"CircuitBreaker.Execute": {Role: Invoke, Args: []ConfigKey{Operation}}},
})
