// Package directive reads the comments that are addressed to retryvet, and finds the code that they cover.
package directive

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/spelling"
)

// The verbs. The model reads Idempotent and Retries for itself; here they are only checked.
const (
	Ignore     = "ignore"
	Idempotent = "idempotent"
	Retries    = "retries"
	Nolint     = "nolint" // golangci-lint's comment, if it names retryvet
)

// Map stands in an Ignore for the gates of "retryvet map", which are no checks.
const Map = "retrymap"

const prefix = "//retryvet:"

var (
	// A slip that would leave a directive a mere comment.
	misspaced = regexp.MustCompile(`^(// +retryvet: ?|//retryvet: +|/\* *retryvet:)(ignore|idempotent|retries)\b`)
	nolint    = regexp.MustCompile(`^// *nolint: *([\w-]+(?: *, *[\w-]+)*)`)
	checkList = regexp.MustCompile(`(?s)^([^\s,]*(?:,\s*[^\s,]*)*)(.*)`)
)

// parse reads the text of a comment. The verb is "" if it is no directive.
func parse(text string) (verb string, names []string, err error) {
	if !strings.Contains(text, "retryvet") {
		return "", nil, nil
	}
	if m := nolint.FindStringSubmatch(text); m != nil && slices.Contains(splitList(m[1]), "retryvet") {
		return Nolint, nil, nil
	}
	if m := misspaced.FindStringSubmatch(text); m != nil {
		return m[2], nil, fmt.Errorf("it must be written %s%s, with no spaces", prefix, m[2])
	}
	rest, ok := strings.CutPrefix(text, prefix)
	words := strings.Fields(rest)
	if !ok || len(words) == 0 {
		return "", nil, nil
	}
	switch verb = words[0]; verb {
	case Ignore:
		names, err = parseIgnore(strings.Join(words[1:], " "))
	case Retries:
		if n, bad := strconv.Atoi(append(words, "")[1]); bad != nil || n <= 0 {
			err = errors.New("it needs a number above 0, as in " + prefix + "retries 3")
		}
	default:
		err = spelling.Check("directive", verb, Ignore, Idempotent, Retries)
	}
	return verb, names, err
}

// parseIgnore reads "CHECK[,CHECK] reason".
func parseIgnore(text string) ([]string, error) {
	m := checkList.FindStringSubmatch(text)
	names, reason := splitList(strings.TrimSuffix(m[1], ":")), m[2]
	if len(names) == 0 {
		return nil, errors.New("it needs a check and a reason, as in " + prefix + "ignore missingtimeout the proxy has one")
	}
	for _, name := range names {
		if err := checks.Known(name); err != nil && name != Map {
			return nil, err
		}
	}
	if !strings.ContainsFunc(reason, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return nil, errors.New("it needs a reason after the check")
	}
	return names, nil
}

func splitList(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
