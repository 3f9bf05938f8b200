package output

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/retryvet/retryvet/internal/retrymap"
)

// Map prints each path as a tree.
func (p *Printer) Map(m *retrymap.Map) error {
	w := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	for _, path := range m.Paths {
		fmt.Fprintf(w, "%s, %s, %s\n", path.Load(), path.Duration(), printable(path.Protection()))
		indent := "  "
		row := func(text, detail string, at retrymap.Span) {
			if detail != "" {
				text += " (" + detail + ")"
			}
			fmt.Fprintf(w, "%s%s\t%s\n", indent, printable(strings.TrimSpace(text)), printable(cmp.Or(at.String(), "-")))
			indent = strings.Replace(indent, "└─ ", "   ", 1) + "└─ "
		}
		row(path.Entry.Name, path.Entry.Detail(), path.Entry.At)
		for _, l := range path.Layers {
			row(l.Factor()+" "+l.Title(), l.Detail(), l.At)
		}
		row(path.Dependency.Name, path.Call(), path.Dependency.At)
		for _, r := range path.Remarks() {
			fmt.Fprintf(w, "  %s: %s\n", r.Kind, printable(r.Text))
		}
		fmt.Fprintln(w)
	}
	if strays := m.Strays(); len(strays) > 0 {
		fmt.Fprintln(w, "Not followed into another service:")
		for _, u := range strays {
			fmt.Fprintf(w, "  %s: %s\t%s\n", printable(u.Name()), printable(u.Reason), printable(u.Call.At.String()))
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, m.Summary())
	return w.Flush()
}

// MapVerdict says what fails the gates of the map.
func (p *Printer) MapVerdict(v retrymap.Verdict) {
	for _, b := range v.Breaches {
		p.Errorf("%s", printable(fmt.Sprintf("%v: %s %s", b.Entry.At, b.Entry.Name, b.Text)))
	}
	for _, c := range v.Changes {
		if c.Worse {
			p.Errorf("worse than the stored map: %s: %s", printable(c.Name()), c.Figures())
		}
	}
	if len(v.Changes) > 0 {
		p.Errorf("the map differs from the stored one; to accept it as it is, run again with -write-map")
	}
}
