package settings

import (
	"flag"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"
)

func parse(args ...string) (Settings, error) {
	s := Default()
	var flags flag.FlagSet
	flags.SetOutput(io.Discard)
	s.Register(&flags)
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	return s, s.Validate()
}

func TestArgsReproduceSettings(t *testing.T) {
	changed := Settings{
		IncludeTests:       true,
		Fixes:              SafeFixes,
		Policy:             Policy{7, time.Second, time.Minute, 1500 * time.Millisecond, time.Hour},
		IdempotencyHeaders: []string{"X-Once", "X-Dedupe"},
		RetryableStatuses:  []int{404, 409},
	}
	for field, value := range reflect.ValueOf(changed).Fields() {
		if value.IsZero() {
			t.Errorf("the test does not set %s", field.Name)
		}
	}
	for _, want := range []Settings{Default(), changed} {
		if got, err := parse(want.Args()...); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%v gave %+v, %v; want %+v", want.Args(), got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for arg, want := range map[string]string{
		"-fixes=none":                 "want all or safe",
		"-max-attempts=1":             "from 2 to 1000",
		"-max-attempts=many":          "from 2 to 1000",
		"-base-delay=250":             "such as 250ms",
		"-max-delay=-1s":              "at least 1ms",
		"-max-delay=100ms":            "base-delay (250ms) is longer than max-delay (100ms)",
		"-total-budget=10s":           "attempt-timeout (10s) leaves no time for a retry",
		"-retryable-statuses=404,200": `"200" is not a status`,
		"-idempotency-headers=X Once": `"X Once" is not a header name`,
	} {
		if _, err := parse(arg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", arg, err, want)
		}
	}
}
