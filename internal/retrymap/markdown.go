package retrymap

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// A Verdict is what the gates say of a map.
type Verdict struct {
	// Compared reports that there is a stored map.
	Compared bool
	Changes  []Change
	Breaches []Breach
	// Unanalysed counts the packages whose paths are missing.
	Unanalysed int
}

// Fails reports whether either gate does.
func (v Verdict) Fails() bool {
	return len(v.Breaches) > 0 || slices.ContainsFunc(v.Changes, func(c Change) bool { return c.Worse })
}

// The summary must fit in a comment, of which GitHub takes 65,536 characters.
const (
	mostListed  = 20
	longestName = 120
)

// Markdown writes a summary for a pull request. Its first line lets a bot find its earlier comment.
func (m *Map) Markdown(w io.Writer, v Verdict) error {
	var worse, other, breaches, worst []string
	for _, c := range v.Changes {
		item := fmt.Sprintf("%s to %s: **%s**", code(c.Entry), code(c.Dependency), c.Figures())
		if c.Worse {
			worse = append(worse, item)
		} else {
			other = append(other, item)
		}
	}
	for _, b := range v.Breaches {
		breaches = append(breaches, code(b.Entry.Name)+" "+markdownText(b.Text))
	}
	for _, group := range m.Groups() {
		p := group[0]
		item := fmt.Sprintf("%s to %s: **%s**, %s", code(p.Entry.Name), code(p.Destination()), p.Load(), p.Duration())
		if p.Advice != nil {
			item += ". " + markdownText(p.Advice.String())
		}
		worst = append(worst, item)
	}

	var b strings.Builder
	fmt.Fprintf(&b, "<!-- retryvet map -->\n### Retry map: %s\n", v.headline())
	list := func(title string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&b, "\n%s\n\n", title)
		}
		for _, item := range items[:min(len(items), mostListed)] {
			fmt.Fprintf(&b, "- %s\n", item)
		}
		if len(items) > mostListed {
			fmt.Fprintf(&b, "- and %d more\n", len(items)-mostListed)
		}
	}
	list("Worse than the stored map. If that is meant, store it again with `-write-map`:", worse)
	list("Not within `max-requests`:", breaches)
	list("Other changes:", other)
	if len(worst) > 0 {
		list("<details><summary>"+m.Summary()+"</summary>", worst)
		b.WriteString("\n</details>\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (v Verdict) headline() string {
	switch {
	case v.Unanalysed > 0:
		return plural(v.Unanalysed, "package") + " could not be analysed"
	case v.Fails():
		return "the gate fails"
	case v.Compared:
		return "no entry point is worse"
	}
	return "what each entry point sends in an outage"
}

// code returns a code span, in which nothing is markup or a mention.
func code(text string) string {
	return fmt.Sprintf("`%.*s`", longestName, strings.Join(strings.Fields(strings.ReplaceAll(text, "`", "'")), " "))
}

// markdownText puts in a code span each word that Markdown or a forge might obey.
func markdownText(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if bare := strings.TrimRight(word, ".,:;"); strings.ContainsAny(bare, "\\`*_[]<>&#@!|~$:.") {
			words[i] = code(bare) + word[len(bare):]
		}
	}
	return strings.Join(words, " ")
}
