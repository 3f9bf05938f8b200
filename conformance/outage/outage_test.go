// Package outage proves the figures of the retry map on the real libraries.
package outage

import (
	"slices"
	"testing"

	"github.com/retryvet/retryvet/conformance/outage/testdata/programs"
	"github.com/retryvet/retryvet/internal/retrymap"
	"github.com/retryvet/retryvet/internal/retrymap/maptest"
)

func TestFiguresHoldInAnOutage(t *testing.T) {
	m := maptest.Draw(t, "./testdata/programs/...")
	maptest.Prove(t, m, []maptest.Program{
		{Run: programs.Backoff4, Want: "5 requests, 16.094s"},
		{Run: programs.Backoff5, Want: "3 requests, 8s"},
		{Run: programs.AvastDefaults, Want: "10 requests, 1m12s"},
		{Run: programs.AvastWideJitter, Want: "4 requests, 23.07s"},
		{Run: programs.AvastFullJitter, Want: "4 requests, 22s"},
		{Run: programs.Fibonacci, Want: "6 requests, 32.226s"},
		{Run: programs.Resiliency, Want: "4 requests, 15s"},
		{Run: programs.Failsafe, Want: "5 requests, 25s, breaker (failsafe)"},
		{Run: programs.Kubernetes, Want: "4 requests, 22.3s"},
		{Run: programs.BehindBreaker, Want: "2 requests, 4.2s, breaker (breaker.Execute)"},
		{Run: programs.Retryable, Want: "5 requests, unknown time"},
		{Run: programs.RetryableLinear, Want: "4 requests, 20s"},
		{Run: programs.RetryableWithinTimeout, Want: "3 requests, 8s"},
		{Run: programs.Resty, Want: "4 requests, 14s"},
		{Run: programs.LoopOverResty, Want: "12 requests, 45s"},
		{Run: programs.FailsafeTransport, Want: "5 requests, 1m0s"},
		{Run: programs.ThreeLibraries, Want: "60 requests, unknown time"},
		{Run: programs.OverALoop, Want: "6 requests, 13s"},
		{Run: programs.OverInterceptor, Want: "6 requests, 16.2s"},
	})

	t.Run("a consumer's figures are those of one message", func(t *testing.T) {
		if !slices.ContainsFunc(m.Paths, func(p *retrymap.Path) bool {
			return p.Entry.Name == "programs.consume" && p.Entry.Kind == "consumer" && p.Headline() == "3 requests, 6s"
		}) {
			t.Error("there is no such path")
		}
	})
}
