package output

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/settings"
)

// awkward returns a printer in a sub-folder of a checkout, and a result whose every text needs escaping.
func awkward(t *testing.T) (*Printer, *bytes.Buffer, *driver.Result) {
	root := t.TempDir()
	dir := filepath.Join(root, "a, b%")
	file := filepath.Join(dir, "a.go")
	const source = "package a\r\n\t_ = \"😀ö\" + get()\r\n"
	for _, name := range []string{dir, filepath.Join(root, ".git")} {
		if err := os.Mkdir(name, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(file, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	at := func(line, column int) driver.Position { return driver.Position{File: file, Line: line, Column: column} }
	call := strings.Index(source, "get")
	report := driver.Report{
		Package: "m/a", Detail: detail.Detail{Level: checks.Warning, Function: "f", Operation: "get"},
		Analyzer: "missingtimeout", Category: "none", Posn: at(2, 17), End: at(2, 22),
		Message: "100% [x](y) {0}\n::stop-commands::x",
		Related: []driver.Related{{Posn: at(1, 1), Message: "here too"}},
		Fixes:   []driver.Fix{{Title: "Mend it", Edits: []driver.Edit{{File: file, Start: call, End: call + 3, New: "fetch"}}}},
	}
	twin := report
	twin.Posn, twin.End, twin.Message, twin.Related, twin.Fixes = at(99, 0), at(99, 0), "past the end", nil, nil

	out := new(bytes.Buffer)
	s := settings.Settings{Levels: settings.ByCheck[checks.Level]{"missingtimeout": checks.Warning}}
	return &Printer{Out: out, Dir: dir, Settings: s}, out, &driver.Result{
		Files:    map[string]driver.File{file: {}},
		Reports:  []driver.Report{report, twin},
		Failures: []driver.Failure{{Package: "m/b", Message: "one\ntwo"}},
	}
}

func TestGitHub(t *testing.T) {
	p, out, result := awkward(t)
	const want = `::error title=retryvet::m/b: one%0Atwo
::warning file=a%2C b%25/a.go,line=2,col=17,title=missingtimeout/none::100%25 [x](y) {0}\n::stop-commands::x%0Aa, b%25/a.go:1:1: here too%0Aretryvet -fix: Mend it
::warning file=a%2C b%25/a.go,line=99,title=missingtimeout/none::past the end
`
	if err := p.GitHub(result); err != nil || out.String() != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, out, want)
	}
}

func TestGitHubSaysWhatItWillNotShow(t *testing.T) {
	p, out, result := awkward(t)
	warning, failing := result.Reports[1], result.Reports[1]
	failing.Level = checks.Error
	result.Reports, result.Failures = append(slices.Repeat([]driver.Report{warning}, 13), failing), nil
	if err := p.GitHub(result); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(out.String(), "\n")
	if !strings.HasSuffix(lines[0], "see the log for the other 3") || !strings.HasPrefix(lines[1], "::error ") || len(lines) != 16 {
		t.Errorf("got\n%s", out)
	}
}

func TestJSONNamesFailures(t *testing.T) {
	p, out, result := awkward(t)
	var tree map[string]map[string]json.RawMessage
	var failure struct{ Error string }
	if err := errors.Join(p.JSON(result), json.Unmarshal(out.Bytes(), &tree), json.Unmarshal(tree["m/b"]["retryvet"], &failure)); err != nil || failure.Error != "one\ntwo" {
		t.Errorf("got %v and\n%s", err, out)
	}
}

// The values are those of the tests of github/codeql-action.
func TestLineHashes(t *testing.T) {
	want := []string{"271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"}
	for _, content := range []string{" a\nb\n  \t\tc\n d", " a\r\nb\r\n  \t\tc\r\n d"} {
		if got := lineHashes(content); !slices.Equal(got, want) {
			t.Errorf("%q has the hashes %v", content, got)
		}
	}
}

// validSARIF reads a log with another implementation, which holds the schema.
func validSARIF(t *testing.T, p *Printer, out *bytes.Buffer, result *driver.Result) *sarif.Run {
	out.Reset()
	if err := p.SARIF(result, "v1.2.3"); err != nil {
		t.Fatal(err)
	}
	// Reading would drop an unknown property or a null before the schema could refuse it.
	strict := json.NewDecoder(bytes.NewReader(out.Bytes()))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(sarif.Report)); err != nil || strings.Contains(out.String(), `": null`) {
		t.Fatalf("%v in\n%s", err, out)
	}
	log, err := sarif.FromBytes(out.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	// Reading also makes these absent properties empty, which the schema forbids.
	run := log.Runs[0]
	run.Language, run.Tool.Driver.Language, run.NewlineSequences = "en", "en", []string{"\n"}
	if err := log.Validate(); err != nil {
		t.Fatal(err)
	}
	return run
}

func TestSARIF(t *testing.T) {
	p, out, result := awkward(t)
	if run := validSARIF(t, p, out, new(driver.Result)); len(run.Results) != 0 || len(run.Tool.Driver.Rules) != len(checks.All()) {
		t.Errorf("a clean run gave\n%s", out)
	}

	run := validSARIF(t, p, out, result)
	first, twin := run.Results[0], run.Results[1]
	place, edit := first.Locations[0].PhysicalLocation, first.Fixes[0].ArtifactChanges[0].Replacements[0]
	span := func(r *sarif.Region) [4]int { return [4]int{*r.StartLine, *r.StartColumn, *r.EndLine, *r.EndColumn} }
	for what, ok := range map[string]bool{
		"rule and level":    *first.RuleID == "missingtimeout/none" && first.Level == "warning",
		"message":           *first.Message.Text == "100% \\[x\\](y) {{0}}\n::stop-commands::x",
		"path":              *place.ArtifactLocation.URI == "a,%20b%25/a.go",
		"region":            span(place.Region) == [4]int{2, 14, 2, 19},
		"fix":               span(edit.DeletedRegion) == [4]int{2, 14, 2, 17} && *edit.InsertedContent.Text == "fetch",
		"related location":  *first.RelatedLocations[0].Message.Text == "here too",
		"twin fingerprints": first.PartialFingerprints["retryvet/v1"] != twin.PartialFingerprints["retryvet/v1"],
		"failure":           !*run.Invocations[0].ExecutionSuccessful && len(run.Invocations[0].ToolExecutionNotifications) == 1,
	} {
		if !ok {
			t.Errorf("wrong %s", what)
		}
	}

	p, out, result = awkward(t)
	result.Reports[0].Posn.Line++
	if moved := validSARIF(t, p, out, result).Results[0]; moved.PartialFingerprints["retryvet/v1"] != first.PartialFingerprints["retryvet/v1"] {
		t.Error("the fingerprint depends on the line or the checkout")
	}
}
