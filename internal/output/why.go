package output

import (
	"cmp"
	"fmt"
	"go/token"
	"strings"
	"text/tabwriter"

	"github.com/fatih/color"

	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/why"
)

// A Conclusion is what one analyzer makes of some code.
type Conclusion struct {
	Analyzer string
	// Reports hold those that stand, Accepted those in the baseline, and Silenced those that a directive covers.
	Reports, Accepted, Silenced []driver.Report
	// Silence says why there are none.
	Silence string
}

// Sentence prints one line that may hold a user's text.
func (p *Printer) Sentence(format string, args ...any) {
	fmt.Fprintln(p.Out, printable(p.shortenAll(fmt.Sprintf(format, args...))))
}

// Topics prints what the model says of some code.
func (p *Printer) Topics(topics []why.Topic) {
	for _, t := range topics {
		fmt.Fprintf(p.Out, "\n%s: %s\n", p.paint(color.Bold, p.line(t.At)), printable(t.Verdict))
		table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
		for _, f := range t.Facts {
			text := printable(f.Text)
			if f.At.IsValid() {
				text += " (" + p.line(f.At) + ")"
			}
			fmt.Fprintf(table, "  %s\t%s\n", f.Label, text)
		}
		table.Flush()
	}
}

func (p *Printer) line(at token.Position) string {
	return p.position(driver.Position{File: at.Filename, Line: at.Line})
}

// Conclusions prints the reports of each analyzer, and then why the others have none.
func (p *Printer) Conclusions(all []Conclusion, result *driver.Result) {
	for _, c := range all {
		p.conclude(c.Reports, "", result)
		p.conclude(c.Accepted, ", accepted by the baseline", result)
		p.conclude(c.Silenced, ", silenced by a comment", result)
	}
	table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	heading := "\nNo report from:\n"
	for _, c := range all {
		if len(c.Reports)+len(c.Accepted)+len(c.Silenced) == 0 && c.Silence != "" {
			fmt.Fprintf(table, "%s  %s\t%s\n", heading, c.Analyzer, printable(c.Silence))
			heading = ""
		}
	}
	table.Flush()
}

// conclude prints reports that are all in one state, one for each cause.
func (p *Printer) conclude(reports []driver.Report, state string, result *driver.Result) {
	these := *result
	these.Reports = reports
	for _, r := range these.Merged().Reports {
		at := p.position(driver.Position{File: r.Posn.File, Line: r.Posn.Line})
		fmt.Fprintf(p.Out, "\n%s: %s (%s%s)\n", at, p.paint(levelColours[r.Level], r.Check()), r.Level, state)
		if r.Advice != "" { // it gets a line of its own
			r.Message = strings.Replace(r.Message, "; "+r.Advice, "", 1)
		}
		fmt.Fprintf(p.Out, "  %s\n", printable(r.Message))
		if !r.Silenced {
			fmt.Fprintf(p.Out, "  %s\n", printable(fixOf(r, result)))
		}
	}
}

func fixOf(r driver.Report, result *driver.Result) string {
	switch {
	case result.Fixable(r) && inBulk(r):
		return "-fix would: " + r.Fixes[0].Title
	case result.Fixable(r):
		return "-fix -fixes=all would: " + r.Fixes[0].Title
	case len(r.Fixes) > 0:
		return "no automatic fix, because it would change a file that is not yours, or that uses cgo"
	case r.Refusal != "":
		return fmt.Sprintf("%s (%s)", r.Advice, r.Refusal)
	}
	return cmp.Or(r.Advice, "change it") + " (no automatic fix for code of this form)"
}
