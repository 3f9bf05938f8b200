package services

import (
	"net/http"
	"runtime"
	"testing"

	"github.com/rcrowley/go-metrics"

	"github.com/retryvet/retryvet/conformance/rig"
)

func TestConformance(t *testing.T) {
	t.Setenv("VAULT_MAX_RETRIES", "")
	t.Setenv("VAULT_AGENT_ADDR", "")
	metrics.UseNilMetrics = true // sarama's meters would tick for ever
	r := rig.New(t)
	rig.Check[Stores](t, r, rig.Statuses, func(s *rig.Server) http.RoundTripper { return s })
	rig.Check[Fast](t, r, rig.Statuses, func(s *rig.Server) Dialer { return s.HTTP })
	rig.Check[Producers](t, r, rig.Errors, func(s *rig.Server) Dialer {
		// Two collections empty sarama's pool of channels, which belong to the last virtual clock.
		runtime.GC()
		runtime.GC()
		return s.Kafka
	})
	rig.Check[Helpers](t, r, rig.Errors, func(s *rig.Server) func() error { return s.Call })
}
