package retrymap

import (
	"cmp"
	"fmt"
	"slices"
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
	case model.TimeLimit, Handler:
		return l.Name
	case Mesh:
		return "retry by " + l.Name
	case Queue:
		return "queue " + l.Name + ", read by " + l.Entry.Name
	case model.Sequence:
		return "calls in a row in " + l.Name
	case model.Service:
		return "each round of a loop in " + l.Name
	}
	return fmt.Sprint(l.Kind, " in ", l.Name)
}

// phrase names the layer in a sentence.
func (l Layer) phrase() string {
	if l.Library != "" && l.Kind == model.Retry {
		return "the retry of " + l.Library + " in " + l.Name
	}
	return "the " + l.Title()
}

// Detail gives the layer's other figures.
func (l Layer) Detail() string {
	switch l.Kind {
	case model.TimeLimit:
		return phrases(l.Budget.Time(), l.Source.Text)
	case Handler, Queue:
		return l.Entry.Detail()
	}
	parts := []string{l.Library}
	if l.Kind != Mesh || l.Source != meshFile { // its position says so
		parts = append(parts, l.Source.Text)
	}
	if l.Parallel {
		parts = append(parts, "all at once")
	}
	if l.Times.State == Known && l.Waits != known(0) {
		parts = append(parts, "waits "+l.Waits.Time())
	}
	if l.PerTry.State != Unbounded {
		parts = append(parts, "each try "+l.PerTry.Time())
	}
	if l.Budget.State != Unbounded {
		parts = append(parts, "budget "+l.Budget.Time())
	}
	if l.Idle && l.Factor() != "" {
		parts = append(parts, "not counted")
	}
	return phrases(parts...)
}

// Detail says what starts the entry point, and where.
func (e Entry) Detail() string {
	if kind := model.EntryKind(e.Kind); e.Service == "" || !kind.Serves() && kind != model.Consumer {
		return phrases(e.Kind, e.Route)
	}
	return phrases(e.Kind+" of "+e.Service, e.Route)
}

// phrases joins those that are not empty.
func phrases(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// Load says how many requests the path sends.
func (p *Path) Load() string { return load(p.Requests) }

func load(n Figure) string {
	switch {
	case n.State == Unknown && n.N > 1:
		return "an unknown multiple of " + known(n.N).Count() + " requests"
	case n.State == Unbounded && n.N > 1:
		return "unbounded requests (" + known(n.N).Count() + " in each round)"
	case n == known(1):
		return "1 request"
	default:
		return n.Count() + " requests"
	}
}

// Duration says how long the path takes.
func (p *Path) Duration() string { return duration(p.Seconds) }

func duration(f Figure) string {
	if f.State != Known {
		return f.Time() + " time"
	}
	return f.Time()
}

// Destination names the host or the queue, or else the call.
func (p *Path) Destination() string { return cmp.Or(p.Target, p.Dependency.Name) }

func (a *Advice) String() string {
	return fmt.Sprintf("Keep only %s, because %s: %s, %s.", a.subject, a.Why, a.Result.Load(), a.Result.Duration())
}

func (o Overrun) String() string {
	limit := o.Limit.phrase()
	if o.Limit.Kind == Mesh {
		limit = o.Limit.Name
	}
	return fmt.Sprintf("%s may need %s, but %s allows %s.", "T"+o.Retry.phrase()[1:], duration(o.Needs), limit, o.Allowed.Time())
}

// A Remark is a sentence about a path.
type Remark struct{ Kind, Text string }

// Remarks returns the path's advice, its overruns, what would settle its unknowns, and what accepts it.
func (p *Path) Remarks() (all []Remark) {
	if p.Advice != nil {
		all = append(all, Remark{"advice", p.Advice.String()})
	}
	for _, o := range p.Overruns {
		all = append(all, Remark{"overrun", o.String()})
	}
	for _, text := range p.Unknowns() {
		all = append(all, Remark{"unknown", text + "."})
	}
	if p.Accepted != "" {
		all = append(all, Remark{"accepted", "by " + p.Accepted + "."})
	}
	return all
}

// Strays returns the calls that could not be joined, if there was anything to join them to.
func (m *Map) Strays() []Unjoined {
	if len(m.Services) < 2 && !m.Meshed {
		return nil
	}
	return m.Unjoined
}

// Name says where the call goes.
func (u Unjoined) Name() string { return cmp.Or(u.Target, u.Call.Name) }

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
	if p.Target != "" {
		kind += " to " + p.Target
	}
	if p.Dependency.Kind == protocols[catalog.Opaque] {
		kind += ", taken as one request"
	}
	if p.Timeout.State == Unbounded {
		return phrases(kind, "no client timeout", p.TimeoutSource.Text)
	}
	return phrases(kind, "timeout "+p.Timeout.Time(), p.TimeoutSource.Text)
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
		entries[p.Entry.Stop] = true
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
