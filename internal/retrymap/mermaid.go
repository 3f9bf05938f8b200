package retrymap

import (
	"cmp"
	"fmt"
	"io"
	"slices"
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
	// A comment is narrow, so the longer side goes down.
	direction := "LR"
	if slices.ContainsFunc(drawn, func(p *Path) bool { return len(drawnLayers(p))+2 > len(drawn) }) {
		direction = "TB"
	}
	b.WriteString("```mermaid\nflowchart " + direction + "\n")
	for i, p := range drawn {
		n := node(0, "([%s])", p.Entry.Name, p.Entry.Detail(), p.Entry.At.short())
		for _, l := range drawnLayers(p) {
			n = node(n, cmp.Or(layerShapes[l.Kind], "[%s]"), strings.TrimSpace(l.Factor()+" "+l.Title()), l.mermaidDetail(), l.At.short())
		}
		shape, guards := "[(%s)]", ""
		if len(p.Guards) > 0 {
			guards = p.Protection()
		}
		if p.Requests.State == Unbounded || i == 0 {
			shape += ":::worst"
		}
		node(n, shape, p.Load()+", "+p.Duration(), p.Destination(), p.Dependency.At.short(), guards)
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

// drawnLayers returns those that multiply, or lead into another service.
func drawnLayers(p *Path) []Layer {
	return slices.DeleteFunc(slices.Clone(p.Layers), func(l Layer) bool { return !l.Multiplies() && l.Kind != Handler && l.Kind != Queue })
}

func (l Layer) mermaidDetail() string {
	if l.Multiplies() {
		return l.Library
	}
	return l.Detail()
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
