//go:build linux

package main

import (
	"context"
	"log"
	"os"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/driver"
)

// noopEnv, if set, makes this program retryvet's driver with an analyzer that does nothing.
const noopEnv = "RETRYVET_BENCH_NOOP"

func noop() {
	idle := &analysis.Analyzer{Name: "idle", Doc: "do nothing", Run: func(*analysis.Pass) (any, error) { return nil, nil }}
	if driver.IsWorker(os.Args[1:]) {
		driver.Serve(driver.Tool{Facts: idle, Rules: []*analysis.Analyzer{idle}, Configure: func([]byte) string { return "" }})
	}
	d := driver.Driver{CacheDir: os.Getenv("RETRYVET_CACHE"), Log: os.Stderr}
	result, err := d.Analyze(context.Background(), driver.Request{Patterns: os.Args[1:]})
	if err != nil || len(result.Failures) > 0 {
		log.Panic(err, result)
	}
}
