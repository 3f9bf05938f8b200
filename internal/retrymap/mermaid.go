package retrymap

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/retryvet/retryvet/internal/model"
)

// mostDrawn keeps a diagram readable, and within what a comment may hold.
const mostDrawn = 15

var layerShapes = map[model.StageKind]string{Mesh: "{{%s}}", Handler: "([%s])", Queue: "[[%s]]", model.Redelivery: "[[%s]]"}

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
	drawn := m.Paths
	if len(drawn) > mostDrawn { // one path then stands for all that share its retries
		drawn = nil
		for _, group := range m.Groups() {
			drawn = append(drawn, group[0])
		}
		drawn = drawn[:min(len(drawn), mostDrawn)]
	}
	for i, p := range drawn {
		n := node(0, "([%s])", p.Entry.Name, p.Entry.Detail(), p.Entry.At.line())
		for _, l := range p.Layers {
			n = node(n, cmp.Or(layerShapes[l.Kind], "[%s]"), strings.TrimSpace(l.Factor()+" "+l.Title()), l.Detail(), l.At.line())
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
	if len(drawn) < len(m.Paths) {
		node(0, "[%s]", fmt.Sprintf("These are the worst %d that differ in their retries, of %s", len(drawn), m.Summary()))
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
