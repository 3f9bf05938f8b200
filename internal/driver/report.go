package driver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/detail"
)

// A Report is one diagnostic. In JSON it has the form that go/analysis drivers print.
type Report struct {
	Package  string    `json:"-"`
	Analyzer string    `json:"-"`
	Category string    `json:"category,omitempty"`
	Posn     Position  `json:"posn"`
	End      Position  `json:"end"`
	Message  string    `json:"message"`
	Fixes    []Fix     `json:"suggested_fixes,omitempty"`
	Related  []Related `json:"related,omitempty"`

	detail.Detail `json:"-"`
}

// Check returns the name of the check, "analyzer/category".
func (r Report) Check() string { return r.Analyzer + "/" + r.Category }

// PackagePath returns the import path of the report's package, whether or not it was built for a test.
func (r Report) PackagePath() string { return packagePath(r.Package) }

// A Fix is a set of edits that apply together or not at all.
type Fix struct {
	Title string `json:"message"`
	Edits []Edit `json:"edits"`
}

// ByFile returns the edits of each file.
func (f Fix) ByFile() map[string][]Edit {
	edits := make(map[string][]Edit)
	for _, e := range f.Edits {
		edits[e.File] = append(edits[e.File], e)
	}
	return edits
}

// An Edit replaces the bytes from Start up to End.
type Edit struct {
	File  string `json:"filename"`
	Start int    `json:"start"`
	End   int    `json:"end"`
	New   string `json:"new"`
}

// Related points at further evidence for a report.
type Related struct {
	Posn    Position `json:"posn"`
	End     Position `json:"end"`
	Message string   `json:"message"`
}

// A Position is a place in a file. Line and Column count from 1, and are 0 if unknown.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// MarshalText writes "file:line:column".
func (p Position) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

var positionSyntax = regexp.MustCompile(`(?s)^(.*?)(?::(\d+))?(?::(\d+))?$`)

// UnmarshalText reads what MarshalText writes.
func (p *Position) UnmarshalText(text []byte) error {
	m := positionSyntax.FindStringSubmatch(string(text))
	p.File = m[1]
	p.Line, _ = strconv.Atoi(m[2]) // 0 if absent
	p.Column, _ = strconv.Atoi(m[3])
	return nil
}

func compareReports(a, b Report) int {
	return cmp.Or(
		cmp.Compare(a.Posn.File, b.Posn.File),
		cmp.Compare(a.Posn.Line, b.Posn.Line),
		cmp.Compare(a.Posn.Column, b.Posn.Column),
		cmp.Compare(a.Check(), b.Check()),
		cmp.Compare(a.Message, b.Message),
	)
}

// output is what a worker says of one package.
type output struct {
	reports []Report
	data    map[string]json.RawMessage
}

// decodeOutput reads a worker's output: the results of its analyzers, unless one
// failed, then a tree in which each analyzer has a list of reports or an error.
func decodeOutput(text []byte, realNames *strings.Replacer) (output, error) {
	var got results
	var tree map[string]map[string]json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(text))
	var first json.RawMessage
	err := decoder.Decode(&first)
	if err == nil && decoder.More() {
		err = errors.Join(json.Unmarshal(first, &got), decoder.Decode(&tree))
	} else if err == nil {
		err = json.Unmarshal(first, &tree)
	}
	if err != nil {
		return output{}, fmt.Errorf("reading its worker's output: %w", err)
	}

	out := output{data: got.Data}
	for id, byAnalyzer := range tree {
		if err := firstFailure(byAnalyzer); err != nil {
			return output{}, err
		}
		for _, analyzer := range slices.Sorted(maps.Keys(byAnalyzer)) {
			reports, err := decodeReports(byAnalyzer[analyzer], got.Rules[analyzer])
			if err != nil {
				return output{}, fmt.Errorf("reading the reports of %s: %w", analyzer, err)
			}
			for _, report := range reports {
				report.Package, report.Analyzer = id, analyzer
				report.rename(realNames)
				out.reports = append(out.reports, report)
			}
		}
	}
	return out, nil
}

// firstFailure returns the error of an analyzer. That of the courier counts last, since it fails whenever another does.
func firstFailure(byAnalyzer map[string]json.RawMessage) (err error) {
	for _, analyzer := range slices.Sorted(maps.Keys(byAnalyzer)) {
		var failed struct{ Error string }
		if json.Unmarshal(byAnalyzer[analyzer], &failed) != nil {
			continue
		}
		if err = fmt.Errorf("%s: %s", analyzer, failed.Error); analyzer != courierName {
			break
		}
	}
	return err
}

// decodeReports joins the diagnostics of one analyzer with their details.
func decodeReports(diagnostics, result json.RawMessage) (reports []Report, err error) {
	if err = json.Unmarshal(diagnostics, &reports); err != nil || result == nil {
		return reports, err
	}
	var details []detail.Detail
	if err := json.Unmarshal(result, &details); err != nil {
		return nil, err
	}
	if len(details) != len(reports) {
		return nil, fmt.Errorf("%d diagnostics have %d details", len(reports), len(details))
	}
	for i := range reports {
		reports[i].Detail = details[i]
	}
	return reports, nil
}

func (r *Report) rename(names *strings.Replacer) {
	files := []*string{&r.Posn.File, &r.End.File}
	if r.Cause != nil {
		files = append(files, &r.Cause.Start.Filename, &r.Cause.End.Filename)
	}
	for i := range r.Related {
		files = append(files, &r.Related[i].Posn.File, &r.Related[i].End.File)
	}
	for _, fix := range r.Fixes {
		for i := range fix.Edits {
			files = append(files, &fix.Edits[i].File)
		}
	}
	for _, file := range files {
		*file = names.Replace(*file)
	}
}
