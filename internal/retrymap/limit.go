package retrymap

import (
	"fmt"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
)

// A Breach is an entry point that fails the limit on requests.
type Breach struct {
	Entry Entry
	Text  string // follows the entry's name
}

// Over returns the paths that may send more than so many requests, and those that could not be counted.
func (m *Map) Over(most int) (breaches []Breach) {
	for _, p := range m.Paths {
		through := p.Dependency.Name
		if p.Target != "" {
			through += " to " + p.Target
		}
		switch why := p.uncounted(); {
		case p.Accepted != "":
		case p.Requests.State == Unbounded || p.Requests.N > float64(most):
			breaches = append(breaches, Breach{p.Entry, fmt.Sprintf("may send %s through %s; the limit is %d", p.Load(), through, most)})
		case why != "":
			breaches = append(breaches, Breach{p.Entry, fmt.Sprintf("sends requests through %s that could not be counted: %s", through, why)})
		}
	}
	for _, s := range m.Skipped {
		if !s.ignored {
			breaches = append(breaches, Breach{s.Entry, "is too large to follow, so its requests could not be counted"})
		}
	}
	return slices.Compact(breaches)
}

// uncounted says why the path may send more than its figure, or returns "".
func (p *Path) uncounted() string {
	// A helper that nothing calls is given its operation by whoever will.
	runs := p.Entry.Kind != string(model.Exported) && p.Entry.Kind != string(model.Function)
	switch {
	case p.Requests.State == Unknown:
		return p.unknownCounts()[0]
	case p.hostless:
		return "the mesh may retry it, but its host is not known; give the address with -set"
	case runs && p.Dependency.Kind == protocols[catalog.Opaque]:
		return "what that call runs cannot be seen; map the package that wires it too"
	}
	return ""
}
