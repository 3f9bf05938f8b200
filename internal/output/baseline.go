package output

import (
	"fmt"

	"github.com/retryvet/retryvet/internal/baseline"
)

// Verdict remarks on the entries of a baseline that need attention.
func (p *Printer) Verdict(file string, v baseline.Verdict) {
	p.entries(fmt.Sprintf("These entries of %s fit more reports than they accept; the new fault may be any of those:", printable(p.shorten(file))), v.Crowded)
	p.entries(fmt.Sprintf("These entries of %s are stale; -write-baseline drops them:", printable(p.shorten(file))), v.Stale)
}

func (p *Printer) entries(heading string, entries []baseline.Entry) {
	if len(entries) > 0 {
		fmt.Fprintln(p.Err, heading)
	}
	for _, e := range entries {
		fmt.Fprintf(p.Err, "  %s\n", printable(e.String()))
	}
}

// Recorded says that a baseline was written.
func (p *Printer) Recorded(file string, b baseline.Baseline) {
	fmt.Fprintf(p.Err, "Recorded %s in %s.\n", count(len(b), "report", "reports"), printable(file))
}
