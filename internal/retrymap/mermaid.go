package retrymap

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// mostDrawn keeps a diagram readable, and within what a comment may hold.
const mostDrawn = 15

// Mermaid writes the worst paths as Markdown with a flowchart. Paths share the nodes that they begin with.
func (m *Map) Mermaid(w io.Writer) error {
	var b strings.Builder
	b.WriteString("```mermaid\nflowchart LR\n")
	nodes := make(map[string]int)
	node := func(parent int, shape string, lines ...string) int {
		var label []string
		for _, line := range lines {
			if line != "" {
				label = append(label, mermaidText(line))
			}
		}
		text := fmt.Sprintf(shape, `"`+strings.Join(label, "<br>")+`"`)
		key := fmt.Sprint(parent, text)
		if nodes[key] == 0 {
			nodes[key] = len(nodes) + 1
			if b.WriteString("    "); parent > 0 {
				fmt.Fprintf(&b, "n%d --> ", parent)
			}
			fmt.Fprintf(&b, "n%d%s\n", nodes[key], text)
		}
		return nodes[key]
	}
	for i, p := range m.Paths[:min(len(m.Paths), mostDrawn)] {
		n := node(0, "([%s])", p.Entry.Name, p.Entry.Detail(), p.Entry.At.line())
		for _, l := range p.Layers {
			n = node(n, "[%s]", strings.TrimSpace(l.Factor()+" "+l.Title()), l.Detail(), l.At.line())
		}
		shape := "[(%s)]"
		if p.Requests.State == Unbounded || i == 0 {
			shape += ":::worst"
		}
		node(n, shape, p.Load()+", "+p.Duration(), p.Dependency.Name, p.Target, p.Dependency.At.line(), p.Protection())
	}
	if len(m.Paths) == 0 {
		node(0, "[%s]", m.Summary())
	}
	b.WriteString("    classDef worst stroke:#c62828,stroke-width:3px\n")
	if len(m.Paths) > mostDrawn {
		node(0, "[%s]", fmt.Sprintf("These are the worst %d of %s", mostDrawn, m.Summary()))
	}
	_, err := io.WriteString(w, b.String()+"```\n")
	return err
}

// mermaidText writes as a code whatever Mermaid, Markdown or HTML might obey.
func mermaidText(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,:/-()×∞?", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
