package catalog

// A BreakerRecipe says how a fix uses a library's circuit breaker. Each opens on the sixth failure,
// and lets a call through again after a minute.
type BreakerRecipe struct {
	Path string
	// Module is the requirement that is enough to import it; "" if it needs others too.
	Module string
	// Make spells a breaker called $name, and Run passes $stmt, which sets err, through $breaker.
	// ${Member} is one of the package, and ${path.Member} one of another.
	Make, Run string
	Generic   bool
}

const (
	gobreakerModule  = "github.com/sony/gobreaker"
	resiliencyModule = "github.com/eapache/go-resiliency"
	failsafeModule   = "github.com/failsafe-go/failsafe-go"

	executeInBreaker = "_, err = $breaker.Execute(func() ($any, error) {\n$stmt\nreturn nil, err\n})"
	runInBreaker     = ".Run(func() error {\n$stmt\nreturn err\n})"
)

// BreakerRecipes lists the breakers that a fix can add, best first.
var BreakerRecipes = []BreakerRecipe{
	{gobreakerModule + "/v2", gobreakerModule + "/v2", "${NewCircuitBreaker}[any](${Settings}{Name: $name})", executeInBreaker, true},
	{gobreakerModule, gobreakerModule, "${NewCircuitBreaker}(${Settings}{Name: $name})", executeInBreaker, false},
	{resiliencyModule + "/breaker", resiliencyModule, "${New}(6, 1, ${time.Minute})", "err = $breaker" + runInBreaker, false},
	{
		failsafeModule + "/circuitbreaker", "", "${NewBuilder}[any]().WithFailureThreshold(6).WithDelay(${time.Minute}).Build()",
		"err = ${" + failsafeModule + ".With}[any]($breaker)" + runInBreaker, true,
	},
}
