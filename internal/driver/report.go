package driver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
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

	// Function and Operation say what the report is about, wherever the code
	// moves. A worker gives them after the category, each behind a tab.
	Function  string `json:"-"`
	Operation string `json:"-"`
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

// decodeReports reads a worker's output, in which each analyzer has a list of reports or an error.
func decodeReports(data []byte, realNames *strings.Replacer) ([]Report, error) {
	var tree map[string]map[string]json.RawMessage
	if err := json.Unmarshal(data, &tree); err != nil {
		return nil, fmt.Errorf("reading its worker's output: %w", err)
	}
	var all []Report
	for id, results := range tree {
		for _, analyzer := range slices.Sorted(maps.Keys(results)) {
			var failed struct{ Error string }
			if json.Unmarshal(results[analyzer], &failed) == nil {
				return nil, fmt.Errorf("%s: %s", analyzer, failed.Error)
			}
			var reports []Report
			if err := json.Unmarshal(results[analyzer], &reports); err != nil {
				return nil, fmt.Errorf("reading the reports of %s: %w", analyzer, err)
			}
			for _, report := range reports {
				report.Package, report.Analyzer = id, analyzer
				if parts := strings.SplitN(report.Category, "\t", 3); len(parts) == 3 {
					report.Category, report.Function, report.Operation = parts[0], parts[1], parts[2]
				}
				report.rename(realNames)
				all = append(all, report)
			}
		}
	}
	return all, nil
}

func (r *Report) rename(names *strings.Replacer) {
	files := []*string{&r.Posn.File, &r.End.File}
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
