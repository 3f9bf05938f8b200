package catalog

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/outcome"
)

// These guess from its name what a call does that cannot be seen into, and from a text which failure it stands for.

var (
	tellWords   = strings.Fields("on notify log trace record observe track emit inc incr increment count report debug info warn warning error print")
	hookWords   = strings.Fields("hook callback cb listener")
	keepWords   = strings.Fields("set reset clear mark update store add remove delete reject approve close cancel stop release unlock is has")
	pauseWords  = strings.Fields("wait sleep backoff back delay pause throttle throttled limit limited retry retries")
	turnWords   = strings.Fields("take acquire reserve next continue")
	signWords   = strings.Fields("auth authorize authenticate sign signer header headers apply inject token credentials")
	rewindWords = strings.Fields("rewind reset body retry")
	renewWords  = strings.Fields("login relogin reauth reauthenticate authenticate")
	freshWords  = strings.Fields("refresh renew invalidate")
	secretWords = strings.Fields("token session auth credentials ticket")
	uploadWords = strings.Fields("upload put post send push write create store save publish import ingest")
)

// Notifies reports whether a function is named like one that is only told what happened: a log, a metric or a hook.
func Notifies(name string) bool {
	return (beginsWith(name, tellWords) || hasWord(lastName(name), hookWords)) && !hasWord(lastName(name), pauseWords)
}

// KeepsBooks reports whether a function is named like one that only changes or reads some state, and so takes no time.
func KeepsBooks(name string) bool {
	return beginsWith(name, keepWords) && !hasWord(lastName(name), pauseWords)
}

// MayPause reports whether a function is named like one that makes its caller wait.
func MayPause(name string) bool { return hasWord(name, pauseWords) || beginsWith(name, turnWords) }

// Decorates reports whether a function that is given a request is named like one that leaves its body as it is.
func Decorates(name string) bool {
	return (hasWord(name, signWords) || Notifies(name)) && !hasWord(name, rewindWords)
}

// Renews reports whether a function is named like one that replaces the program's credentials.
func Renews(name string) bool {
	name = lastName(name)
	return hasWord(name, renewWords) || hasWord(name, freshWords) && hasWord(name, secretWords)
}

// Uploads reports whether a function that is given a reader is named like one that sends what it holds.
func Uploads(name string) bool { return hasWord(lastName(name), uploadWords) }

// ListsRetried reports whether a field of a type is named like the list of the statuses to repeat.
func ListsRetried(owner, field string) bool {
	return strings.Contains(fold(owner+field), "retr") && hasWord(field, []string{"status", "statuses", "code", "codes"})
}

var (
	transientStatus = regexp.MustCompile(`(?:^|\D)(408|429|5\d\d)(?:\D|$)`)
	anyServerStatus = regexp.MustCompile(`(?:status|code|http)[ :=]*50?$`)
	transportText   = regexp.MustCompile(`connection|broken pipe|eof|no such host|unreachable|no route|dial|tls|dns|network|temporary|reset|refused|cancel|goaway`)
	statusTexts     = []struct {
		text *regexp.Regexp
		set  outcome.Set
	}{
		{regexp.MustCompile(`too ?many ?requests|rate.?limit|throttl|resource.?exhausted`), outcome.Of(429, 8)},
		{regexp.MustCompile(`time.?out|timed out|deadline`), outcome.Of(408, 504, 4)},
		{regexp.MustCompile(`unavailable|overloaded`), outcome.Of(503, 14)},
		{regexp.MustCompile(`bad gateway`), outcome.Of(502)},
		{regexp.MustCompile(`internal server error`), outcome.Of(500)},
		{anyServerStatus, outcome.Range(500, 599)},
		{transportText, outcome.Of(1, 14)},
	}
)

// StatusesOf returns the statuses and codes whose errors a search for some text finds. It
// knows only the texts of transient failures: any other may be the author's sign of a permanent one.
func StatusesOf(text string) (set outcome.Set, known bool) {
	if match := transientStatus.FindStringSubmatch(text); match != nil {
		status, _ := strconv.Atoi(match[1])
		return outcome.Of(status), true
	}
	for _, s := range statusTexts {
		if s.text.MatchString(strings.ToLower(text)) {
			return s.set, true
		}
	}
	return outcome.Set{}, false
}

// SendsBodyField reports whether a method is one of an object store's that read the Body of their input from where it stands.
func SendsBodyField(method string) bool {
	method = strings.TrimSuffix(method, "WithContext")
	return method == "PutObject" || method == "UploadPart"
}
