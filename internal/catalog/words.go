package catalog

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// These are the only places where a name or a text decides anything.

var (
	separators = strings.NewReplacer("-", "", "_", "", " ", "")
	word       = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	loopback   = regexp.MustCompile(`^(\w+://)?(localhost|127\.\d+\.\d+\.\d+|\[?::1\]?|0\.0\.0\.0|:)($|[:/\x00\d])`)
	longLived  = regexp.MustCompile(`[?&]((watch|follow|stream)=(true|1)|wait=)|/(watch|sse|stream|longpoll|long-poll|getUpdates)($|[/?])|^wss?://`)

	readWords = strings.Fields("search query list get fetch find read describe verify check validate lookup estimate token login ping " +
		"evaluate introspect inspect exists preview")
	writeWords = strings.Fields("create add send")
)

func fold(name string) string { return strings.ToLower(separators.Replace(name)) }

// IsKey reports whether a header or field is named like an idempotency key.
func IsKey(name string) bool {
	name = fold(name)
	return strings.Contains(name, "idempoten") || strings.HasSuffix(name, "clienttoken") ||
		strings.HasSuffix(name, "requesttoken") || strings.HasSuffix(name, "deduplicationid")
}

// IsRequestID reports whether a header or field is named like a request id,
// which is a key if all attempts share it, and no fault if they do not.
func IsRequestID(name string) bool { return strings.HasSuffix(fold(name), "requestid") }

// IsRetryAfter reports whether a header tells a client how long to wait.
func IsRetryAfter(header string) bool {
	header = fold(header)
	return strings.Contains(header, "retryafter") || strings.Contains(header, "ratelimit") && strings.Contains(header, "reset")
}

// IsLoopback reports whether a URL or address begins with a loopback host.
func IsLoopback(address string) bool { return loopback.MatchString(address) }

// IsLocalNetwork reports whether a dial on the network needs no answer from afar.
func IsLocalNetwork(network string) bool {
	return strings.HasPrefix(network, "udp") || strings.HasPrefix(network, "unix") || strings.HasPrefix(network, "ip")
}

// IsLongLived reports whether a URL is that of a stream, a watch or a long poll.
func IsLongLived(url string) bool { return longLived.MatchString(url) }

// OpensStream reports whether a request header asks for a response that stays open.
func OpensStream(name, value string) bool {
	return strings.EqualFold(name, "Upgrade") || strings.Contains(value, "text/event-stream")
}

// OnlyReads reports whether a POST is a question, going by the last segment of
// its path and the names of the functions that send it.
func OnlyReads(endpoint string, funcs []string) bool {
	names := strings.Join(funcs, " ")
	return (slices.Contains(readWords, strings.ToLower(strings.TrimLeft(endpoint, "_"))) || hasWord(names, readWords)) && !hasWord(names, writeWords)
}

// hasWord reports whether a whole word of a name is in a list.
func hasWord(name string, list []string) bool {
	return slices.ContainsFunc(word.FindAllString(name, -1), func(w string) bool { return slices.Contains(list, strings.ToLower(w)) })
}

func lastName(name string) string { return name[strings.LastIndex(name, ".")+1:] }

var (
	readyWords = strings.Fields("ready readiness readyz ping")
	waitWords  = strings.Fields("wait await expect")
	retryWords = strings.Fields("retry retries backoff")
	serveWords = strings.Fields("serve listen")
)

// Awaits reports whether a function or an endpoint is named like a wait for something to start.
// The wait in a name such as retryWithWait is only the one between attempts.
func Awaits(name string) bool {
	name = lastName(name)
	return hasWord(name, readyWords) || hasWord(name, waitWords) && !hasWord(name, retryWords)
}

var countWords = strings.Fields("retry retries retried attempt attempts tries count death delivery deliveries redelivered")

// CountsDeliveries reports whether a message's header is named like a count of the times that it has come.
func CountsDeliveries(header string) bool { return hasWord(header, countWords) }

// Serves reports whether a function is named like the one with which a program's start ends.
func Serves(name string) bool { return beginsWith(name, serveWords) }

var (
	pickWords   = strings.Fields("next pick select choose rotate random switch another")
	takeWords   = strings.Fields("get acquire borrow take next pick select choose")
	serverWords = strings.Fields("server host node endpoint peer broker replica addr address backend upstream instance mirror leader conn connection partition shard queue")
	balances    = regexp.MustCompile(`failover|loadbalanc|roundrobin`)
	poolWords   = strings.Fields("pool balancer lb picker selector servers hosts nodes endpoints peers backends upstreams")
)

// PicksServer reports whether a call, such as nextHost or pool.Get, is named like one that
// chooses among servers or connections.
func PicksServer(call string) bool {
	name := lastName(call)
	owner := strings.TrimSuffix(call, name)
	picks, takes := hasWord(name, pickWords) && hasWord(name, serverWords), hasWord(owner, poolWords) && beginsWith(name, takeWords)
	return picks || takes || balances.MatchString(fold(name))
}

// PicksServerFor reports whether a call chooses something, and the variable for it is named like a server.
func PicksServerFor(call, variable string) bool {
	return hasWord(lastName(call), pickWords) && (hasWord(variable, serverWords) || hasWord(variable, []string{"url"}))
}

var timeoutText = regexp.MustCompile(`time(d)?out|deadlineexceeded`)

// MeansTimeout reports whether the name of an error or of a test, or a part of an error's text, stands for a timeout alone.
func MeansTimeout(text string) bool {
	return timeoutText.MatchString(fold(text)) && !hasWord(text, []string{"or"})
}

// MeansUnreachable reports whether an error variable or type stands for a failure to connect.
func MeansUnreachable(symbol string) bool {
	return slices.Contains([]string{"syscall.ECONNREFUSED", "syscall.EHOSTUNREACH", "syscall.ENETUNREACH", "net.DNSError"}, symbol)
}

// IsInterruption reports whether an error variable asks for a system call to be made again.
func IsInterruption(symbol string) bool {
	_, name, _ := strings.Cut(path.Base(symbol), ".")
	return name == "EINTR" || name == "EAGAIN"
}

var (
	breakerName = regexp.MustCompile(`breaker|circuit`)
	limiterName = regexp.MustCompile(`budget|limiter|ratelimit|throttle|tokenbucket|retrytokens|retryquota`)
	askWords    = strings.Fields("allow acquire take withdraw spend consume try wait execute do run call permit reserve ready can is")
)

// namedGuard returns the guard that a function is named after, and that it asks for leave, or "".
func namedGuard(pkg, symbol string) Guard {
	owner, name, isMethod := strings.Cut(symbol, ".")
	if !isMethod {
		owner, name = "", symbol
	}
	verb, subject := strings.ToLower(word.FindString(name)), fold(pkg+"."+symbol)
	switch {
	case !slices.Contains(askWords, verb):
	case breakerName.MatchString(subject):
		return Breaker
	case limiterName.MatchString(subject), strings.HasSuffix(fold(owner), "bucket") && slices.Contains(askWords[:7], verb):
		return Limiter
	case strings.Contains(subject, "semaphore"), strings.Contains(subject, "bulkhead"):
		return Bulkhead
	}
	return ""
}

// IsServerBase reports whether a type is the one that every generated gRPC service embeds.
func IsServerBase(name string) bool {
	return strings.HasSuffix(name, "Server") && (strings.HasPrefix(name, "Unimplemented") || strings.HasPrefix(name, "Unsafe"))
}

var shedding = regexp.MustCompile(`limit|throttl|shed|inflight|concurren|bulkhead|tollbooth|httprate`)

// MayShed reports whether a function that cannot be seen is named like a middleware that turns requests away.
func MayShed(symbol string) bool { return shedding.MatchString(fold(path.Base(symbol))) }

var (
	sessionWords = strings.Fields("connect reconnect serve listen watch subscribe loop")
	recordWords  = strings.Fields("log trace record observe track emit")
)

// OpensSession reports whether a function is named like one whose caller goes on for as long as a connection does.
func OpensSession(name string) bool { return beginsWith(name, sessionWords) }

// Records reports whether a function is named like one that writes a log or a metric.
func Records(name string) bool { return beginsWith(name, recordWords) }

func beginsWith(name string, verbs []string) bool {
	return slices.Contains(verbs, strings.ToLower(word.FindString(lastName(name))))
}

var (
	observing   = regexp.MustCompile(`(^|/|-)(\w*log\w*|zap\w*|\w*metrics?|prometheus|stats\w*|otel|errors)($|/)`)
	decodeWords = strings.Fields("decode unmarshal")
)

// Observes reports whether a package is named like one for logs, metrics or errors.
func Observes(path string) bool { return observing.MatchString(path) }

// Decodes reports whether a function is named like one that parses a reply.
func Decodes(name string) bool {
	return beginsWith(name, decodeWords) || name == "ReadRequest" || name == "ReadResponse"
}

// Joins reports whether a function of the standard library waits for a goroutine or a process.
func Joins(pkg, name string) bool {
	return pkg == "os/exec" || pkg == "sync" && lastName(name) == "Wait"
}

// Reconnects reports whether a function is named like one that brings back a lost connection.
func Reconnects(name string) bool {
	return hasWord(name, []string{"reconnect", "redial", "reconnection", "resubscribe"})
}

var receiveWords = strings.Fields("consume receive recv read poll fetch pull watch subscribe listen stream sync connect")

// Listens reports whether a method is named like one that takes what a server sends, for as long as it does.
func Listens(name string) bool { return beginsWith(name, receiveWords) }

// Receives reports whether a function is named like one that takes the next thing from a connection or a queue.
func Receives(name string) bool { return beginsWith(name, strings.Fields("consume receive recv read")) }

// Advances reports whether a method is named like the one that moves an iterator on.
func Advances(name string) bool { return slices.Contains([]string{"Next", "Scan"}, lastName(name)) }

// IsFatal reports whether a function with so many results is named like a logger's that does not return.
func IsFatal(pkg, name string, results int) bool {
	name = lastName(name)
	suffix, fatal := strings.CutPrefix(name, "Fatal")
	// The methods of zerolog begin an entry, and the program ends when that is written.
	return fatal && slices.Contains([]string{"", "f", "ln", "w"}, suffix) && (results == 0 || strings.Contains(pkg, "zerolog"))
}
