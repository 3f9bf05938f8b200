package retry

import "net/http"

// ShedLoad answers 503 while limit requests are in flight, rather than queue more work.
func ShedLoad(next http.Handler, limit int) http.Handler {
	inFlight := make(chan struct{}, limit)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case inFlight <- struct{}{}:
			defer func() { <-inFlight }()
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("Retry-After", "1")
			http.Error(w, "overloaded", http.StatusServiceUnavailable)
		}
	})
}
