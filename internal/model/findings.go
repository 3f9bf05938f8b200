package model

import (
	"fmt"
	"slices"

	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/reason"
)

// findings are what one function answers for. They depend on no other function's.
type findings struct {
	calls    []*Call
	sites    []*Site
	cutShort *reason.Reason
}

// add adds the findings of a function to the model's.
func (m *Model) add(fn *function) {
	found, cached := remember(m, fn, "findings", worthCaching, func() findings { return m.examine(fn.Root) })
	fn.cached = cached
	m.calls = append(m.calls, found.calls...)
	for i, s := range found.sites {
		s.model, s.seenFrom, s.index = m, fn, i
		if !slices.ContainsFunc(m.sites, s.same) {
			m.sites = append(m.sites, s)
		}
	}
	if found.cutShort != nil {
		m.incomplete = append(m.incomplete, Incomplete{fn.Node, found.cutShort})
	}
}

func (m *Model) examine(root ir.Root) findings {
	m.classifications, m.endsOnSuccess = make(map[injectionKey]*classification), make(map[retriedCall]bool)
	exploration := m.explore(root)
	defer exploration.Rest()
	found := findings{calls: ownCalls(exploration)}
	for _, cycle := range slices.Concat(exploration.Cycles, exploration.Listeners) {
		if s := m.site(cycle); s != nil {
			found.sites = append(found.sites, s)
		}
	}
	found.cutShort = m.cutShort(exploration)
	return found
}

// explore runs a function as deeply as its retries need.
func (m *Model) explore(root ir.Root) *flow.Exploration {
	exploration := m.program.Explore(root, flow.Shallow)
	// Every cycle is asked, since that also fills in endsOnSuccess.
	if others := slices.DeleteFunc(slices.Clone(exploration.Cycles), m.promising); len(others) < len(exploration.Cycles) {
		return m.program.Explore(root, flow.InCycles)
	}
	return exploration
}

// restOn gives a site the runs that show it, and keeps what most rules ask of those.
func (s *Site) restOn(m *Model, runs []*classification) {
	c := runs[0].cycle
	s.model, s.runs, s.cycle, s.serverPaced = m, runs, keyOf(c), all(runs, (*classification).serverPaced)
	s.expiring, s.rotates = c.Expiring, runs[0].rotates
	s.creeps = s.OwnsSchedule && slices.ContainsFunc(runs, (*classification).creeps)
	at := c.At
	if c.Form == flow.Client {
		at = c.Use.Made
	}
	if at.Known() {
		s.holder = at.Func()
	}
}

// classifications returns the runs that show a site. If it comes from the cache, they are made again.
func (s *Site) classifications() []*classification {
	if s.runs == nil && s.seenFrom != nil {
		s.runs = s.model.examine(s.seenFrom.Root).sites[s.index].runs
	}
	return s.runs
}

// ask returns the answer to a question about the runs of a site, from the cache if it can.
func ask[T any](s *Site, question string, answer func([]*classification) T) T {
	if s.seenFrom == nil || !s.seenFrom.cached {
		return answer(s.runs)
	}
	result, _ := remember(s.model, s.seenFrom, fmt.Sprint(question, " ", s.index), 0, func() T { return answer(s.classifications()) })
	return result
}
