package settings

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Register declares a flag for each setting. Flags are how settings reach
// the workers of the command, go vet and the single-rule commands.
func (s *Settings) Register(flags *flag.FlagSet) {
	p := &s.Policy
	flags.Var(one(&s.Fixes, parseFixes), "fixes", "which fixes to offer: `all`, or safe for those that need no review")
	flags.BoolVar(&s.IncludeTests, "include-tests", s.IncludeTests, "also report on test files, and on packages that import testing")
	flags.Var(one(&p.MaxAttempts, parseAttempts), "max-attempts", "the `number` of attempts that a fix allows")
	flags.Var(one(&p.BaseDelay, parseDuration), "base-delay", "the `duration` of the first wait that a fix writes")
	flags.Var(one(&p.MaxDelay, parseDuration), "max-delay", "the `duration` at which a fix stops the waits growing")
	flags.Var(one(&p.AttemptTimeout, parseDuration), "attempt-timeout", "the `duration` that a fix gives each attempt")
	flags.Var(one(&p.TotalBudget, parseDuration), "total-budget", "the `duration` that a fix gives all attempts together")
	flags.Var(many(&s.IdempotencyHeaders, parseHeader), "idempotency-headers", "comma-separated `names` of further headers that make a POST safe to repeat")
	flags.Var(many(&s.RetryableStatuses, parseStatus), "retryable-statuses", "comma-separated HTTP `statuses` that are also worth repeating")
}

// Args returns the flags that reproduce s.
func (s Settings) Args() (args []string) {
	var flags flag.FlagSet
	s.Register(&flags)
	flags.VisitAll(func(f *flag.Flag) { args = append(args, "-"+f.Name+"="+f.Value.String()) })
	return args
}

// A value is a flag that refuses what its setting cannot hold.
type value struct {
	get func() string
	set func(string) error
}

func (v value) Set(text string) error { return v.set(text) }

func (v value) String() string {
	if v.get == nil {
		return "" // package flag asks the zero value
	}
	return v.get()
}

func one[T any](field *T, parse func(string) (T, error)) value {
	return value{
		get: func() string { return fmt.Sprint(*field) },
		set: func(text string) error {
			parsed, err := parse(text)
			if err == nil {
				*field = parsed
			}
			return err
		},
	}
}

func many[T any](field *[]T, parse func(string) (T, error)) value {
	return value{
		get: func() string {
			var items []string
			for _, item := range *field {
				items = append(items, fmt.Sprint(item))
			}
			return strings.Join(items, ",")
		},
		set: func(text string) error {
			var items []T
			for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
				parsed, err := parse(strings.TrimSpace(item))
				if err != nil {
					return err
				}
				items = append(items, parsed)
			}
			*field = items
			return nil
		},
	}
}

func parseFixes(text string) (string, error) {
	if text != AllFixes && text != SafeFixes {
		return "", errors.New("want all or safe")
	}
	return text, nil
}

func parseAttempts(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 2 || n > 1000 {
		return 0, errors.New("want a number from 2 to 1000")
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
