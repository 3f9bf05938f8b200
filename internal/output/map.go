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
		row(path.Entry.Name, path.Entry.Kind, path.Entry.At)
		for _, l := range path.Layers {
			row(l.Factor()+" "+l.Title(), l.Detail(), l.At)
		}
		row(path.Dependency.Name, path.Call(), path.Dependency.At)
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, m.Summary())
	return w.Flush()
}
