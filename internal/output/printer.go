// Package output prints results for people and for programs.
package output

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/folder"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Printer writes results to Out, and remarks on them to Err.
type Printer struct {
	Out, Err io.Writer
	// Dir is the folder below which file names are shortened.
	Dir string
	// Settings give the levels.
	Settings settings.Settings
	// Terminal adds source lines and a closing count; Colour adds colour.
	Terminal, Colour bool
}

// Errorf prints a problem that is not a finding.
func (p *Printer) Errorf(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	fmt.Fprintf(p.Err, "retryvet: %s\n", strings.Join(lines, "\n\t"))
}

// Failures names the packages that could not be analysed.
func (p *Printer) Failures(failures []driver.Failure) {
	for _, f := range failures {
		p.Errorf("%s", p.describe(f))
	}
}

func (p *Printer) describe(f driver.Failure) string {
	return f.Package + ": " + p.shortenAll(f.Message)
}

func (p *Printer) shorten(name string) string {
	name, _ = folder.Below(p.Dir, name)
	return name
}

// shortenAll shortens the file names that start a word of text.
func (p *Printer) shortenAll(text string) string {
	prefix := p.Dir + string(filepath.Separator)
	return strings.NewReplacer(" "+prefix, " ", "\n"+prefix, "\n", "\t"+prefix, "\t").Replace(" " + text)[1:]
}

func (p *Printer) position(pos driver.Position) string {
	pos.File = p.shorten(pos.File)
	return printable(pos.String())
}

// printable escapes whatever a terminal would obey rather than show.
func printable(text string) string {
	var b strings.Builder
	for _, r := range strings.ToValidUTF8(text, string(utf8.RuneError)) {
		if r == '\t' || unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
