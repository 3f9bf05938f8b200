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
	makingWords = strings.Fields("create add send submit insert publish post new place book reserve invite upload execute trigger start")
)

// IsSampleFolder reports whether a folder is named like one that holds examples or benchmarks.
func IsSampleFolder(name string) bool { return sampleFolder.MatchString(strings.ToLower(name)) }

// IsTestFolder reports whether a folder is named like one that holds helpers for tests.
func IsTestFolder(name string) bool {
	name = strings.ToLower(name)
	return testFolder.MatchString(name) && !slices.Contains(notTestFolders, name)
}

// CostOfRepeat ranks a write by the names that describe it: 2 if applying it
// twice is likely to cost money, 1 if it is likely to make something twice, else 0.
func CostOfRepeat(names ...string) (cost int) {
	for _, w := range word.FindAllString(strings.Join(names, " "), -1) {
		switch w = strings.TrimSuffix(strings.ToLower(w), "s"); {
		case slices.Contains(moneyWords, w):
			return 2
		case slices.Contains(makingWords, w):
			cost = 1
		}
	}
	return cost
}

// NamesMethod reports whether a parameter is named like the method of a request.
func NamesMethod(name string) bool { return strings.HasSuffix(fold(name), "method") || name == "verb" }

var contextWord = regexp.MustCompile(`(With)?(Context|Ctx)`)

// IsContextForm reports whether long is named like the form of short that takes a context.
func IsContextForm(long, short string) bool {
	return long != short && contextWord.ReplaceAllString(long, "") == short
}
