package retrymap

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"
)

//go:embed page
var pageFiles embed.FS

// A page is what the template shows.
type page struct {
	*Map
	Tiles    []tile
	Cards    []card
	Excerpts []excerpt
}

// A tile is a headline figure.
type tile struct{ Figure, Caption, Heat string }

// A card draws one path.
type card struct {
	*Path
	Heat  string
	Share int // of the worst known path, in percent
	Nodes []node
}

// A node is the entry, a layer or the dependency.
type node struct {
	Class, Factor, Title, Detail, Where string
	// Excerpt counts from 1. It is 0 if there is no source to show.
	Excerpt int
	// Arriving is how often one run of the entry reaches the node.
	Arriving Figure
}

// HTML writes one page that needs nothing else.
func (m *Map) HTML(w io.Writer) error {
	t, err := template.New("map.html").Funcs(template.FuncMap{"strands": strands, "heat": heat, "pieces": pieces}).ParseFS(pageFiles, "page/*")
	if err != nil {
		return err
	}
	p, sources, most := page{Map: m, Tiles: m.tiles()}, newSources(m.Dir), 1.0
	for _, path := range m.Paths {
		most = max(most, path.Requests.N)
	}
	for _, path := range m.Paths {
		c := card{path, heat(path.Requests), 100, nodes(path, sources)}
		if path.Requests.State != Unbounded {
			c.Share = int(math.Ceil(100 * path.Requests.N / most))
		}
		p.Cards = append(p.Cards, c)
	}
	p.Excerpts = sources.excerpts
	return t.Execute(w, p)
}

func nodes(p *Path, sources *sources) []node {
	var all []node
	arriving := known(1)
	add := func(class, factor, title, detail string, at Span) {
		all = append(all, node{class, factor, title, detail, at.line(), sources.number(at), arriving})
	}
	add("entry", "", p.Entry.Name, p.Entry.Detail(), p.Entry.At)
	for _, l := range p.Layers {
		if l.Multiplies() {
			add(string(l.Kind), l.Factor(), l.Title(), l.Detail(), l.At)
			arriving = arriving.times(l.Times)
		} else {
			add("idle", l.Factor(), l.Title(), l.Detail(), l.At)
		}
	}
	add("dependency", "", p.Dependency.Name, p.Call(), p.Dependency.At)
	return all
}

func (m *Map) tiles() []tile {
	count := func(caption, heat string, holds func(*Path) bool) tile {
		n := len(slices.DeleteFunc(slices.Clone(m.Paths), func(p *Path) bool { return !holds(p) }))
		if n == 0 {
			heat = ""
		}
		return tile{fmt.Sprint(n), caption, heat}
	}
	var tiles []tile
	if i := slices.IndexFunc(m.Paths, func(p *Path) bool { return p.Requests.State == Known }); i >= 0 {
		worst := m.Paths[i].Requests
		tiles = append(tiles, tile{"×" + worst.Symbol(), "worst known amplification", heat(worst)})
	}
	return append(tiles,
		count("never give up", "endless", func(p *Path) bool { return p.Requests.State == Unbounded }),
		count("retry within a retry", "severe", (*Path).Nested),
		count("have no breaker or limiter", "", func(p *Path) bool { return len(p.Guards) == 0 }))
}

// heat names the colour of a number of requests.
func heat(requests Figure) string {
	switch {
	case requests.State == Unbounded:
		return "endless"
	case requests.N >= 16:
		return "severe"
	case requests.N > 5:
		return "high"
	case requests.State == Unknown:
		return "unknown"
	}
	return "mild"
}

// pieces splits a name where a line may break.
func pieces(name string) []string { return strings.SplitAfter(name, ".") }

// strands returns an SVG path with a line for each request, as far as they fit.
func strands(requests Figure) string {
	const most = 16
	n := int(min(requests.N, most))
	if requests.State == Unbounded {
		n = most
	} else if requests.State == Unknown {
		n = max(n, 3)
	}
	var b strings.Builder
	for i := range n {
		y := 2 * (2*i + 1 - n)
		fmt.Fprintf(&b, "M0 %dC24 %[1]d 20 %d 48 %[2]d", y/2, y)
	}
	return b.String()
}
