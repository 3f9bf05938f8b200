package app

import (
	"context"
	"flag"
	"log"
	"net/http"
	"time"

	"wiring/config"
	"wiring/parts"
)

func Clients(unknown *http.Client) {
	parts.NewReader(&http.Client{}).Run() // want `parts.Reader.Run has no timeout and no context`
	parts.NewReader(&http.Client{Timeout: time.Second}).Run()
	parts.NewReader(unknown).Run()
	parts.NewReader(&http.Client{}) // never used
}

func Options(more ...parts.Option) {
	parts.NewScale().Run() // want `parts.Scale.Run has no timeout`
	parts.NewScale(parts.WithClient(&http.Client{Timeout: time.Second})).Run()
	parts.NewScale(more...).Run()
}

func Configs(text []byte) {
	parts.FromConfig(parts.Config{URL: "u"}).Run() // want `default of field Config.Timeout.*no timeout`
	parts.FromConfig(parts.Config{Timeout: time.Second}).Run()
	if c, err := config.Load(text); err == nil {
		parts.FromConfig(parts.Config{Timeout: c.Timeout}).Run()
	}
	if d, err := config.Required("TIMEOUT"); err == nil {
		parts.FromConfig(parts.Config{Timeout: d}).Run()
	}
}

func Contexts(ctx context.Context) {
	parts.NewPoller(context.Background(), &http.Client{}).Run() // want `gets a background context`
	parts.NewPoller(ctx, &http.Client{}).Run()
}

func OptionalFlag() {
	timeout := flag.Duration("timeout", 0, "")
	parts.FromConfig(parts.Config{Timeout: *timeout}).Run() // want `default of flag -timeout`
}

func RequiredFlag() {
	timeout := flag.Duration("timeout", 0, "")
	if *timeout == 0 {
		log.Fatal("give -timeout")
	}
	parts.FromConfig(parts.Config{Timeout: *timeout}).Run()
}

func Writes() {
	parts.Retry(parts.Mailer{}, 3).Run() // want `retries parts.Mailer.Run with no idempotency key`
	parts.Retry(parts.Mailer{Key: "k"}, 3).Run()
}

func Statuses() {
	parts.Retry(parts.Traced{Task: parts.Strict{}}, 3).Run() // want `even after a 4xx answer`
}

func Figures() {
	parts.Retry(parts.Timed(), 0).Run() // want `no attempt cap or time budget`
	hasty := parts.Retry(parts.Timed(), 9)
	hasty.SetPause(0) // want `at once`
	hasty.Run()
}

var bound int

func init() { flag.IntVar(&bound, "bound", 2, "") }

func Served() {
	inner := parts.Retry(parts.Timed(), config.Int("INNER", 5))
	outer := parts.Retry(inner, bound) // want `2 attempts \(default of flag -bound\) × 5 in parts.Retrier.Run \(default of environment variable INNER\) = 10 requests`
	http.Handle("/", parts.NewHandler(outer))
}

func Decoded(text []byte) (parts.Task, error) {
	c, err := config.Load(text)
	if err != nil {
		return nil, err
	}
	inner := parts.Retry(parts.Timed(), c.Tagged)
	return parts.Retry(inner, c.Filled), nil // want `7 attempts \(default of field Config.Filled\) × 6 .*TAGGED\) = 42 requests`
}

func OneAttemptInside() { parts.Retry(parts.Retry(parts.Timed(), 1), 3).Run() }

// The function that puts the parts together has the report, not its callers.
func Build() *parts.Reader {
	return parts.NewReader(&http.Client{}) // want `no timeout`
}

func Use() { http.Handle("/", parts.NewHandler(Build())) }
