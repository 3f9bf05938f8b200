package integration

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A report reads "file:line:column: analyzer/category: message".
type report string

func (r report) file() string { return strings.SplitN(string(r), ":", 2)[0] }

func (r report) check() string { return strings.SplitN(string(r), ": ", 3)[1] }

// notePrefix begins the message of a note.
const notePrefix = "note: "

func (r report) isNote() bool {
	return strings.HasPrefix(strings.SplitN(string(r), ": ", 3)[2], notePrefix)
}

// A host is one way to run retryvet on a module.
type host interface {
	// reports returns the reports on the module as it is on disk, sorted. They include any notes that the host shows.
	reports() []report
	// fix applies the fixes as the host's users would.
	fix()
}

var hosts = []struct {
	name string
	open func(*module) host
}{
	{"retryvet", func(m *module) host { return standalone{m} }},
	{"go vet", func(m *module) host { return goCommand{m} }},
	{"golangci-lint", func(m *module) host { return golangciLint{m} }},
	{"gopls", func(m *module) host { return newEditor(m) }},
}

type standalone struct{ *module }

func (h standalone) reports() []report {
	out, _ := h.run(exits(0), program("retryvet"), "-json", "./...")
	return h.parseTrees(out)
}

func (h standalone) fix() { h.run(exits(0, 1), program("retryvet"), "-fix", "./...") }

type goCommand struct{ *module }

func (h goCommand) reports() []report {
	out, _ := h.run(exits(0), "go", "vet", "-vettool="+program("retryvet"), "-json", "./...")
	return h.parseTrees(out)
}

func (h goCommand) fix() { h.run(exits(0), "go", "fix", "-fixtool="+program("retryvet"), "./...") }

// parseTrees reads the JSON of go/analysis: reports by package, then by analyzer.
func (m *module) parseTrees(text string) (reports []report) {
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var tree map[string]map[string][]struct{ Posn, Category, Message, Level string }
		m.check(decoder.Decode(&tree))
		for _, analyzers := range tree {
			for analyzer, found := range analyzers {
				for _, d := range found {
					if d.Level == "note" {
						d.Message = notePrefix + d.Message
					}
					reports = append(reports, report(fmt.Sprintf("%s: %s/%s: %s", m.name(d.Posn), analyzer, d.Category, d.Message)))
				}
			}
		}
	}
	slices.Sort(reports)
	return reports
}

type golangciLint struct{ *module }

func (h golangciLint) lint(statuses []int, flags ...string) (stdout, stderr string) {
	h.Helper()
	return h.run(statuses, append([]string{program("golangci-lint"), "run", "--allow-parallel-runners", "--enable-only=retryvet"}, flags...)...)
}

func (h golangciLint) reports() (reports []report) {
	out, warnings := h.lint(exits(0, 1), "--output.json.path=stdout", "--show-stats=false", "--path-mode=abs")
	if warnings != "" {
		h.Errorf("golangci-lint warns: %s", warnings)
	}
	var result struct {
		Issues []struct {
			Text string
			Pos  struct {
				Filename     string
				Line, Column int
			}
		}
	}
	h.check(json.Unmarshal([]byte(out), &result))
	for _, i := range result.Issues {
		reports = append(reports, report(fmt.Sprintf("%s:%d:%d: %s", h.name(i.Pos.Filename), i.Pos.Line, i.Pos.Column, i.Text)))
	}
	slices.Sort(reports)
	return reports
}

func (h golangciLint) fix() { h.lint(exits(0, 1), "--fix") }
