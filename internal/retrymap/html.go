package retrymap

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
)

//go:embed page
var pageFiles embed.FS

// A page is what the template shows.
type page struct {
	*Map
	Tiles    []tile
	Groups   [][]card // as [Map.Groups] has the paths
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
	At                                  Span
	// Zone names the service, mesh or queue that begins with it, if one does.
	Zone string
	// Excerpt counts from 1. It is 0 if there is no source to show.
	Excerpt int
	// Arriving is how often one run of the entry reaches the node.
	Arriving Figure
}

// HTML writes one page that needs nothing else.
func (m *Map) HTML(w io.Writer) error {
	t, err := template.New("map.html").Funcs(template.FuncMap{"strands": strands, "heat": heat, "pieces": pieces, "plural": plural}).ParseFS(pageFiles, "page/*")
	if err != nil {
		return err
	}
	p, sources, most := page{Map: m, Tiles: m.tiles()}, newSources(m.Dir), 1.0
	for _, path := range m.Paths {
		most = max(most, path.Requests.N)
	}
	for _, group := range m.Groups() {
		var cards []card
		for _, path := range group {
			c := card{path, heat(path.Requests), 100, nodes(path, sources)}
			if path.Requests.State != Unbounded {
				c.Share = int(math.Ceil(100 * path.Requests.N / most))
			}
			cards = append(cards, c)
		}
		p.Groups = append(p.Groups, cards)
	}
	p.Excerpts = sources.excerpts
	return t.Execute(w, p)
}

func nodes(p *Path, sources *sources) []node {
	var all []node
	arriving := known(1)
	add := func(n node, at Span) {
		n.Where, n.At, n.Excerpt, n.Arriving = at.short(), at, sources.number(at), arriving
		all = append(all, n)
	}
	add(node{Class: "entry", Title: p.Entry.Name, Detail: phrases(p.Entry.Kind, p.Entry.Route), Zone: p.Entry.Service}, p.Entry.At)
	for _, l := range p.Layers {
		n := node{Class: string(l.Kind), Factor: l.Factor(), Title: l.Title(), Detail: l.Detail()}
		switch {
		case l.Kind == Handler, l.Kind == Queue:
			n.Zone, n.Detail = cmp.Or(l.Entry.Service, string(l.Kind)), phrases(l.Entry.Kind, l.Entry.Route)
		case l.remote:
			n.Zone = string(Mesh)
		case l.Kind == model.Redelivery:
			n.Zone = string(Queue)
		}
		if !l.Multiplies() && l.Kind != Handler && l.Kind != Queue {
			n.Class = "idle"
		}
		if p.Advice != nil && l == p.Advice.Keep {
			n.Class += " kept"
		}
		if add(n, l.At); l.Multiplies() {
			arriving = arriving.times(l.Times)
		}
	}
	add(node{Class: "dependency", Title: p.Dependency.Name, Detail: p.Call(), Zone: p.Target}, p.Dependency.At)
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
