package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/driver"
)

// Text prints a line for each report.
func (p *Printer) Text(reports []driver.Report) error {
	var source sourceFile
	for _, r := range p.shown(reports) {
		message := r.Message
		if r.IsNote() {
			message = detail.NotePrefix + message
		}
		text := fmt.Sprintf("%s: %s %s\n", p.paint(color.Bold, p.position(r.Posn)), printable(message), p.paint(levelColours[r.Level], "("+r.Check()+")"))
		if p.Terminal {
			text += p.excerpt(r, strings.TrimRight(source.line(r.Posn), " \t\r\n"))
		}
		if _, err := fmt.Fprint(p.Out, text); err != nil {
			return err
		}
	}
	return nil
}

// shown leaves out the notes, unless the settings ask for them.
func (p *Printer) shown(reports []driver.Report) []driver.Report {
	return slices.DeleteFunc(slices.Clone(reports), func(r driver.Report) bool { return r.IsNote() && !p.Settings.Notes })
}

// Notes counts the notes that are not shown.
func (p *Printer) Notes(reports []driver.Report) {
	if n := len(reports) - len(p.shown(reports)); n > 0 {
		fmt.Fprintf(p.Err, "%s not shown; notes fail nothing, and -notes prints them.\n", count(n, "note is", "notes are"))
	}
}

// inBulk reports whether plain -fix applies the fix of a report.
func inBulk(r driver.Report) bool { return !r.NeedsReview && !r.IsNote() }

// Count closes a run on a terminal with the number of errors and warnings, and of those that have a fix.
func (p *Printer) Count(result *driver.Result) {
	if !p.Terminal {
		return
	}
	var reports, safe, reviewed int
	for _, r := range result.Reports {
		if r.IsNote() {
			continue
		}
		if reports++; result.Fixable(r) && r.NeedsReview {
			reviewed++
		} else if result.Fixable(r) {
			safe++
		}
	}
	line := count(reports, "report", "reports")
	if safe > 0 {
		line += fmt.Sprintf("; -fix would mend %d", safe)
	}
	if reviewed > 0 {
		line += fmt.Sprintf("; -fix -fixes=all would mend %d", safe+reviewed)
	}
	if n := len(result.Failures); n > 0 {
		line += "; " + count(n, "package", "packages") + " could not be analysed"
	}
	fmt.Fprintln(p.Err, line)
}

// excerpt shows the reported line with its evidence underlined, then the related positions.
func (p *Printer) excerpt(r driver.Report, line string) string {
	var b strings.Builder
	code := strings.TrimLeft(line, " \t")
	indent := len(line) - len(code)
	if start, end := r.Posn.Column-1-indent, len(code); start >= 0 && start < end {
		if r.End.Line == r.Posn.Line {
			end = min(end, max(r.End.Column-1-indent, start+1))
		}
		fmt.Fprintf(&b, "    %s\n", printable(code))
		fmt.Fprintf(&b, "    %s%s\n", fill(code[:start], ' '), p.paint(levelColours[r.Level], fill(code[start:end], '^')))
	}
	for _, line := range relatedLines(r, p.position) {
		fmt.Fprintf(&b, "    %s\n", p.paint(color.Faint, printable(line)))
	}
	return b.String() + "\n"
}

// relatedLines lists as many related positions as a person will read.
func relatedLines(r driver.Report, position func(driver.Position) string) (lines []string) {
	const most = 10
	for i, related := range r.Related {
		if left := len(r.Related) - i; i == most && left > 1 {
			return append(lines, fmt.Sprintf("and %d more, which -json lists", left))
		}
		lines = append(lines, position(related.Posn)+": "+related.Message)
	}
	return lines
}

// fill returns marks that take as much room as text does when printed.
func fill(text string, mark rune) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return mark
	}, printable(text))
}

var levelColours = map[checks.Level]color.Attribute{checks.Error: color.FgRed, checks.Warning: color.FgYellow, checks.Note: color.FgCyan}

func (p *Printer) paint(attribute color.Attribute, text string) string {
	if !p.Colour {
		return text
	}
	c := color.New(attribute)
	c.EnableColor()
	return c.Sprint(text)
}
