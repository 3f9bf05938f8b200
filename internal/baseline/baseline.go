// Package baseline records the reports that a team accepts for now, and tells new ones from them.
//
// A baseline is a sorted text file with a line for each report:
//
//	PACKAGE FUNCTION CHECK OPERATION
//
// Nothing in a line depends on positions or on the checkout, and no line
// depends on another, so git merges it well.
package baseline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/driver"
)

// An Entry stands for one report or, where several places have one cause, for one of them.
type Entry struct{ Package, Function, Check, Operation string }

// EntryOf returns the entry of a report.
func EntryOf(r driver.Report) Entry {
	field := func(text string) string { return cmp.Or(strings.Join(strings.Fields(text), " "), "-") }
	return Entry{r.PackagePath(), field(r.Function), r.Check(), field(r.Operation)}
}

func (e Entry) String() string {
	return fmt.Sprint(e.Package, " ", e.Function, " ", e.Check, " ", e.Operation)
}

// A Baseline holds an entry once for each report that it accepts.
type Baseline []Entry

// A Verdict compares a result with a baseline.
type Verdict struct {
	// New holds the reports that the baseline does not accept.
	New []driver.Report
	// Crowded holds the entries that fit more reports than they accept, so
	// that the report in New may be an old one in place of its new twin.
	Crowded []Entry
	// Stale holds the entries that the result shows to be needed no more.
	Stale []Entry
}

// Judge compares a result with the baseline. enabled says which checks ran.
func (b Baseline) Judge(result *driver.Result, enabled func(check string) bool) (v Verdict) {
	left := make(map[Entry]int)
	for _, e := range b {
		left[e]++
	}
	accepted := make([]bool, len(result.Reports))
	// An entry may stand for a report that has become a note, but never at the cost of one that fails the gate.
	for _, notes := range []bool{false, true} {
		for i, report := range result.Reports {
			e := EntryOf(report)
			n, listed := left[e]
			if !listed || report.IsNote() != notes {
				continue
			}
			left[e]--
			if accepted[i] = n > 0; n == 0 && !notes {
				v.Crowded = append(v.Crowded, e)
			}
		}
	}
	for i, report := range result.Reports {
		if !accepted[i] {
			v.New = append(v.New, report)
		}
	}
	for _, e := range b {
		if left[e] > 0 && enabled(e.Check) && result.Covers(e.Package) {
			left[e]--
			v.Stale = append(v.Stale, e)
		}
	}
	return v
}

// Updated returns the entries of a result's errors and warnings, and those of b for the packages that it does not cover.
func (b Baseline) Updated(result *driver.Result) Baseline {
	next := slices.DeleteFunc(slices.Clone(b), func(e Entry) bool { return result.Covers(e.Package) })
	for _, report := range result.Reports {
		if !report.IsNote() { // its entry would also accept the warning that it may become
			next = append(next, EntryOf(report))
		}
	}
	return next
}
