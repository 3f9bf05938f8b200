package settings

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/spelling"
)

// Register declares a flag for each setting. A flag for a list adds to it, and may be repeated.
func (s *Settings) Register(flags *flag.FlagSet) { s.register(flags, ".") }

// register takes the folder that paths are relative to.
func (s *Settings) register(flags *flag.FlagSet, dir string) {
	turn, grade, p := s.Switches.layer(), s.Levels.layer(), &s.Policy
	flags.Var(commas(func(name string) error { return turn(name, true) }), "enable", "turn on these `checks`: analyzers, analyzer/category names, or all")
	flags.Var(commas(func(name string) error { return turn(name, false) }), "disable", "turn off these `checks`")
	flags.BoolVar(&s.Strict, "strict", s.Strict, "turn on the checks that are off by default")
	flags.Var(commas(pair(grade, parseLevel)), "levels", "`check=level` pairs that make all reports of a check errors, warnings or notes")
	flags.Var(one(&s.FailOn, parseFailOn), "fail-on", "the least `level` of report that fails the command: warning or error")
	flags.Var(add(&s.Exclude, func(text string) (string, error) { return parsePattern(dir, text) }), "exclude", "do not report on files and folders that match this `pattern`")
	flags.BoolVar(&s.IncludeTests, "include-tests", s.IncludeTests, "also report on test files, and give the helpers of tests more than notes")
	flags.BoolVar(&s.Notes, "notes", s.Notes, "also print notes, which fail nothing")
	flags.Var(one(&s.Baseline, pathFrom(dir)), "baseline", "leave out the reports that this `file` records")
	flags.Var(one(&s.Fixes, parseFixes), "fixes", "the `kind` of fixes to apply: safe, or all to include those that need review")
	flags.Var(one(&p.MaxAttempts, parseAttempts), "max-attempts", "the `number` of attempts that a fix allows")
	flags.Var(one(&p.BaseDelay, parseDuration), "base-delay", "the `duration` of the first wait that a fix writes")
	flags.Var(one(&p.MaxDelay, parseDuration), "max-delay", "the `duration` at which a fix stops the waits growing")
	flags.Var(one(&p.AttemptTimeout, parseDuration), "attempt-timeout", "the `duration` that a fix gives each attempt")
	flags.Var(one(&p.TotalBudget, parseDuration), "total-budget", "the `duration` that a fix gives all attempts together")
	flags.Var(one(&p.StartupBudget, parseDuration), "startup-budget", "the `duration` that a fix gives a wait for something to start")
	flags.StringVar(&s.RetryHelper, "retry-helper", s.RetryHelper, "the team's retry `function`, as import/path.Func, for fixes to call")
	flags.StringVar(&s.RetryOwner, "retry-owner", s.RetryOwner, "the `package` or function that keeps its retry where layers are nested")
	flags.Var(one(&p.MaxFanOut, parseLimit), "max-fan-out", "the `number` of a loop's goroutines that a fix lets work at once")
	flags.Var(one(&p.MaxInFlight, parseLimit), "max-in-flight", "the `number` of requests that a fix lets a server handle at once")
	flags.Var(commas(add(&s.IdempotencyHeaders, parseHeader)), "idempotency-headers", "`names` of further headers that make a POST safe to repeat")
	flags.Var(commas(add(&s.RetryableStatuses, parseStatus)), "retryable-statuses", "HTTP `statuses` that are also worth repeating")
	flags.Var(commas(pair(put(&s.InboundRetries), parseRetries)), "inbound-retries", "for the map, `name=retries` of a gateway or mesh in front of the handlers")
	flags.Var(commas(pair(put(&s.OutboundRetries), parseRetries)), "outbound-retries", "for the map, `name=retries` of a mesh or proxy behind the HTTP and gRPC clients")
	flags.Var(one(&s.MaxRequests, parseRequests), "max-requests", "for the map, the `number` of requests that one path may send")
	flags.Var(add(&s.Mesh, pathFrom(dir)), "mesh", "for the map, the `path` of an Istio, Envoy or Gateway API file or folder")
	flags.Var(pair(put(&s.Values), func(text string) (string, error) { return text, nil }), "set", "for the map, `name=value` of a flag or variable in production")
	s.Map.register(flags, dir)
}

// A scalar is a flag that holds one value, and refuses what its setting cannot hold.
type scalar[T any] struct {
	field *T
	parse func(string) (T, error)
}

func one[T any](field *T, parse func(string) (T, error)) scalar[T] { return scalar[T]{field, parse} }

func (v scalar[T]) Set(text string) error {
	parsed, err := v.parse(text)
	if err == nil {
		*v.field = parsed
	}
	return err
}

func (v scalar[T]) String() string {
	if v.field == nil {
		return "" // package flag asks the zero value
	}
	return fmt.Sprint(*v.field)
}

// A list is a flag that takes one more item each time it is set.
type list func(item string) error

func (l list) Set(item string) error { return l(item) }
func (list) String() string          { return "" }

func add[T any](field *[]T, parse func(string) (T, error)) list {
	return func(text string) error {
		item, err := parse(text)
		if err == nil {
			*field = append(slices.Clip(*field), item)
		}
		return err
	}
}

// commas lets a list take several items at once.
func commas(l list) list {
	return func(text string) error {
		for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
			if err := l(strings.TrimSpace(item)); err != nil {
				return err
			}
		}
		return nil
	}
}

// pair takes items of the form name=value, which the file gives as a mapping.
func pair[T any](record func(string, T) error, parse func(string) (T, error)) list {
	return func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return fmt.Errorf("%q lacks a value", text)
		}
		parsed, err := parse(value)
		if err != nil {
			return err
		}
		return record(name, parsed)
	}
}

// put sets an entry in a copy of a map, which other settings may share.
func put[T any](field *map[string]T) func(string, T) error {
	return func(name string, value T) error {
		if name == "" {
			return errors.New("want a name before the =")
		}
		changed := map[string]T{}
		maps.Copy(changed, *field)
		changed[name], *field = value, changed
		return nil
	}
}

// pathFrom makes paths absolute, so that they mean the same in every process.
func pathFrom(dir string) func(string) (string, error) {
	return func(text string) (string, error) {
		if text == "" || filepath.IsAbs(text) {
			return text, nil
		}
		return filepath.Abs(filepath.Join(dir, text))
	}
}

func parseRequests(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, errors.New("want a number of requests, or 0 for no limit")
	}
	return n, nil
}

func parseRetries(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > 1000 {
		return 0, errors.New("want a number of retries from 0 to 1000")
	}
	return n, nil
}

func parseLevel(text string) (checks.Level, error) {
	return checks.Level(text), spelling.Check("level", text, string(checks.Note), string(checks.Warning), string(checks.Error))
}

// parseFailOn refuses notes, which fail nothing.
func parseFailOn(text string) (checks.Level, error) {
	return checks.Level(text), spelling.Check("level", text, string(checks.Warning), string(checks.Error))
}

func parseFixes(text string) (string, error) {
	return text, spelling.Check("value", text, AllFixes, SafeFixes)
}

func parseAttempts(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 2 || n > 1000 {
		return 0, errors.New("want a number from 2 to 1000")
	}
	return n, nil
}

func parseLimit(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > 1_000_000 {
		return 0, errors.New("want a number from 1 to 1000000")
	}
	return n, nil
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < time.Millisecond {
		return 0, errors.New("want a duration of at least 1ms, such as 250ms or 10s")
	}
	return d, nil
}

var headerName = regexp.MustCompile(`^[\w.-]+$`)

func parseHeader(text string) (string, error) {
	if !headerName.MatchString(text) {
		return "", fmt.Errorf("%q is not a header name", text)
	}
	return text, nil
}

func parseStatus(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 400 || n > 599 {
		return 0, fmt.Errorf("%q is not a status from 400 to 599", text)
	}
	return n, nil
}
