package output

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/retryvet/retryvet/internal/checks"
)

// Checks lists every check, as the settings have it.
func (p *Printer) Checks() error {
	table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	for _, c := range checks.All() {
		state := "on"
		if !p.Settings.Enabled(c.Name) {
			state = "off"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", c.Name, p.Settings.Level(c.Name), state, c.Summary)
	}
	fmt.Fprintln(table, "\n\"retryvet explain CHECK\" says more, with examples.")
	return table.Flush()
}

// Explain prints the manual's text for a check, or for each check of an analyzer.
func (p *Printer) Explain(name string) error {
	var texts []string
	for _, c := range checks.All() {
		if checks.Covers(name, c.Name) {
			texts = append(texts, fmt.Sprintf("%s (%s)\n\n%s\n%s\n", c.Name, c.Status(), explanation(c), c.URL))
		}
	}
	_, err := fmt.Fprint(p.Out, strings.Join(texts, "\n"))
	return err
}

func explanation(c checks.Check) string {
	var b strings.Builder
	for i, section := range [][2]string{
		{"What it finds", c.Finds}, {"Why it matters", c.Why}, {"Example", c.Example}, {"What the fix changes", c.FixSafety},
	} {
		if section[1] == "" {
			continue
		}
		if i > 0 {
			b.WriteString("\n")
		}
		b.WriteString(section[0] + "\n")
		for line := range strings.Lines(section[1]) {
			b.WriteString(strings.TrimRight("    "+strings.ReplaceAll(line, "\t", "    "), " \n") + "\n")
		}
	}
	return b.String()
}
