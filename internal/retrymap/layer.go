package retrymap

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/mesh"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
)

// The kinds of layer that are no stage of the code.
const (
	Outside model.StageKind = "outside" // a retry that the settings tell of
	Mesh    model.StageKind = "mesh"    // a proxy's retry
	Handler model.StageKind = "handler" // of the next service
	Queue   model.StageKind = "queue"   // and the consumer that takes the message
)

// A Layer is a retry, a fan-out, a service loop, a deadline or the step into another service.
type Layer struct {
	Kind model.StageKind
	Name string
	// Library names the one that retries, if the code only configures or calls it.
	Library string
	At      Span
	// Times is the attempts of a retry, or the items of a fan-out.
	Times Figure
	// Source says where Times comes from.
	Source model.Source
	// Waits is the sum of its waits, and Budget the time after which it stops.
	Waits, Budget Figure
	// PerTry is a proxy's limit on each attempt.
	PerTry Figure
	// Idle reports that it does not multiply the requests of this path.
	Idle bool
	// Parallel reports that all its items run at once.
	Parallel bool
	// Entry is the handler or consumer of a Handler or Queue.
	Entry Entry

	fn      string // the symbol of the function that holds it
	caller  string // and of the one that calls that
	limit   model.Limit
	repeats outcome.Set
	longest Figure // of its waits
	jitter  bool
	// uncancellable reports that its waits outlast a deadline.
	uncancellable bool
	// remote reports that it, and all below it, is in another process, for which no caller waits past its own limit.
	remote bool
	// upstream reports that the path goes on into another service below it.
	upstream bool
	// hidden reports that its attempts lie within the client's timeout.
	hidden bool
	// unheard reports that it repeats none of the failures that the next service can answer with.
	unheard bool
}

var (
	noLimit  = Figure{State: Unbounded}
	meshFile = model.Source{Text: "mesh file"}
)

// plainLayer returns one that neither multiplies nor takes time.
func plainLayer(kind model.StageKind, name string, at Span) Layer {
	return Layer{Kind: kind, Name: name, At: at, Times: known(1), Budget: noLimit, PerTry: noLimit}
}

// Retries reports whether the layer repeats what has failed.
func (l Layer) Retries() bool {
	return l.Kind.Retries() || l.Kind == Outside || l.Kind == Mesh
}

// FansOut reports whether the layer makes several calls that are not attempts of one.
func (l Layer) FansOut() bool { return l.Kind == model.FanOut || l.Kind == model.Sequence }

// Multiplies reports whether the layer is a factor of its path's requests.
func (l Layer) Multiplies() bool { return !l.Idle && (l.Retries() || l.FansOut()) }

func codeLayer(s stage, at Span) Layer {
	l := plainLayer(s.Kind, s.Name, at)
	l.Library, l.Source, l.Parallel, l.fn = s.Library, s.Source, s.Parallel, s.At.function()
	l.limit, l.repeats, l.jitter, l.uncancellable = s.Bound.Limit, s.Repeats, s.Waits.Jitter, s.Waits.Deaf
	l.Waits, l.longest = known(s.Waits.Total.Seconds()), known(s.Waits.Longest.Seconds())
	if s.Bound.Budget || s.Kind == model.TimeLimit {
		l.Budget = length(s.Bound.Total)
	}
	if s.Waits.Unknown {
		l.Waits.State, l.longest.State = Unknown, Unknown
	}
	switch {
	case s.Kind == model.TimeLimit, s.Kind == model.Service:
	case s.Bound.Attempts > 0:
		l.Times = known(float64(s.Bound.Attempts))
	case s.Bound.Limit <= model.CancelOnly:
		l.Times, l.Waits = Figure{Unbounded, 1}, Figure{State: Unbounded}
	default:
		l.Times, l.Waits = Figure{Unknown, 1}, Figure{State: Unknown}
	}
	return l
}

// outsideLayers returns those that a setting tells of.
func outsideLayers(setting string, retries map[string]int, hidden bool) (layers []Layer) {
	for _, name := range slices.Sorted(maps.Keys(retries)) {
		if retries[name] > 0 {
			l := plainLayer(Outside, name, Span{})
			l.Times, l.Source.Text, l.repeats, l.hidden = known(float64(retries[name]+1)), "setting "+setting, outcome.Failure, hidden
			layers = append(layers, l)
		}
	}
	return layers
}

// proxyLayers returns the layer of a route, unless it neither retries nor has a timeout.
func proxyLayers(r *mesh.Route, at Span) []Layer {
	if r == nil || r.Attempts == 1 && r.Timeout <= 0 && r.PerTry == 0 {
		return nil
	}
	limit := func(d time.Duration) Figure {
		if d == 0 {
			return noLimit
		}
		return length(max(d, 0))
	}
	l := plainLayer(Mesh, r.Resource, at)
	l.remote, l.jitter, l.repeats, l.Source.Text = true, true, r.On, cmp.Or(r.Default, meshFile.Text)
	l.Times, l.Waits, l.Budget, l.PerTry = known(float64(r.Attempts)), known(r.Waits.Seconds()), limit(r.Timeout), limit(r.PerTry)
	if r.Waits == mesh.Unspecified {
		l.Waits = Figure{State: Unknown}
	}
	switch r.Attempts {
	case mesh.Unspecified:
		l.Times = Figure{Unknown, 1}
	case 1:
		l.Kind, l.Name, l.Budget, l.PerTry = model.TimeLimit, "timeout of "+r.Resource, l.Budget.atMost(l.PerTry), noLimit
	}
	return []Layer{l}
}

// markIdle finds the failure that some layers repeat most often, of those that
// are possible, and marks the layers that it passes by.
func markIdle(layers []Layer, possible outcome.Set) {
	failures := []outcome.Set{outcome.Error, outcome.Dial}
	for n := range outcome.Failure.Numbers() {
		failures = append(failures, outcome.Of(n))
	}
	worst, most := make([]bool, len(layers)), 0.0
	heard := make([]bool, len(layers))
	for _, failure := range failures {
		if !failure.Meets(possible) {
			continue
		}
		repeating, product := make([]bool, len(layers)), 1.0
		for i, l := range slices.Backward(layers) {
			if repeating[i] = l.repeats.Meets(failure); repeating[i] {
				heard[i], product = true, product*l.weight()
			}
			// A proxy that gets no answer gives one of its own.
			if l.remote && failure.Meets(outcome.Transport) {
				const grpcUnavailable = 14
				failure = outcome.Of(503, 504, grpcUnavailable)
			}
		}
		if product > most {
			worst, most = repeating, product
		}
	}
	for i, l := range layers {
		if l.Retries() || l.Kind == model.FanOut {
			layers[i].Idle, layers[i].unheard = !worst[i], !heard[i]
		}
	}
}

// weight ranks layers by how much they multiply.
func (l Layer) weight() float64 {
	return [...]float64{Known: l.Times.N, Unknown: 1e3, Unbounded: 1e9}[l.Times.State]
}
