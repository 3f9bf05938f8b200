// Package checks reads what is known of each check from its page in the
// manual, so that the page, the help text and the levels have one source.
//
// A page starts with "# ANALYZER" and a one-line summary. Each "## CATEGORY"
// has its own summary, a line "Level: LEVEL" or "Level: LEVEL, off by default",
// then what it finds, "**Why:**", an example as a diff, and "**Fix:**".
package checks

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/retryvet/retryvet/docs"
	"github.com/retryvet/retryvet/internal/spelling"
)

// Home is the address of the project.
const Home = "https://github.com/retryvet/retryvet"

// A Page documents one analyzer.
type Page struct {
	Name    string
	Summary string
	URL     string
	Checks  []Check
}

// A Check documents one category of an analyzer's reports. Its texts are Markdown.
type Check struct {
	// Name is "analyzer/category".
	Name         string
	Level        Level
	OffByDefault bool
	Summary      string
	URL          string

	Finds, Why, FixSafety string
	// Example is a diff that takes the fault out of some Go declarations. It is empty if no short code shows it.
	Example string
	// Markdown holds all the sections.
	Markdown string
}

// Pages returns the page of every analyzer, sorted by name.
var Pages = sync.OnceValue(func() (pages []Page) {
	files, _ := docs.Checks.ReadDir("checks") // they are embedded
	for _, file := range files {
		content, _ := docs.Checks.ReadFile("checks/" + file.Name())
		pages = append(pages, parsePage(string(content)))
	}
	return pages
})

// All returns every check, in the order of the manual.
var All = sync.OnceValue(func() (all []Check) {
	for _, page := range Pages() {
		all = append(all, page.Checks...)
	}
	return all
})

// Of returns the page of an analyzer, which is empty if there is none.
func Of(analyzer string) Page {
	if i := slices.IndexFunc(Pages(), func(p Page) bool { return p.Name == analyzer }); i >= 0 {
		return Pages()[i]
	}
	return Page{}
}

// Named returns the check called "analyzer/category", which is empty if there is none.
func Named(name string) Check {
	if i := slices.IndexFunc(All(), func(c Check) bool { return c.Name == name }); i >= 0 {
		return All()[i]
	}
	return Check{}
}

// Known returns an error, with a suggestion, unless name is that of an analyzer or a check.
func Known(name string) error {
	var names []string
	for _, page := range Pages() {
		names = append(names, page.Name)
		for _, c := range page.Checks {
			names = append(names, c.Name)
		}
	}
	return spelling.Check("check", name, names...)
}

// Covers reports whether name stands for check: it is the check, or its analyzer.
func Covers(name, check string) bool { return name == check || name == Analyzer(check) }

// Analyzer returns the analyzer that a name is, or belongs to.
func Analyzer(name string) string {
	analyzer, _, _ := strings.Cut(name, "/")
	return analyzer
}

func parsePage(text string) Page {
	// A checkout on Windows may have changed the line endings.
	parts := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n## ")
	name, summary := cutHeading(strings.TrimPrefix(parts[0], "# "))
	page := Page{Name: name, Summary: summary, URL: Home + "/blob/main/docs/checks/" + name + ".md"}
	for _, part := range parts[1:] {
		page.Checks = append(page.Checks, parseCheck(part, page))
	}
	return page
}

func parseCheck(text string, page Page) Check {
	category, text := cutHeading(text)
	summary, text, _ := strings.Cut(text, "\n\nLevel: ")
	level, body := cutHeading(text)
	level, off := strings.CutSuffix(level, ", off by default")
	finds, text, _ := strings.Cut(body, "\n\n**Why:** ")
	text, fix, _ := strings.Cut(text, "\n\n**Fix:** ")
	why, example, _ := strings.Cut(text, "\n\n```diff\n")
	return Check{
		Name:         page.Name + "/" + category,
		OffByDefault: off,
		Level:        Level(level),
		Summary:      summary,
		URL:          page.URL + "#" + category,
		Markdown:     body,
		Finds:        finds,
		Why:          why,
		Example:      strings.TrimSuffix(example, "```"),
		FixSafety:    fix,
	}
}

func cutHeading(text string) (heading, body string) {
	heading, body, _ = strings.Cut(text, "\n")
	return heading, strings.TrimSpace(body)
}

// Status returns the level, and says so if the check is off by default.
func (c Check) Status() string {
	if c.OffByDefault {
		return string(c.Level) + ", off by default"
	}
	return string(c.Level)
}

// Doc returns the text for an analyzer's Doc field.
func (p Page) Doc() string {
	var b strings.Builder
	b.WriteString(p.Summary)
	for _, c := range p.Checks {
		fmt.Fprintf(&b, "\n\n# %s (%s)\n\n%s\n\n%s\n\nFix: %s", c.Name, c.Status(), c.Finds, c.Why, c.FixSafety)
	}
	return b.String()
}
