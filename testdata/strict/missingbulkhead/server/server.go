package server

import (
	"net/http"
	"sync/atomic"
	"time"

	"github.com/retryvet/retryvet/testdata/strict/missingbreaker/dependency/api"
)

func order(w http.ResponseWriter, r *http.Request) { api.Retried(r.URL.Path) }

func health(w http.ResponseWriter, r *http.Request) { api.Once(r.URL.Path) }

func Bare() error {
	mux := http.NewServeMux()
	mux.HandleFunc("/order", order)
	return http.ListenAndServe(":8080", mux) // want `has no timeouts and sheds no load`
}

func DefaultMux() error {
	http.HandleFunc("/order", order)
	return http.ListenAndServe(":8080", nil) // want `has no timeouts and sheds no load`
}

func Elsewhere() *http.Server {
	return &http.Server{Handler: http.HandlerFunc(api.Handler), ReadTimeout: time.Second} // want `calls sheds no load`
}

func NoTimeouts() *http.Server {
	return &http.Server{Handler: guard(order)} // want `has no timeouts, so`
}

func Sound() *http.Server {
	server := &http.Server{Handler: guard(order)}
	server.ReadHeaderTimeout = time.Second
	return server
}

func TimeoutHandler() error {
	return http.ListenAndServe(":8080", http.TimeoutHandler(guard(order), time.Minute, ""))
}

func NoRetries() error { return http.ListenAndServe(":8080", http.HandlerFunc(health)) }

func UnknownHandler(h http.Handler) error { return http.ListenAndServe(":8080", h) }

func guard(next http.HandlerFunc) http.Handler {
	var inFlight atomic.Int64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer inFlight.Add(-1)
		if inFlight.Add(1) > 100 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		next(w, r)
	})
}
