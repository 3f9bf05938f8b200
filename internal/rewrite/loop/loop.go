// Package loop mends retries that are written by hand: loops, jumps, recursion
// and the closures given to helpers.
//
// The parts of a mend share a counter, a wait and a way to give up, so a retry
// has one set of edits, whichever rule asks for it.
package loop

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/directive"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// Parts is a set of the things that a mend does.
type Parts uint16

// The parts, in the order in which a title names them.
const (
	Cap Parts = 1 << iota
	Backoff
	Stop
	RetryAfter

	// The checks of these are off by default.
	Fewer
	Budget
	Restrain
	Grow
	Listen
	Keep
	Log
)

// Has reports whether p holds any of q.
func (p Parts) Has(q Parts) bool { return p&q != 0 }

var descriptions = []struct {
	part          Parts
	title, review string
}{
	{Cap, "limit attempts", "callers handle the new failure"},
	{Backoff, "back off with jitter", ""},
	{Stop, "stop on permanent failures", "none of them is a state that passes"},
	{RetryAfter, "obey Retry-After", ""},
	{Fewer, "make fewer attempts", "they outlast the faults that matter"},
	{Budget, "limit the total time", "callers can do without a success after it"},
	{Restrain, "put a ceiling on Retry-After", "the server tolerates an earlier attempt"},
	{Grow, "make the wait grow", ""},
	{Listen, "end the wait with the context", ""},
	{Keep, "report the last error", "callers do not depend on the error as it was"},
	{Log, "log each decision", ""},
}

// Describe returns the title of a fix, and what to check before merging it.
func (p Parts) Describe() (title, review string) {
	var titles, reviews []string
	for _, d := range descriptions {
		if p.Has(d.part) {
			titles = append(titles, d.title)
			reviews = append(reviews, d.review)
		}
	}
	if reviews = slices.DeleteFunc(reviews, func(s string) bool { return s == "" }); len(reviews) > 0 {
		review = "check that " + strings.Join(reviews, ", and that ")
	}
	if last := len(titles) - 1; last > 0 {
		titles = []string{strings.Join(titles[:last], ", "), titles[last]}
	}
	title = strings.Join(titles, " and ")
	return strings.ToUpper(title[:1]) + title[1:], review
}

// A Fixer mends the retries of one package.
type Fixer struct {
	Pass     *analysis.Pass
	Model    *model.Model
	Settings settings.Settings
}

// Mend returns the edits for all the faults of a retry that have a correct
// one, and the parts that these are.
func (f Fixer) Mend(s *model.Site) (Parts, []analysis.TextEdit) {
	file := source.Open(f.Pass, s.Node)
	if file == nil {
		return 0, nil
	}
	if s.Form == model.Helper || s.Form == model.Library {
		return f.mendHelperCall(file, s)
	}
	var parts Parts
	var edits []analysis.TextEdit
	if r := f.study(file, s); r != nil {
		if parts, edits = most(r.wanted(), r.mend); !(r.wanted() &^ parts).Has(Cap | Backoff) {
			return parts, edits
		}
	}
	// What a callee does can blur the paths, and a cap or a wait needs only its results.
	if r := f.studyTo(1, file, s); r != nil {
		if more, theirs := most(r.wanted()&^(Stop|RetryAfter), r.mend); more != parts && more&parts == parts {
			return more, theirs
		}
	}
	return parts, edits
}

// most returns the edits for as many of the wanted parts as can be had together.
func most(wanted Parts, mend func(Parts) []analysis.TextEdit) (parts Parts, edits []analysis.TextEdit) {
	if edits := mend(wanted); wanted == 0 || edits != nil {
		return wanted, edits
	}
	for _, part := range []Parts{Cap, Backoff, RetryAfter, Stop, Fewer, Budget, Restrain, Grow, Listen, Keep, Log} {
		// Stopping alone would bring a report that Retry-After is ignored.
		if !wanted.Has(part) || part == Stop && wanted.Has(RetryAfter) && !parts.Has(RetryAfter) {
			continue
		}
		if more := mend(parts | part); more != nil {
			parts, edits = parts|part, more
		}
	}
	return parts, edits
}

// Wants reports whether the user wants a retry mended for a check.
func (f Fixer) Wants(s *model.Site, check string) bool {
	analyzer, _, _ := strings.Cut(check, "/")
	safe := analyzer == "missingbackoff" || analyzer == "retryafter" || check == "missingbudget/deaf-wait" || check == "silentretry/unlogged"
	if !f.Settings.Enabled(check) || !safe && f.Settings.Fixes == settings.SafeFixes {
		return false
	}
	file := source.Open(f.Pass, s.Node)
	return file != nil && !slices.ContainsFunc(directive.Read(f.Pass.Fset, file.Syntax), func(d *directive.Directive) bool {
		return d.Silences(check, s.Node.Pos(), s.Node.End())
	})
}

// statusFaults lists the attempts whose statuses are mishandled.
type statusFaults struct {
	futile, deaf []*model.Attempt
}

// add records the faults of an attempt of s, for which the fix is to use as.
func (faults *statusFaults) add(f Fixer, s *model.Site, a, as *model.Attempt) {
	if !s.RetriedPermanent(a, f.Settings.RetryableStatuses).Empty() && f.Wants(s, "nontransient/status") {
		faults.futile = append(faults.futile, as)
	}
	if s.IgnoresRetryAfter(a) && f.Wants(s, "retryafter/ignored") {
		faults.deaf = append(faults.deaf, as)
	}
}

func (faults statusFaults) parts() (parts Parts) {
	if len(faults.futile) > 0 {
		parts |= Stop
	}
	if len(faults.deaf) > 0 {
		parts |= RetryAfter
	}
	return parts
}
