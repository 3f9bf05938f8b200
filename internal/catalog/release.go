package catalog

import (
	"regexp"
	"strings"
)

var (
	releaseWords = strings.Fields("close unlock release done cancel stop end finish dec free cleanup rollback drain")
	logWords     = strings.Fields("print printf println log logf debug debugf info infof warn warnf warning warningf error errorf")
)

// Releases reports whether a function is named like one that gives something back, however the work went.
func Releases(name string) bool {
	return beginsWith(strings.Replace(name, "RUnlock", "Unlock", 1), releaseWords)
}

// Logs reports whether a function is named like a logger's.
func Logs(name string) bool { return beginsWith(name, logWords) }

// NamesRetry reports whether a function, given as "import/path.Name", or its package is named for retrying.
func NamesRetry(function string) bool {
	name := strings.ToLower(majorVersion.ReplaceAllString(function, "."))
	name = name[strings.LastIndexByte(name, '/')+1:]
	return strings.Contains(name, "retr") && !strings.Contains(name, "retriev") || strings.Contains(name, "backoff")
}

// CountOption tells whether a function is named like an option for a number of retries, or else of attempts.
func CountOption(name string) (retries, attempts bool) {
	return hasWord(name, []string{"retries", "retry"}) && !hasWord(name, []string{"attempts"}), hasWord(name, []string{"attempts", "tries"})
}

var majorVersion = regexp.MustCompile(`/v\d+\.`)

var (
	endlessWords  = regexp.MustCompile(`(?i)\b(retry|retries|retrying|try|trying|keep|loop)\b[^.]*\b(forever|indefinitely)\b|never gives? up`)
	awaitingWords = regexp.MustCompile(`(?i)\bnot (yet )?(ready|up)\b|\bwaiting for [a-z]`)
)

// SaysEndless reports whether a comment says that a retry is meant never to give up.
func SaysEndless(comment string) bool { return endlessWords.MatchString(comment) }

// NamesEndless reports whether a variable is named like a policy that is meant never to give up.
func NamesEndless(name string) bool {
	return hasWord(name, []string{"infinite", "forever"}) && NamesRetry(name)
}

// NamesPeriod reports whether a duration is named like the time between healthy rounds of work.
func NamesPeriod(name string) bool {
	return hasWord(name, []string{"refresh", "poll", "sync", "scrape", "update"})
}

// SaysAwaiting reports whether a message tells of a wait for something to start.
func SaysAwaiting(message string) bool { return awaitingWords.MatchString(message) }
