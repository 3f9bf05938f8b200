// Package fixtest proves fixes: it applies them as each host would, compiles
// and lints the results, and runs them against a failing dependency.
//
// A case is a txtar archive that becomes the folder NAME of a module called
// cases, which has the requirements of the module under test. It holds:
//
//   - a header that says what the code does; the line "go: 1.19" gives the
//     case an older Go version, and the line "enable: a/b c" turns on checks; the line
//     "host: retryvet" lets its fixes edit across files, as they do in that command; "host: vet"
//     makes them bring their own helpers; "fixes: safe" asks for no others; "helper: PATH.Func" is retry-helper
//   - Go files, in one package or several; an empty go.mod makes its folder another module
//   - optionally probe_test.go, an external test whose TestProbe must pass on
//     the fixed code; it can import "cases/faults" (see testdata/faults)
//   - want: each report with the title of its fix, then the diff of all fixes
//
// Every fix alone, every pair and all together must merge, compile, pass go vet,
// remove their reports and bring no new one. All cases share one load of their
// dependencies and one probe binary, so a further case costs next to nothing.
//
// The flag -cases picks cases by a glob of their names. The flag -update writes
// want, and checks that each probe fails on the code as it is written.
package fixtest

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/txtar"
)

var (
	update = flag.Bool("update", false, "write the want section of each fix case")
	only   = flag.String("cases", "*", "run only the fix cases whose names match this `glob`")
)

const (
	probeFile = "probe_test.go"
	wantFile  = "want"
)

// sources holds the text of files by their slash-separated paths within a case.
type sources map[string]string

// A testCase is one program, and what has been learned about it.
type testCase struct {
	name      string
	goVersion string   // "" for that of the module under test
	enabled   []string // checks that are off by default
	across    bool     // a fix may edit any file of its package
	alone     bool     // there is no package of helpers
	safe      bool     // only safe fixes are wanted
	helper    string
	sources   sources
	probe     string
	expected  []string // checks; nil if the header does not say

	reports  []report
	variants []*variant
	fixed    sources // after all fixes; nil if they do not merge
	faults   []string
}

// Run proves the fixes of analyzers on the cases in dir.
func Run(t *testing.T, dir string, analyzers []*analysis.Analyzer) {
	paths, err := filepath.Glob(filepath.Join(dir, *only+".txtar"))
	must(t, err)
	if len(paths) == 0 {
		t.Fatalf("no case in %s matches %s", dir, *only)
	}
	cases, archives := make([]*testCase, len(paths)), make([]*txtar.Archive, len(paths))
	for i, path := range paths {
		archives[i], err = txtar.ParseFile(path)
		must(t, err)
		cases[i] = newCase(strings.TrimSuffix(filepath.Base(path), ".txtar"), archives[i])
	}
	prove(t, cases, analyzers)
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			c.fail(t)
			c.compare(t, paths[i], archives[i])
		})
	}
}

// Settle proves the fixes of analyzers on generated cases, which have no want
// section. Each report must carry a fix, unless only safe ones are wanted.
// The header line "report:" lists exactly
// the checks that must report, each with a "!" after it if it can have no fix.
func Settle(t *testing.T, archives map[string]*txtar.Archive, analyzers []*analysis.Analyzer) {
	var cases []*testCase
	for _, name := range slices.Sorted(maps.Keys(archives)) {
		if picked, _ := filepath.Match(*only, name); picked {
			cases = append(cases, newCase(name, archives[name]))
		}
	}
	prove(t, cases, analyzers)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			c.fail(t)
			if got := c.checks(); c.expected != nil && !slices.Equal(got, c.expected) {
				t.Errorf("reported %v, want %v", got, c.expected)
			} else if c.expected == nil && !c.safe && slices.ContainsFunc(c.reports, report.lacksFix) {
				t.Error("a report has no fix")
			}
			if t.Failed() {
				t.Logf("%s", txtar.Format(archives[c.name]))
			}
			t.Log(c.outcome())
		})
	}
}

// checks returns the checks that report, in the form of the "report:" line.
func (c *testCase) checks() (checks []string) {
	for _, r := range c.reports {
		if r.lacksFix() {
			r.check += "!"
		}
		checks = append(checks, r.check)
	}
	return slices.Sorted(slices.Values(checks))
}

func newCase(name string, archive *txtar.Archive) *testCase {
	c := &testCase{name: name, sources: sources{}}
	for line := range strings.Lines(string(archive.Comment)) {
		if version, ok := strings.CutPrefix(line, "go:"); ok {
			c.goVersion = strings.TrimSpace(version)
		}
		c.across = c.across || strings.TrimSpace(line) == "host: retryvet"
		c.alone = c.alone || strings.TrimSpace(line) == "host: vet"
		c.safe = c.safe || strings.TrimSpace(line) == "fixes: safe"
		if name, ok := strings.CutPrefix(line, "helper:"); ok {
			c.helper = strings.TrimSpace(name)
		}
		if checks, ok := strings.CutPrefix(line, "enable:"); ok {
			c.enabled = strings.Fields(checks)
		}
		if checks, ok := strings.CutPrefix(line, "report:"); ok {
			c.expected = append([]string{}, slices.Sorted(strings.FieldsSeq(checks))...)
		}
	}
	for _, file := range archive.Files {
		c.sources[file.Name] = string(file.Data)
	}
	c.probe = c.sources[probeFile]
	delete(c.sources, probeFile)
	delete(c.sources, wantFile)
	return c
}

// prove records in each case its reports, its fixed text and its faults.
func prove(t *testing.T, cases []*testCase, analyzers []*analysis.Analyzer) {
	written := newModule(t)
	for _, c := range cases {
		written.add(c, c.name, c.sources)
	}
	before := written.lint(analyzers)

	fixed := newModule(t)
	for _, c := range cases {
		if found := before[c.name]; len(found.errors) > 0 {
			c.faultf("as written: %s", strings.Join(found.errors, "\n"))
			continue
		}
		c.reports = before[c.name].reports
		c.combine()
		for _, v := range c.variants {
			fixed.add(c, v.dir, v.sources)
		}
	}
	after := fixed.lint(analyzers)

	var probed []*testCase
	for _, c := range cases {
		for _, v := range c.variants {
			c.judge(v, after[v.dir])
		}
		if c.probe != "" && c.fixed != nil && len(after[c.name].errors) == 0 {
			probed = append(probed, c)
		}
	}
	failures := fixed.probe(probed)
	for _, c := range probed {
		if output, failed := failures[c.name]; failed {
			c.faultf("the probe fails on the fixed code:\n%s", output)
		}
	}
	if *update {
		failures := written.probe(probed)
		for _, c := range probed {
			if _, failed := failures[c.name]; !failed {
				c.faultf("the probe passes before any fix")
			}
		}
	}
}

// fail reports the first faults of the case; the rest tend to repeat them.
func (c *testCase) fail(t *testing.T) {
	const shown = 3
	for _, fault := range c.faults[:min(shown, len(c.faults))] {
		t.Error(fault)
	}
}

// compare checks the outcome against the want section, or writes it there.
func (c *testCase) compare(t *testing.T, path string, archive *txtar.Archive) {
	if len(c.reports) == 0 {
		t.Fatal("nothing was reported")
	}
	i := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == wantFile })
	if i < 0 {
		i, archive.Files = len(archive.Files), append(archive.Files, txtar.File{Name: wantFile})
	}
	got, want := c.outcome(), string(archive.Files[i].Data)
	if *update {
		archive.Files[i].Data = []byte(got)
		must(t, os.WriteFile(path, txtar.Format(archive), 0o666))
	} else if got != want {
		t.Errorf("the outcome differs (-update accepts it):\n%s", udiff.Unified("want", "got", want, got))
	}
}

// outcome is the text of the want section.
func (c *testCase) outcome() string {
	var text strings.Builder
	for _, r := range c.reports {
		text.WriteString(r.String() + "\n")
	}
	return text.String() + c.diff(c.fixed)
}

func (c *testCase) diff(changed sources) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		text.WriteString(udiff.Unified(name, name, c.sources[name], changed[name]))
	}
	return text.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
