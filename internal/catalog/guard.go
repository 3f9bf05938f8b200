package catalog

import (
	"path"
	"slices"
	"strings"
)

// A Guard is something that holds calls back when there are too many. It is also
// the config key by which a library's policy says that it has one.
type Guard = ConfigKey

// The guards.
const (
	Breaker  Guard = ".breaker"  // refuses calls while they fail
	Limiter  Guard = ".limiter"  // limits their rate, or the share of retries among them
	Bulkhead Guard = ".bulkhead" // limits how many are in flight
)

// Guards lists them.
var Guards = []Guard{Breaker, Limiter, Bulkhead}

// These call their function once, or refuse.
var (
	_ = register(&Library{
		Name:    "breaker",
		Paths:   []string{"github.com/eapache/go-resiliency/breaker"},
		Version: "v1.7.0",
		Rows:    map[string]Row{"Breaker.Run": {Role: Invoke, Args: []ConfigKey{Operation}}},
	})
	_ = register(&Library{
		Name:  "hystrix",
		Paths: []string{"github.com/afex/hystrix-go/hystrix"},
		Rows: map[string]Row{
			"Do":  {Role: Invoke, Args: []ConfigKey{Ignored, Operation}},
			"DoC": {Role: Invoke, Args: []ConfigKey{Context, Ignored, Operation}},
		},
	})
)

// guardCalls gives, by package, the functions that consult a guard.
var guardCalls = map[string]struct {
	Guard
	symbols string
}{
	"github.com/sony/gobreaker":                  {Breaker, "CircuitBreaker.Execute TwoStepCircuitBreaker.Allow"},
	"github.com/sony/gobreaker/v2":               {Breaker, "CircuitBreaker.Execute TwoStepCircuitBreaker.Allow DistributedCircuitBreaker.Execute"},
	"github.com/eapache/go-resiliency/breaker":   {Breaker, "Breaker.Run Breaker.Go"},
	"github.com/eapache/go-resiliency/semaphore": {Bulkhead, "Semaphore.Acquire"},
	"github.com/afex/hystrix-go/hystrix":         {Breaker, "Do DoC Go GoC CircuitBreaker.AllowRequest"},
	"golang.org/x/time/rate":                     {Limiter, "Limiter.Allow Limiter.AllowN Limiter.Wait Limiter.WaitN Limiter.Reserve Limiter.ReserveN"},
	"golang.org/x/sync/semaphore":                {Bulkhead, "Weighted.Acquire Weighted.TryAcquire"},
	"golang.org/x/sync/errgroup":                 {Bulkhead, "Group.SetLimit"},
	"github.com/sourcegraph/conc/pool":           {Bulkhead, "Pool.WithMaxGoroutines ErrorPool.WithMaxGoroutines ContextPool.WithMaxGoroutines"},
}

// GuardOf returns the guard that a function consults, or "". One that is written
// by hand, or behind an interface, is known by its names.
func GuardOf(pkg, symbol string) Guard {
	if known, ok := guardCalls[pkg]; ok && slices.Contains(strings.Fields(known.symbols), symbol) {
		return known.Guard
	} else if ok || Standard(pkg) {
		return ""
	}
	return namedGuard(path.Base(pkg), symbol)
}

// spawners gives, by package, the functions that run their last argument in a goroutine.
var spawners = map[string]string{
	"sync":                                     "WaitGroup.Go",
	"golang.org/x/sync/errgroup":               "Group.Go Group.TryGo",
	"github.com/sourcegraph/conc":              "WaitGroup.Go",
	"github.com/sourcegraph/conc/pool":         "Pool.Go ErrorPool.Go ContextPool.Go",
	"github.com/eapache/go-resiliency/breaker": "Breaker.Go",
}

// Spawns reports whether a function runs its last argument in a goroutine.
func Spawns(pkg, symbol string) bool { return slices.Contains(strings.Fields(spawners[pkg]), symbol) }

// RequestTypes are what web frameworks give to a handler.
var RequestTypes = []string{
	"github.com/gin-gonic/gin.Context", "github.com/labstack/echo/v4.Context", "github.com/labstack/echo/v5.Context",
	"github.com/gofiber/fiber/v2.Ctx", "github.com/gofiber/fiber/v3.Ctx", "github.com/valyala/fasthttp.RequestCtx",
	"connectrpc.com/connect.Request",
}

// MessageTypes are the names of what a [Consumer] hands out.
var MessageTypes = []string{"Delivery", "Message", "Msg", "Task"}
