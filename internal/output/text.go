package output

import (
	"fmt"
	"strings"

	"github.com/fatih/color"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/driver"
)

// Text prints a line for each report.
func (p *Printer) Text(reports []driver.Report) error {
	var source sourceFile
	for _, r := range reports {
		text := fmt.Sprintf("%s: %s %s\n", p.paint(color.Bold, p.position(r.Posn)), printable(r.Message), p.paint(p.levelColour(r), "("+r.Check()+")"))
		if p.Terminal {
			text += p.excerpt(r, strings.TrimRight(source.line(r.Posn), " \t\r\n"))
		}
		if _, err := fmt.Fprint(p.Out, text); err != nil {
			return err
		}
	}
	return nil
}

// Count closes a run on a terminal with the number of reports, and of those that -fix would mend.
func (p *Printer) Count(result *driver.Result) {
	if !p.Terminal {
		return
	}
	fixable := 0
	for _, r := range result.Reports {
		if result.Fixable(r) {
			fixable++
		}
	}
	line := count(len(result.Reports), "report", "reports")
	if len(result.Reports) > 0 {
		line += fmt.Sprintf("; -fix would mend %d", fixable)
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
		fmt.Fprintf(&b, "    %s%s\n", fill(code[:start], ' '), p.paint(p.levelColour(r), fill(code[start:end], '^')))
	}
	for _, related := range r.Related {
		fmt.Fprintf(&b, "    %s\n", p.paint(color.Faint, p.position(related.Posn)+": "+printable(related.Message)))
	}
	return b.String() + "\n"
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

func (p *Printer) levelColour(r driver.Report) color.Attribute {
	if p.Settings.Level(r.Check()) == checks.Error {
		return color.FgRed
	}
	return color.FgYellow
}

func (p *Printer) paint(attribute color.Attribute, text string) string {
	if !p.Colour {
		return text
	}
	c := color.New(attribute)
	c.EnableColor()
	return c.Sprint(text)
}
