package dependency

import (
	"net/http"
	"sync/atomic"

	"github.com/retryvet/retryvet/testdata/strict/missingbreaker/dependency/api"
)

func Elsewhere(w http.ResponseWriter, r *http.Request) {
	api.Retried(r.URL.Path) // want `handler reaches a retry of .* through api.Retried with no circuit breaker`
}

func Inline(w http.ResponseWriter, r *http.Request) {
	for range 3 {
		if api.Once(r.URL.Path) == nil { // want `no circuit breaker or shared retry budget`
			return
		}
	}
}

func Literal() http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		api.Retried(r.URL.Path) // want `no circuit breaker`
	}
}

func NotRetried(w http.ResponseWriter, r *http.Request) { api.Once(r.URL.Path) }

func NoHandler(url string) error { return api.Retried(url) }

func Sidecar(w http.ResponseWriter, r *http.Request) { api.Retried("http://127.0.0.1:9000/") }

type CircuitBreaker struct{ failures atomic.Int64 }

func (b *CircuitBreaker) Allow() bool { return b.failures.Load() < 5 }

var breaker CircuitBreaker

func OwnBreaker(w http.ResponseWriter, r *http.Request) {
	if breaker.Allow() && api.Retried(r.URL.Path) != nil {
		breaker.failures.Add(1)
	}
}

type retryBudget struct{ tokens atomic.Int64 }

func (b *retryBudget) Take() bool { return b.tokens.Add(-1) >= 0 }

var budget retryBudget

func SharedBudget(w http.ResponseWriter, r *http.Request) {
	for range 3 {
		if api.Once(r.URL.Path) == nil || !budget.Take() {
			return
		}
	}
}
