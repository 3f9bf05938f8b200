package change

import "strings"

// Parts is a set of the things that one fix does to a retry.
type Parts uint16

// The parts, in the order in which a title names them.
const (
	Cap     Parts = 1 << iota // give up after some attempts or some time
	Pace                      // in place of Cap, where giving up would lose work
	Backoff                   // add jitter or a missing wait
	Ceiling
	Stop // on a permanent failure
	RetryAfter

	// The checks of these are off by default.
	Fewer
	Budget
	Restrain // Retry-After
	Grow
	Listen // to the context
	Keep   // the last error
	Log
)

// Safe holds the parts that have no [Effects].
const Safe = Pace | Backoff | RetryAfter | Grow | Listen | Log

// Has reports whether p holds any of q.
func (p Parts) Has(q Parts) bool { return p&q != 0 }

var descriptions = []struct {
	part          Parts
	title, review string
}{
	{Cap, "limit the retry", "callers handle the new failure"},
	{Pace | Backoff, "back off with jitter", ""},
	{Ceiling, "cap the delay", "the retry still lasts long enough"},
	{Stop, "stop on permanent failures", "none of them is a state that passes"},
	{RetryAfter, "obey Retry-After", ""},
	{Fewer, "make fewer attempts", "they outlast the faults that matter"},
	{Budget, "limit the total time", "callers can do without a success after it"},
	{Restrain, "put a ceiling on Retry-After", "the server tolerates an earlier attempt"},
	{Grow, "make the wait grow", ""},
	{Listen, "end the wait with the context", ""},
	{Keep, "report the last error", "callers do not depend on the error as it was"},
	{Log, "log each failure", ""},
}

// Fix returns a fix, so far without edits, that is described by the parts.
func (p Parts) Fix() *Fix {
	fix := new(Fix)
	var titles []string
	for _, d := range descriptions {
		if p.Has(d.part) {
			titles = append(titles, d.title)
		}
		if p.Has(d.part &^ Safe) {
			fix.Ask(d.review)
		}
	}
	if last := len(titles) - 1; last > 0 {
		titles = []string{strings.Join(titles[:last], ", "), titles[last]}
	}
	title := strings.Join(titles, " and ")
	fix.Title = strings.ToUpper(title[:1]) + title[1:]
	return fix
}
