package catalog

import (
	"regexp"
	"slices"
	"strings"
)

// Names that tell how much harm a fault can do. They change the level or the order of reports, and never hide one.

var (
	sampleFolder = regexp.MustCompile(`^_?((go[-_]?)?examples?|samples?|demos?|bench|benches|benchmarks?|benchmarking)$`)
	testFolder   = regexp.MustCompile(`^_?(t|mocks?|fakes?|e2e|[a-z0-9]*test(s|ing)?|(e2e|integration|acceptance|functional|system|load|smoke|stress)[-_]test(s|ing)?|` +
		`test(ing)?[-_]?(utils?|utilities|helpers?|support|kit|env|lib|servers?|suites?|tools|fixtures|framework|harness|common|setup))$`)
	// These only happen to end in "test".
	notTestFolders = strings.Fields("latest contest contests attest attesting protest speedtest backtest backtesting abtest abtesting")

	moneyWords = strings.Fields("charge pay payment payout refund transfer withdraw withdrawal deposit capture debit credit purchase checkout " +
		"invoice bill billing order trade subscription transaction")
	makingWords = strings.Fields("create add send submit insert publish new place book reserve invite upload execute trigger start")
	// A write that is named with one of these has the same effect however often it is made.
	stateWords = strings.Fields("set update upsert replace put save sync enable disable activate deactivate mark ack acknowledge heartbeat keepalive " +
		"cancel stop close finish complete delete remove revoke logout lock unlock register deregister unregister refresh renew reset " +
		"auth authenticate oauth resolve status")
	deltaWords = strings.Fields("adjust increment incr decrement decr append delta")
	// Whoever sends these has chosen a duplicate over a loss.
	telemetryWords = strings.Fields("telemetry analytics metric stat statistic log trace span measurement crash diagnostic ingest flush beacon " +
		"statsd otlp otel datadog influxdb newrelic prometheus graphite loki zipkin jaeger")

	// A command in a folder with one of these words is run by the project's developers.
	toolWords = strings.Fields("test tests testing e2e conformance interop harness mock fake bench benchmark stress loadgen fuzz " +
		"example examples demo playground tutorial hack script scripts tools devtools gen codegen generate generator")
	suiteWords = strings.Fields("adapter runner suite")
)

// IsSampleFolder reports whether a folder is named like one that holds examples or benchmarks.
func IsSampleFolder(name string) bool { return sampleFolder.MatchString(strings.ToLower(name)) }

// IsTestFolder reports whether a folder is named like one that holds helpers for tests.
func IsTestFolder(name string) bool {
	name = strings.ToLower(name)
	return testFolder.MatchString(name) && !slices.Contains(notTestFolders, name)
}

// IsToolFolder reports whether a command in a folder of that name is likely to be one for the project's developers.
func IsToolFolder(name string) bool {
	const most = 3 // in a longer name, one word says little
	compliance := hasWord(name, []string{"compliance"}) && hasWord(name, suiteWords)
	return len(word.FindAllString(name, -1)) <= most && (compliance || hasWord(name, toolWords))
}

// An Effect is what a write does, going by its names.
type Effect uint8

// The effects, by the harm that a repeat does.
const (
	SetsState Effect = iota
	Reports          // it delivers telemetry
	Unnamed
	Makes
	MovesMoney
)

// EffectOf returns the effect of a write with some names. One word for money outweighs all others.
func EffectOf(names ...string) Effect {
	// The function that sends every request of a client says nothing of this one.
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return lastName(name) == "send" })
	words := word.FindAllString(strings.Join(names, " "), -1)
	has := func(list []string) bool {
		return slices.ContainsFunc(words, func(w string) bool {
			w = strings.ToLower(w)
			return slices.Contains(list, w) || slices.Contains(list, strings.TrimSuffix(w, "s"))
		})
	}
	leads := func(verbs []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return beginsWith(name, verbs) })
	}
	switch {
	case has(moneyWords):
		return MovesMoney
	case has(deltaWords):
		return Makes
	case (has(telemetryWords) || slices.Contains(names, "batch")) && !has([]string{"create"}):
		return Reports
	case leads(stateWords) && !leads(makingWords): // the verb outweighs its object, as in CancelUpload
		return SetsState
	case has(makingWords):
		return Makes
	case has(stateWords):
		return SetsState
	}
	return Unnamed
}

// IsOwnID reports whether a field is named like one by which a server can tell that it has seen the data before.
func IsOwnID(name string) bool {
	return slices.Contains(strings.Fields("uuid guid nonce eventid messageid insertid dedupkey dedupekey dedupid"), fold(name))
}

// Connects reports whether a function is named like one that makes a connection.
func Connects(name string) bool {
	return hasWord(lastName(name), strings.Fields("connect reconnect connection dial redial"))
}

// NamesMethod reports whether a parameter is named like the method of a request.
func NamesMethod(name string) bool { return strings.HasSuffix(fold(name), "method") || name == "verb" }

var contextWord = regexp.MustCompile(`(With)?(Context|Ctx)`)

// IsContextForm reports whether long is named like the form of short that takes a context.
func IsContextForm(long, short string) bool {
	return len(long) > len(short) && (strings.Contains(long, "Context") || strings.Contains(long, "Ctx")) && contextWord.ReplaceAllString(long, "") == short
}
