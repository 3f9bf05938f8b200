package retrymap

import (
	"fmt"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
)

// What the formats for people say alike.

// Factor returns "×3", "×?" or "×∞", or "" if the layer is not one that multiplies.
func (l Layer) Factor() string {
	if !l.Retries() && !l.FansOut() {
		return ""
	}
	return "×" + l.Times.Symbol()
}

// Symbol spells a count briefly.
func (f Figure) Symbol() string {
	switch {
	case f.State == Unbounded:
		return "∞"
	case f.State == Unknown && f.N > 1:
		return known(f.N).Count() + "×?"
	case f.State == Unknown:
		return "?"
	}
	return f.Count()
}

// Title says what the layer is.
func (l Layer) Title() string {
	switch l.Kind {
	case Outside:
		return l.Name + ", outside the code"
	case model.TimeLimit:
		return l.Name
	case model.Sequence:
		return "calls in a row in " + l.Name
	case model.Service:
		return "each round of a loop in " + l.Name
	}
	return fmt.Sprint(l.Kind, " in ", l.Name)
}

// Detail gives the layer's other figures.
func (l Layer) Detail() string {
	if l.Kind == model.TimeLimit {
		return l.Budget.Time()
	}
	var parts []string
	if l.Library != "" {
		parts = append(parts, l.Library)
	}
	if l.Parallel {
		parts = append(parts, "all at once")
	}
	if l.Times.State == Known && l.Waits != known(0) {
		parts = append(parts, "waits "+l.Waits.Time())
	}
	if l.Budget.State != Unbounded {
		parts = append(parts, "budget "+l.Budget.Time())
	}
	if l.Idle && l.Factor() != "" {
		parts = append(parts, "not counted")
	}
	return strings.Join(parts, ", ")
}

// Load says how many requests the path sends.
func (p *Path) Load() string {
	switch n := p.Requests; {
	case n.State == Unknown && n.N > 1:
		return "an unknown multiple of " + known(n.N).Count() + " requests"
	case n == known(1):
		return "1 request"
	default:
		return n.Count() + " requests"
	}
}

// Duration says how long the path takes.
func (p *Path) Duration() string {
	if p.Seconds.State != Known {
		return p.Seconds.Time() + " time"
	}
	return p.Seconds.Time()
}

// Headline gives the figures of the path, and its guards if it has any.
func (p *Path) Headline() string {
	if len(p.Guards) == 0 {
		return p.Load() + ", " + p.Duration()
	}
	return p.Load() + ", " + p.Duration() + ", " + p.Protection()
}

// Call describes the call that leaves the process.
func (p *Path) Call() string {
	kind := p.Dependency.Kind
	if kind == protocols[catalog.Remote] || kind == protocols[catalog.Opaque] {
		kind += ", taken as one request"
	}
	if p.Timeout.State == Unbounded {
		return kind + ", no client timeout"
	}
	return kind + ", timeout " + p.Timeout.Time()
}

// Protection names the guards on the path.
func (p *Path) Protection() string {
	var parts []string
	for _, g := range p.Guards {
		parts = append(parts, fmt.Sprintf("%s (%s)", g.Kind, g.Name))
	}
	if parts == nil {
		return "no breaker or limiter"
	}
	return strings.Join(parts, ", ")
}

// Summary counts the paths.
func (m *Map) Summary() string {
	if len(m.Paths) == 0 {
		return "No path goes through a retry."
	}
	entries, states := make(map[Stop]bool), make(map[State]int)
	for _, p := range m.Paths {
		entries[p.Entry] = true
		states[p.Requests.State]++
	}
	text := plural(len(m.Paths), "path") + " from " + plural(len(entries), "entry point")
	for _, state := range []State{Unbounded, Unknown} {
		if states[state] > 0 {
			text += fmt.Sprint(", ", states[state], " ", state)
		}
	}
	return text + "."
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
