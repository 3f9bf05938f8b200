// Package checks reads what is known of each check from its page in the
// manual, so that the page, the help text and the levels have one source.
//
// A page starts with "# ANALYZER" and a one-line summary. Each "## CATEGORY"
// has a line "Level: LEVEL", then the sections that [Check] names.
package checks

import (
	"fmt"
	"strings"

	"github.com/retryvet/retryvet/docs"
)

const manual = "https://github.com/retryvet/retryvet/blob/main/docs/"

// A Level says how grave the reports of a check are.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
)

// A Page documents one analyzer.
type Page struct {
	Summary string
	URL     string
	Checks  []Check
}

// A Check documents one category of an analyzer's reports. Its texts are Markdown.
type Check struct {
	Category string
	Level    Level
	URL      string

	Finds, Why, FixSafety string
	// Bad and Good are Go declarations.
	Bad, Good string
}

// Of returns the page of an analyzer, which is empty if there is none.
func Of(analyzer string) Page {
	name := "checks/" + analyzer + ".md"
	content, err := docs.Checks.ReadFile(name)
	if err != nil {
		return Page{}
	}
	// A checkout on Windows may have changed the line endings.
	parts := strings.Split(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n## ")
	_, summary := cutHeading(parts[0])
	page := Page{Summary: summary, URL: manual + name}
	for _, part := range parts[1:] {
		page.Checks = append(page.Checks, parseCheck(part, page.URL))
	}
	return page
}

func parseCheck(text, pageURL string) Check {
	parts := strings.Split(text, "\n### ")
	category, level := cutHeading(parts[0])
	sections := make(map[string]string)
	for _, part := range parts[1:] {
		heading, body := cutHeading(part)
		sections[heading] = strings.TrimSuffix(strings.TrimPrefix(body, "```go\n"), "```")
	}
	return Check{
		Category:  category,
		Level:     Level(strings.TrimPrefix(level, "Level: ")),
		URL:       pageURL + "#" + category,
		Finds:     sections["What it finds"],
		Why:       sections["Why it matters"],
		Bad:       sections["Bad"],
		Good:      sections["Good"],
		FixSafety: sections["Fix safety"],
	}
}

func cutHeading(text string) (heading, body string) {
	heading, body, _ = strings.Cut(text, "\n")
	return heading, strings.TrimSpace(body)
}

// Check returns the check of a category, which is empty if there is none.
func (p Page) Check(category string) Check {
	for _, c := range p.Checks {
		if c.Category == category {
			return c
		}
	}
	return Check{}
}

// Doc returns the text for an analyzer's Doc field.
func (p Page) Doc() string {
	var b strings.Builder
	b.WriteString(p.Summary)
	for _, c := range p.Checks {
		fmt.Fprintf(&b, "\n\n# %s (%s)\n\n%s\n\n%s\n\nFix: %s", c.Category, c.Level, c.Finds, c.Why, c.FixSafety)
	}
	return b.String()
}
