package mesh

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/outcome"
)

// conditions gives the failures that each word of Envoy's retry_on stands for. A proxy
// makes a 503 or a 504 of no answer at all, so the classes of statuses include that.
var conditions = map[string]outcome.Set{
	"5xx":             outcome.Range(500, 599).Union(outcome.Transport),
	"gateway-error":   outcome.Of(502, 503, 504).Union(outcome.Transport),
	"reset":           outcome.Transport,
	"connect-failure": outcome.Dial,
	"retriable-4xx":   outcome.Of(409),

	// The request was not processed.
	"reset-before-request": outcome.Dial,
	"refused-stream":       outcome.Dial,

	// A header that the dependency may send with any failure.
	"retriable-headers": outcome.Statuses,
	"envoy-ratelimited": outcome.Of(429),

	"cancelled":          outcome.Of(1),
	"deadline-exceeded":  outcome.Of(4),
	"resource-exhausted": outcome.Of(8),
	"internal":           outcome.Of(13),
	"unavailable":        outcome.Of(14),

	"http3-post-connect-failure": outcome.Error,
}

// parseConditions reads a retry_on. Statuses are the retriable_status_codes beside it, and Istio allows them in the list.
func parseConditions(list string, statuses []int) (on outcome.Set, err error) {
	for word := range strings.SplitSeq(list, ",") {
		word = strings.TrimSpace(word)
		if status, err := strconv.Atoi(word); err == nil {
			on = on.Union(failures(status))
		} else if set, ok := conditions[word]; ok || word == "" {
			on = on.Union(set)
		} else if word == "retriable-status-codes" {
			on = on.Union(failures(statuses...))
		} else {
			return on, fmt.Errorf("%q is no condition for a retry", word)
		}
	}
	return on, nil
}

func failures(statuses ...int) outcome.Set {
	return outcome.Of(statuses...).Intersect(outcome.Statuses)
}
