package output

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/fix"
)

func TestTerminal(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "a.go")
	if err := os.WriteFile(file, []byte("package a\r\n\tgröße := get(\"\x1b[2J\") // why\r\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	at := func(line, column int) driver.Position { return driver.Position{File: file, Line: line, Column: column} }
	result := &driver.Result{
		Files:    map[string]driver.File{file: {}},
		Failures: []driver.Failure{{Package: "b"}},
		Reports: []driver.Report{
			{
				Analyzer: "missingtimeout", Category: "none", Posn: at(2, 13), End: at(2, 24),
				Message: "two\nlines \u202e", Detail: detail.Detail{Level: checks.Error},
				Related: []driver.Related{{Posn: at(1, 1), Message: "here too"}},
				Fixes:   []driver.Fix{{Edits: []driver.Edit{{File: file}}}},
			},
			{Analyzer: "retryafter", Category: "ignored", Posn: at(99, 0), Message: "past the end", Detail: detail.Detail{Level: checks.Warning}},
		},
	}
	const want = `a.go:2:13: two\nlines \u202e (missingtimeout/none)
    größe := get("\x1b[2J") // why
             ^^^^^^^^^^^^^^
    a.go:1:1: here too

a.go:99: past the end (retryafter/ignored)

2 reports; -fix would mend 1; 1 package could not be analysed
`
	show := func(colour bool) string {
		var out strings.Builder
		p := &Printer{Out: &out, Err: &out, Dir: dir, Terminal: true, Colour: colour}
		if err := p.Text(result.Reports); err != nil {
			t.Fatal(err)
		}
		p.Count(result)
		return out.String()
	}
	if got := show(false); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for _, want := range []string{"\x1b[31m(missingtimeout/none)", "\x1b[33m(retryafter/ignored)"} {
		if got := show(true); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestDiffIsExactUnlessOnATerminal(t *testing.T) {
	dir := t.TempDir()
	changes := []*fix.Change{{File: filepath.Join(dir, "a.go"), Old: []byte("old\r\n"), New: []byte("\x1b[2J\r\n")}}
	const header = "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n"
	for terminal, want := range map[bool]string{false: "-old\r\n+\x1b[2J\r\n", true: "-old\n+\\x1b[2J\n"} {
		var out strings.Builder
		p := &Printer{Out: &out, Dir: dir, Terminal: terminal}
		if err := p.Diff(changes); err != nil || out.String() != header+want {
			t.Errorf("terminal=%t: got %q, %v; want %q", terminal, out.String(), err, header+want)
		}
	}
}

func TestProgressShowsOnlyOnLongRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		progress := NewProgress(&out)
		progress.Update(1, 4)
		time.Sleep(2 * time.Second)
		progress.Update(2, 4)
		progress.Update(3, 4)
		progress.Update(4, 4)
		if want := "\r\x1b[Kanalysed 2 of 4 packages\r\x1b[K"; out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	})
}
