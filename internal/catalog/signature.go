package catalog

import (
	"slices"
	"strings"
)

// A fix calls a team's retry helper only if the names of its parameters say what to pass.

// CountsAttempts reports whether a parameter is named like a number of attempts.
func CountsAttempts(name string) bool {
	return hasWord(name, strings.Fields("attempts tries retries times count n")) || name == "max"
}

// IsFirstDelay reports whether a parameter is named like the first wait of a retry.
func IsFirstDelay(name string) bool {
	return hasWord(name, strings.Fields("delay wait sleep interval backoff pause base")) && !hasWord(name, []string{"max"})
}

// IsLabel reports whether a parameter is named like a description for logs.
func IsLabel(name string) bool {
	return hasWord(name, strings.Fields("name label op operation what desc description action"))
}

// IsOperation reports whether a parameter is named like a function to run.
func IsOperation(name string) bool {
	return slices.Contains(strings.Fields("f fn op operation action work attempt try do"), name)
}

// IsDefault reports whether a variable is named like the usual value of its type.
func IsDefault(name string) bool { return hasWord(name, []string{"default", "standard"}) }

// MarksPermanent reports whether a function is named like one that keeps an error from being retried.
func MarksPermanent(name string) bool {
	name = strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(fold(name), "error"), "err"), "new")
	return slices.Contains(strings.Fields("permanent stop unrecoverable fatal noretry nonretryable notretryable abort final terminal"), name)
}

// IsMethod reports whether a variable is named like the method of an HTTP request.
func IsMethod(name string) bool { return hasWord(name, []string{"method", "verb"}) }

// MessageIDs are the fields that name a message on each of its deliveries, the surest last.
var MessageIDs = []string{"ID", "MessageID", "MessageId"}
