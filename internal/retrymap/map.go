// Package retrymap lists the paths from entry points to dependencies through
// retries, with the requests and the time that each takes while the dependency fails.
//
// An analyzer writes a [Sheet] for each package from the model, and an [Atlas] joins them.
package retrymap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/folder"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Map is the paths of some packages, worst first.
type Map struct {
	Paths []*Path
	// Skipped holds the functions that were too large to follow.
	Skipped []Span
	// Dir is the folder that relative file names start from.
	Dir string
}

// A Path leads from an entry point to a dependency through at least one retry.
type Path struct {
	Entry, Dependency Stop
	Via               []string // the functions on the way
	Layers            []Layer  // outermost first
	Guards            []Stop

	// Timeout is the client's limit on one request.
	Timeout           Figure
	Requests, Seconds Figure
}

// A Stop is a named piece of code on a path.
type Stop struct {
	Name, Kind string
	At         Span
}

// Outside is the kind of a retry that the settings tell of.
const Outside model.StageKind = "outside"

// A Layer is a retry, a fan-out, a service loop or a deadline.
type Layer struct {
	Kind model.StageKind
	Name string
	// Library names the one that retries, if the code only configures or calls it.
	Library string
	At      Span
	// Times is the attempts of a retry, or the items of a fan-out.
	Times Figure
	// Waits is the sum of its waits, and Budget the time after which it stops.
	Waits, Budget Figure
	// Idle reports that it does not multiply the requests of this path.
	Idle bool
	// Parallel reports that all its items run at once.
	Parallel bool

	longest Figure // of its waits
	deaf    bool
	hidden  bool // its attempts lie within the client's timeout
}

// Retries reports whether the layer is a retry, in the code or outside.
func (l Layer) Retries() bool { return l.Kind == model.Retry || l.Kind == Outside }

// FansOut reports whether the layer makes several calls that are not attempts of one.
func (l Layer) FansOut() bool { return l.Kind == model.FanOut || l.Kind == model.Sequence }

// Multiplies reports whether the layer is a factor of its path's requests.
func (l Layer) Multiplies() bool { return !l.Idle && (l.Retries() || l.FansOut()) }

// Exceeds reports whether the path is unbounded, or is known to send more than so many requests.
func (p *Path) Exceeds(most int) bool {
	return p.Requests.State == Unbounded || p.Requests.N > float64(most)
}

// Nested reports whether two or more retries multiply each other.
func (p *Path) Nested() bool {
	return len(slices.DeleteFunc(p.factors(), Layer.FansOut)) > 1
}

// Map returns the map, with file names relative to dir where they lie below it.
func (a *Atlas) Map(s settings.Settings, dir string) *Map {
	m := &Map{Dir: dir}
	shorten := func(span Span) Span {
		span.File, _ = folder.Below(dir, span.File)
		return span
	}
	for _, entry := range a.entries() {
		for _, r := range a.from(entry) {
			if !s.Excludes(a.locate(r.Entry).File) {
				m.Paths = append(m.Paths, newPath(r, s, func(p place) Span { return shorten(a.locate(p)) }))
			}
		}
	}
	slices.SortStableFunc(m.Paths, worstFirst)
	seen := make(map[string]bool)
	m.Paths = slices.DeleteFunc(m.Paths, func(p *Path) bool {
		outline := p.outline()
		milder := seen[outline]
		seen[outline] = true
		return milder
	})
	for _, span := range a.skipped {
		m.Skipped = append(m.Skipped, shorten(span))
	}
	return m
}

func worstFirst(p, q *Path) int {
	return cmp.Or(q.Requests.compare(p.Requests), len(q.factors())-len(p.factors()), q.Seconds.compare(p.Seconds), len(p.Guards)-len(q.Guards),
		cmp.Compare(p.Entry.At.File, q.Entry.At.File), p.Entry.At.Line-q.Entry.At.Line)
}

// factors returns the layers that multiply the requests.
func (p *Path) factors() []Layer {
	return slices.DeleteFunc(slices.Clone(p.Layers), func(l Layer) bool { return !l.Multiplies() })
}

// outline is the same for paths that differ only in their timeouts, guards and plain calls.
func (p *Path) outline() string {
	outline := fmt.Sprint(p.Entry, p.Dependency)
	for _, l := range p.Layers {
		if l.Kind != model.TimeLimit {
			outline += fmt.Sprint(l.Kind, l.At, l.Times)
		}
	}
	return outline
}

var protocols = map[catalog.Protocol]string{
	catalog.Opaque: "opaque", catalog.HTTP: "http", catalog.GRPC: "grpc", catalog.SQL: "sql", catalog.Connect: "connect", catalog.Remote: "remote",
}

func newPath(r route, s settings.Settings, locate func(place) Span) *Path {
	p := &Path{
		Entry: Stop{r.Name, string(r.Kind), locate(r.Entry)}, Via: r.Via, Timeout: r.timeout(),
		Dependency: Stop{strings.TrimSpace(r.Method + " " + r.Callee), protocols[r.Protocol], locate(r.Call)},
	}
	if r.Kind.Serves() {
		p.Layers = outside(s.InboundRetries, false)
	}
	for _, stage := range r.Stages {
		if stage.Kind == model.Service { // the figures are those of one round
			for i := range p.Layers {
				p.Layers[i].Idle = true
			}
		}
		if stage.Bound.Limit == model.CancelOnly && slices.ContainsFunc(p.Layers, func(l Layer) bool { return l.Kind == model.TimeLimit }) {
			stage.Bound.Limit = model.UnknownLimit // that deadline may be what ends it
		}
		p.Layers = append(p.Layers, newLayer(stage, locate(stage.At)))
	}
	if r.Protocol == catalog.HTTP || r.Protocol == catalog.GRPC {
		p.Layers = append(p.Layers, outside(s.OutboundRetries, true)...)
	}
	for _, g := range r.Guards {
		p.Guards = append(p.Guards, Stop{g.Name, strings.TrimPrefix(string(g.Kind), "."), locate(g.At)})
	}
	p.Requests, p.Seconds = requests(p.Layers), seconds(p.Layers, p.Timeout)
	return p
}

func (r route) timeout() Figure {
	if r.Timeout >= 0 {
		return length(r.Timeout)
	}
	switch r.Context {
	case model.NoContext, model.Background, model.Handler, model.Deadline: // a deadline is a layer
		return Figure{State: Unbounded}
	}
	return Figure{State: Unknown}
}

func outside(retries map[string]int, hidden bool) (layers []Layer) {
	for _, name := range slices.Sorted(maps.Keys(retries)) {
		if retries[name] > 0 {
			layers = append(layers, Layer{Kind: Outside, Name: name, Times: known(float64(retries[name] + 1)), Budget: Figure{State: Unbounded}, hidden: hidden})
		}
	}
	return layers
}

func newLayer(s stage, at Span) Layer {
	l := Layer{
		Kind: s.Kind, Name: s.Name, Library: s.Library, At: at, Idle: s.Idle, Parallel: s.Parallel, deaf: s.Waits.Deaf,
		Times: known(float64(s.Bound.Attempts)), Budget: Figure{State: Unbounded},
		Waits: known(s.Waits.Total.Seconds()), longest: known(s.Waits.Longest.Seconds()),
	}
	if s.Bound.Budget || s.Kind == model.TimeLimit {
		l.Budget = length(s.Bound.Total)
	}
	if s.Waits.Unknown {
		l.Waits.State, l.longest.State = Unknown, Unknown
	}
	switch {
	case s.Kind == model.TimeLimit, s.Kind == model.Service:
		l.Times = known(1)
	case s.Bound.Attempts > 0:
	case s.Bound.Limit <= model.CancelOnly:
		l.Times, l.Waits = Figure{Unbounded, 1}, Figure{State: Unbounded}
	default:
		l.Times, l.Waits = Figure{Unknown, 1}, Figure{State: Unknown}
	}
	return l
}

func requests(layers []Layer) Figure {
	n := known(1)
	for _, l := range layers {
		if l.Multiplies() {
			n = n.times(l.Times)
		}
	}
	return n
}

// seconds works outwards from one request. Time in requests is kept apart from
// time in waits, because a deadline ends the first but may not end the second.
func seconds(layers []Layer, timeout Figure) Figure {
	total, busy, waiting := timeout, timeout, known(0)
	stops := known(0) // the deadline that all the layers so far are seen to obey
	for _, l := range slices.Backward(layers) {
		switch {
		case l.Kind == model.Service:
			return total
		case l.hidden:
		case l.Kind == model.TimeLimit:
			busy = busy.atMost(l.Budget)
			if total = total.atMost(busy.plus(waiting)); stops.compare(l.Budget) <= 0 && stops.State <= l.Budget.State {
				total = total.atMost(l.Budget)
			}
		default:
			times := l.Times
			if l.Parallel {
				times = known(1)
			}
			// A budget is looked at between attempts, so one more may begin just before it ends.
			overrun := l.Budget.plus(l.longest)
			total = total.times(times).plus(l.Waits).atMost(overrun.plus(total))
			waiting = waiting.times(times).plus(l.Waits).atMost(overrun.plus(waiting))
			busy = busy.times(times)
			switch {
			case l.deaf:
				stops = Figure{State: Unbounded}
			case l.Library != "" && l.Budget.State == Unbounded: // a client's waits end with its request's context
			case l.Waits != known(0) && l.Budget.compare(stops) > 0:
				stops = l.Budget
			}
		}
		busy, waiting = busy.atMost(total), waiting.atMost(total)
	}
	return total
}
