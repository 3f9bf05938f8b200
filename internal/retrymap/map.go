// Package retrymap lists the paths from entry points to dependencies through
// retries, with the requests and the time that each takes while the dependency fails.
//
// An analyzer makes the [PackagePaths] of each package from the model. A [Builder] joins
// them into the paths of each process, and those into paths across services.
package retrymap

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/retryvet/retryvet/internal/baseline"
	"github.com/retryvet/retryvet/internal/mesh"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Map is the paths of some packages, worst first.
type Map struct {
	Paths []*Path
	// Services names the commands among the packages.
	Services []string
	// Unjoined holds the calls that could not be followed into another service, one for each target.
	Unjoined []Unjoined
	// Meshed reports that the files of a mesh were read.
	Meshed bool
	// Skipped holds the functions that were too large to follow.
	Skipped []Skipped
	// Untaken holds the names of the given values that no path was seen to read, or to be able to parse.
	Untaken []string
	// Dir is the folder that relative file names start from.
	Dir string
}

// A Path leads from an entry point to a dependency through at least one retry.
type Path struct {
	Entry      Entry
	Dependency Stop
	// Target is the host or the queue that the last call goes to, if that is known.
	Target string
	Via    []string // the functions on the way
	Layers []Layer  // outermost first
	Guards []Stop

	// Timeout is the client's limit on one request.
	Timeout           Figure
	TimeoutSource     model.Source
	Requests, Seconds Figure

	// Advice is nil unless the path is nested.
	Advice   *Advice
	Overruns []Overrun
	// Accepted says what takes the path out of -max-requests, if anything does.
	Accepted string

	waivers []waiver
	// hostless reports that a mesh may retry one of its calls, but the host is not known.
	hostless bool
}

// A Skipped is a function whose paths are missing from the map.
type Skipped struct {
	Entry
	ignored bool // by a directive
}

// A Stop is a named piece of code on a path.
type Stop struct {
	Name, Kind string
	At         Span
}

// An Entry is where a path begins.
type Entry struct {
	Stop
	Package, Service string
	// Route is what a handler is registered for, or the queue that a consumer reads.
	Route string
}

// An Unjoined is a call whose other end is not on the map.
type Unjoined struct {
	Call           Stop
	Target, Reason string
}

// Nested reports whether two or more retries multiply each other.
func (p *Path) Nested() bool { return len(p.retries()) > 1 }

// retries returns the layers that retry and are counted.
func (p *Path) retries() []Layer { return slices.DeleteFunc(p.factors(), Layer.FansOut) }

// factors returns the layers that multiply the requests.
func (p *Path) factors() []Layer {
	return slices.DeleteFunc(slices.Clone(p.Layers), func(l Layer) bool { return !l.Multiplies() })
}

// Inputs are what a map is made of, besides the code.
type Inputs struct {
	Settings settings.Settings
	Mesh     *mesh.Config
	Baseline baseline.Baseline
	// Dir is the folder that file names are made relative to, where they lie below it.
	Dir string
}

// Map returns the map of the packages that were added.
func (b *Builder) Map(in Inputs) (*Map, error) {
	s := in.Settings
	d, err := newDirectory(b, s.Services)
	if err != nil {
		return nil, err
	}
	j := &joiner{directory: d, Inputs: in, paths: make(map[string][]*Path)}
	m := &Map{Dir: in.Dir, Meshed: len(s.Mesh) > 0}
	for _, entry := range b.entries() {
		if segments := b.from(entry); len(segments) > 0 && !s.Excludes(b.locate(segments[0].Entry).File) {
			m.Paths = append(m.Paths, j.fromOutside(entry)...)
		}
	}
	m.Paths = slices.DeleteFunc(m.Paths, func(p *Path) bool { return !p.retried() })
	slices.SortStableFunc(m.Paths, worstFirst)
	seen := make(map[string]bool)
	m.Paths = slices.DeleteFunc(m.Paths, func(p *Path) bool {
		outline := p.outline()
		milder := seen[outline]
		seen[outline] = true
		return milder
	})
	for _, p := range m.Paths {
		p.Advice, p.Accepted = advise(p, s), p.acceptedBy()
	}
	for _, service := range j.services {
		m.Services = append(m.Services, service.name)
	}
	for _, fn := range slices.Sorted(maps.Keys(b.skipped)) {
		if at := wholeFunction(fn); !s.Excludes(b.locate(at).File) {
			entry := Entry{Stop: Stop{path.Base(fn), string(b.kind(fn)), j.span(at)}, Package: b.skipped[fn]}
			m.Skipped = append(m.Skipped, Skipped{entry, slices.Contains(b.silenced[at.Key], Name)})
		}
	}
	m.Unjoined, m.Untaken = j.unjoined, b.untaken(s.Values)
	slices.SortStableFunc(m.Unjoined, func(a, b Unjoined) int { return cmp.Compare(b.Target, "") - cmp.Compare(a.Target, "") })
	return m, nil
}

// retried reports whether the path belongs on the map. A layer from the settings lies on
// every call alike, so it is no reason to show one. Nor is a proxy's retry that nothing sets off.
func (p *Path) retried() bool {
	return slices.ContainsFunc(p.Layers, func(l Layer) bool { return l.Retries() && l.Kind != Outside && !l.unheard })
}

func worstFirst(p, q *Path) int {
	return cmp.Or(q.Requests.compare(p.Requests), len(q.factors())-len(p.factors()), q.Seconds.compare(p.Seconds), len(p.Guards)-len(q.Guards),
		cmp.Compare(p.Entry.At.File, q.Entry.At.File), p.Entry.At.Line-q.Entry.At.Line)
}

// outline is the same for paths that differ only in their timeouts, guards and plain
// calls, or in which of several routes a proxy takes.
func (p *Path) outline() string {
	outline := fmt.Sprint(p.Entry, p.Dependency, p.Target)
	for _, l := range p.Layers {
		if l.Kind != model.TimeLimit && l.Kind != Mesh {
			outline += fmt.Sprint(l.Kind, l.At, l.Times)
		}
	}
	return outline
}

// Groups returns the paths in groups that share their retries, the worst first in each.
func (m *Map) Groups() (groups [][]*Path) {
	numbers := make(map[string]int)
	for _, p := range m.Paths {
		key := ""
		for _, l := range p.retries() {
			if l.Library == "" {
				key += fmt.Sprint(l.At)
			}
			// A client that retries has no place but the call, and one client serves many calls.
			key += fmt.Sprint(l.Kind, l.Library, l.Times, l.Budget)
		}
		if _, ok := numbers[key]; !ok {
			numbers[key], groups = len(groups), append(groups, nil)
		}
		groups[numbers[key]] = append(groups[numbers[key]], p)
	}
	return groups
}
