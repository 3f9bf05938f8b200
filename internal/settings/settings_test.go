package settings

import (
	"encoding/json"
	"flag"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/retryvet/retryvet/internal/checks"
)

// layered returns the settings of a file in dir, under flags.
func layered(dir, file string, args ...string) (Settings, error) {
	s := Default()
	if err := s.Decode([]byte(file), dir); err != nil {
		return s, err
	}
	var flags flag.FlagSet
	flags.SetOutput(io.Discard)
	s.register(&flags, dir)
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	return s, s.Validate()
}

const everything = `version: 1
enable: [retryafter]
disable:
  - spentbody/unclosed
strict: yes
levels:
  missingtimeout: warning
fail-on: error
exclude: legacy/old
include-tests: true
fixes: safe
max-attempts: 7
base-delay: 1s
max-delay: &minute 1m
attempt-timeout: *minute
total-budget: "1h"
idempotency-headers: X-Once, X-Dedupe
retryable-statuses: [404, 409] # the index lags
inbound-retries: {gateway: 1}
outbound-retries:
  mesh: 2
retry-helper: shop/retry.Do
retry-owner: shop/retry
notes: true
baseline: accepted.txt
max-requests: 9
mesh: [deploy]
set: {RETRIES: 5}
services: {stock: cmd/stock}
stored-map: retries.map
`

func TestEverySettingHasAKeyAndAFlag(t *testing.T) {
	dir := t.TempDir()
	want := Settings{
		Switches:           ByCheck[bool]{"retryafter": true, "spentbody/unclosed": false},
		Strict:             true,
		Levels:             ByCheck[checks.Level]{"missingtimeout": checks.Warning},
		FailOn:             checks.Error,
		Exclude:            []string{filepath.ToSlash(dir) + "/legacy/old"},
		IncludeTests:       true,
		Fixes:              SafeFixes,
		Policy:             Policy{7, time.Second, time.Minute, time.Minute, time.Hour, 5 * time.Minute, 8, 256},
		IdempotencyHeaders: []string{"X-Once", "X-Dedupe"},
		RetryableStatuses:  []int{404, 409},
		InboundRetries:     map[string]int{"gateway": 1},
		OutboundRetries:    map[string]int{"mesh": 2},
		RetryHelper:        "shop/retry.Do",
		RetryOwner:         "shop/retry",
		Notes:              true,
		Baseline:           filepath.Join(dir, "accepted.txt"),
		MaxRequests:        9,
		Mesh:               []string{filepath.Join(dir, "deploy")},
		Values:             map[string]string{"RETRIES": "5"},
		Map:                Map{map[string]Service{"stock": {"cmd/stock", filepath.Join(dir, "cmd", "stock")}}, filepath.Join(dir, "retries.map")},
	}
	for field, value := range reflect.ValueOf(want).Fields() {
		if value.IsZero() && field.Name != "Host" {
			t.Errorf("the test does not set %s", field.Name)
		}
	}

	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(everything)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for form, file := range map[string]string{
		"plain":            everything,
		"CRLF and a mark":  "\uFEFF" + strings.ReplaceAll(everything, "\n", "\r\n"),
		"UTF-16":           string(wide),
		"document markers": "---\n" + everything + "---\n",
	} {
		if got, err := layered(dir, file); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", form, got, err, want)
		}
	}

	got, err := layered(dir, "", strings.Fields(`-enable=retryafter -disable=spentbody/unclosed -strict
		-levels=missingtimeout=warning -fail-on=error -exclude=legacy/old -include-tests -fixes=safe
		-max-attempts=7 -base-delay=1s -max-delay=1m -attempt-timeout=1m -total-budget=1h
		-idempotency-headers=X-Once -idempotency-headers=X-Dedupe -retryable-statuses=404,409
		-inbound-retries=gateway=1 -outbound-retries=mesh=2 -retry-helper=shop/retry.Do -retry-owner=shop/retry -notes
		-baseline=accepted.txt -max-requests=9 -mesh=deploy -set=RETRIES=5 -services=stock=cmd/stock -stored-map=retries.map`)...)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("flags: got %+v, %v; want %+v", got, err, want)
	}

	var sent Settings
	if err := json.Unmarshal(want.JSON(), &sent); err != nil || !reflect.DeepEqual(sent, want) {
		t.Errorf("JSON: got %+v, %v; want %+v", sent, err, want)
	}
}

func TestFilesThatChooseNothing(t *testing.T) {
	for _, file := range []string{"", "\n", "\uFEFF", "# nothing yet\r\n", "---\n", "{}", "disable:\n# - spentbody\nstrict:\n"} {
		if got, err := layered(".", file); err != nil || !reflect.DeepEqual(got, Default()) {
			t.Errorf("%q: got %+v, %v", file, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for file, want := range map[string]string{
		"strict: true\ndisabel: [spentbody]":       `line 2: unknown setting "disabel"; did you mean "disable"?`,
		"maxAttempts: 3":                           `did you mean "max-attempts"?`,
		"disable:\n- spentbody\n- missingtimeouts": `line 3: disable: unknown check "missingtimeouts"; did you mean "missingtimeout"?`,
		"enable: no-jitter":                        `did you mean "missingbackoff/no-jitter"?`,
		"levels:\n  spentbody: warn":               `line 2: levels: unknown level "warn"; did you mean "warning"?`,
		"levels: error":                            `"error" lacks a value`,
		"levels: {spentbody: [error]}":             "want a single value",
		"strict: ture":                             `did you mean "true"?`,
		"fixes: [safe]":                            "want a single value",
		"fixes: save":                              `did you mean "safe"?`,
		"strict: true\n\nstrict: false":            "line 3: strict is already set at line 1",
		"enable: spentbody\ndisable: spentbody":    "line 2: disable: spentbody is named twice",
		"version: 2":                               `reads version 1, not "2"`,
		"- strict":                                 "line 1: want lines such as",
		"strict: true\n\tfixes: safe":              "line 2: this line is indented with a tab",
		"exclude:\r\n\t- legacy\r\n":               "line 2: this line is indented with a tab",
		"fixes: all\n<<<<<<< HEAD\nstrict: true\n=======\n>>>>>>> main": "line 2: this is a marker of a merge conflict",
		"exclude:\n  - a\n  - *_mock.go":                                "line 3: YAML takes a leading * for an alias",
		"exclude: [a, **/mocks]":                                        "line 1: YAML takes a leading * for an alias",
		"strict: true\ndisable: *":                                      "line 2: YAML takes a leading * for an alias",
		"exclude: [“*_mock.go”]":                                        "has curly quotes",
		"strict:\u00a0true":                                             "line 1: this line has a no-break space",
		"# ours\nstrict:true":                                           "line 2: want a colon and a space",
		"levels:\n  spentbody:":                                         `line 2: levels: "spentbody" lacks a value`,
		"```yaml\nstrict: true\n```":                                    "line 1: this is a fence from Markdown",
		"strict = true":                                                 "line 1: want a colon and a space",
		"strict: true # caf\xe9\n":                                      "the file is not UTF-8",
		"strict: true\ndisable: [spentbody":                             "not valid YAML",
		"exclude: ['a[']":                                               "is not a path pattern",
		"exclude: ['!keep.go']":                                         "is not a path pattern",
		"max-attempts: 1":                                               "from 2 to 1000",
		"max-attempts: many":                                            "from 2 to 1000",
		"base-delay: 250":                                               "such as 250ms",
		"max-delay: 100ms":                                              "base-delay (250ms) is longer than max-delay (100ms)",
		"total-budget: 10s":                                             "attempt-timeout (10s) leaves no time for a retry",
		"retryable-statuses: [404, 200]":                                `"200" is not a status`,
		"idempotency-headers: [X Once]":                                 `"X Once" is not a header name`,
	} {
		if _, err := layered(".", file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", file, err, want)
		}
	}
}

func TestPreciseNamesWinAndFlagsWinOverTheFile(t *testing.T) {
	for _, test := range []struct {
		file, args       string
		resent, unclosed bool
	}{
		{"", "", true, true},
		{"disable: spentbody", "", false, false},
		{"disable: spentbody", "-strict", false, false},
		{"enable: spentbody/resent\ndisable: spentbody", "", true, false},
		{"disable: all\nenable: spentbody", "", true, true},
		{"", "-enable=spentbody/resent -disable=all", true, false},
		{"enable: spentbody/resent", "-disable=spentbody", false, false},
		{"disable: spentbody/resent", "-enable=spentbody", true, true},
		{"disable: spentbody", "-enable=spentbody/unclosed", false, true},
		{"disable: spentbody/resent", "-disable=retryafter", false, true},
	} {
		s, err := layered(".", test.file, strings.Fields(test.args)...)
		if err != nil || s.Enabled("spentbody/resent") != test.resent || s.Enabled("spentbody/unclosed") != test.unclosed {
			t.Errorf("%+v: got %v, %v", test, s.Switches, err)
		}
	}
}

func TestExcludes(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my [old] code")
	const file = "internal/legacy/store_mock.go"
	for pattern, want := range map[string]bool{
		file: true, "internal": true, "legacy": true, "legacy/": true, "./internal/...": true, "/internal": true,
		`internal\legacy`: true, "internal/**": true, "*_mock.go": true, "**/*_{fake,mock}.go": true,
		"./legacy": false, "intern": false, "internal/*.go": false, "*_fake.go": false, "my *": false,
	} {
		s, err := layered(dir, "", "-exclude="+pattern)
		if got := s.Excludes(filepath.Join(dir, file)); err != nil || got != want {
			t.Errorf("%s: got %t, %v; want %t", pattern, got, err, want)
		}
	}
}

func TestFindStartsAtTheModule(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		".retryvet.yml":       "max-attempts: 5",
		"a/go.mod":            "",
		"a/sub/.retryvet.yml": "max-attempts: 6",
		"b/go.mod":            "",
		"b/.retryvet.yaml":    "max-attempts: 7",
	} {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for dir, want := range map[string]int{".": 5, "a": 5, "a/sub": 5, "b": 7} {
		if s, err := Find(filepath.Join(root, dir)); err != nil || s.Policy.MaxAttempts != want {
			t.Errorf("%s: got %d attempts, %v; want %d", dir, s.Policy.MaxAttempts, err, want)
		}
	}
}
