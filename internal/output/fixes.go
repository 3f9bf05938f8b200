package output

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fatih/color"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/fix"
)

// Diff prints the changes as a unified diff, for "git apply" or "patch -p1".
func (p *Printer) Diff(changes []*fix.Change) error {
	for _, c := range changes {
		name := c.File
		if rel, err := filepath.Rel(p.Dir, name); err == nil {
			name = rel
		}
		text, err := c.Unified(printable(filepath.ToSlash(name)))
		if err != nil {
			return err
		}
		if p.Terminal {
			text = p.forTerminal(text)
		}
		if _, err := fmt.Fprint(p.Out, text); err != nil {
			return err
		}
	}
	return nil
}

var diffColours = map[byte]color.Attribute{'+': color.FgGreen, '-': color.FgRed, '@': color.FgCyan}

func (p *Printer) forTerminal(unified string) string {
	var b strings.Builder
	for line := range strings.Lines(unified) {
		text := printable(strings.TrimRight(line, "\r\n"))
		if attribute, ok := diffColours[line[0]]; ok {
			text = p.paint(attribute, text)
		}
		b.WriteString(text + "\n")
	}
	return b.String()
}

// Refusals names the fixes that were withheld, and the files and packages that were left untouched.
func (p *Printer) Refusals(refusals []fix.Refusal) {
	for _, r := range refusals {
		if r.At.Line > 0 {
			p.Errorf("withheld the fix for %s: %s", p.position(r.At), p.shortenAll(r.Reason))
		} else {
			p.Errorf("left %s untouched: %s", p.position(r.At), p.shortenAll(r.Reason))
		}
	}
}

// Summary says what was fixed, or would be, which of it needs review, and how many reports remain.
func (p *Printer) Summary(changes []*fix.Change, remaining int, written bool) {
	var review []string
	fixed, files := 0, 0
	for _, c := range changes {
		if c.Helpers {
			fmt.Fprintf(p.Err, "The fixes call helpers in %s.\n", printable(p.shorten(c.File)))
		} else {
			files++
		}
		fixed += len(c.Fixed)
		listed := make(map[string]bool) // several reports can share one fix
		for _, r := range c.Fixed {
			if applied := r.Fixes[0]; checks.NeedsReview(applied.Title) && !listed[fmt.Sprint(applied)] {
				listed[fmt.Sprint(applied)] = true
				review = append(review, fmt.Sprintf("  %s: %s\n", p.position(r.Posn), printable(applied.Title)))
			}
		}
	}
	if len(review) > 0 {
		fmt.Fprintf(p.Err, "Review these fixes:\n%s", strings.Join(review, ""))
	}
	verb, left := "Fixed", count(remaining, "report remains", "reports remain")
	if !written {
		verb, left = "Would fix", count(remaining, "report", "reports")+" would remain"
	}
	fmt.Fprintf(p.Err, "%s %s in %s; %s.\n", verb, count(fixed, "report", "reports"), count(files, "file", "files"), left)
}

// HeldBack says how many fixes were not applied because they need review.
func (p *Printer) HeldBack(n int) {
	if n > 0 {
		fmt.Fprintf(p.Err, "%s review: see them with -diff -fixes=all, and apply them with -fix -fixes=all.\n", count(n, "fix needs", "fixes need"))
	}
}
