package retrymap

import (
	"cmp"
	"encoding/json"
	"io"

	"github.com/retryvet/retryvet/internal/model"
)

// jsonVersion changes when a field is removed, or changes its meaning.
const jsonVersion = 1

type jsonPath struct {
	Entry              string      `json:"entry"`
	EntryKind          string      `json:"entry_kind"`
	EntryPosition      string      `json:"entry_position"`
	Service            string      `json:"service,omitempty"`
	Route              string      `json:"route,omitempty"`
	Dependency         string      `json:"dependency"`
	DependencyKind     string      `json:"dependency_kind"`
	DependencyPosition string      `json:"dependency_position"`
	Target             string      `json:"target,omitempty"`
	Via                []string    `json:"via"`
	Hops               []jsonHop   `json:"hops,omitempty"`
	Layers             []jsonLayer `json:"layers"`
	FanOut             []jsonLayer `json:"fan_out"`
	PerRound           bool        `json:"per_round"`
	Guards             []jsonGuard `json:"guards"`
	Requests           Figure      `json:"requests"`
	KnownRequests      float64     `json:"known_requests"`
	Seconds            Figure      `json:"seconds"`
	Timeout            Figure      `json:"timeout"`
	TimeoutSource      string      `json:"timeout_source,omitempty"`
	Advice             *jsonAdvice `json:"advice,omitempty"`
	Overruns           []string    `json:"overruns,omitempty"`
	Unknowns           []string    `json:"unknowns,omitempty"`
	Accepted           string      `json:"accepted,omitempty"`
}

type jsonLayer struct {
	Name     string          `json:"name"`
	Kind     model.StageKind `json:"kind"`
	Library  string          `json:"library,omitempty"`
	Position string          `json:"position,omitempty"`
	Attempts *Figure         `json:"attempts,omitempty"`
	Items    *Figure         `json:"items,omitempty"`
	Source   string          `json:"source,omitempty"`
	Setting  string          `json:"setting,omitempty"`
	Outside  bool            `json:"outside,omitempty"`
	Idle     bool            `json:"idle,omitempty"`
	Parallel bool            `json:"parallel,omitempty"`
}

// A jsonHop is the step into another service.
type jsonHop struct {
	Kind     model.StageKind `json:"kind"`
	Name     string          `json:"name"`
	Service  string          `json:"service,omitempty"`
	Route    string          `json:"route,omitempty"`
	Position string          `json:"position"`
}

type jsonGuard struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	Position string `json:"position"`
}

type jsonAdvice struct {
	Keep     jsonLayer `json:"keep"`
	Why      string    `json:"why"`
	Requests Figure    `json:"requests"`
	Seconds  Figure    `json:"seconds"`
}

type jsonUnjoined struct {
	Call     string `json:"call"`
	Position string `json:"position"`
	Target   string `json:"target,omitempty"`
	Reason   string `json:"reason"`
}

// JSON writes the map for programs.
func (m *Map) JSON(w io.Writer) error {
	out := struct {
		Version  int            `json:"version"`
		Paths    []jsonPath     `json:"paths"`
		Unjoined []jsonUnjoined `json:"unjoined,omitempty"`
	}{Version: jsonVersion, Paths: []jsonPath{}}
	for _, p := range m.Paths {
		out.Paths = append(out.Paths, newJSONPath(p))
	}
	for _, u := range m.Unjoined {
		out.Unjoined = append(out.Unjoined, jsonUnjoined{u.Call.Name, u.Call.At.String(), u.Target, u.Reason})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "\t")
	return encoder.Encode(out)
}

func newJSONPath(p *Path) jsonPath {
	j := jsonPath{
		Entry: p.Entry.Name, EntryKind: p.Entry.Kind, EntryPosition: p.Entry.At.String(), Service: p.Entry.Service, Route: p.Entry.Route,
		Dependency: p.Dependency.Name, DependencyKind: p.Dependency.Kind, DependencyPosition: p.Dependency.At.String(), Target: p.Target,
		Via: p.Via, FanOut: []jsonLayer{}, Guards: []jsonGuard{},
		Requests: p.Requests, KnownRequests: p.Requests.N, Seconds: p.Seconds, Timeout: p.Timeout, TimeoutSource: p.TimeoutSource.Text,
		Unknowns: p.Unknowns(), Accepted: p.Accepted,
	}
	for _, l := range p.Layers {
		switch {
		case l.Retries():
			j.Layers = append(j.Layers, newJSONLayer(l))
		case l.FansOut():
			j.FanOut = append(j.FanOut, newJSONLayer(l))
		case l.Kind == model.Service:
			j.PerRound = true
		case l.Kind == Handler, l.Kind == Queue:
			j.Hops = append(j.Hops, jsonHop{l.Kind, l.Entry.Name, l.Entry.Service, l.Entry.Route, l.At.String()})
		}
	}
	for _, g := range p.Guards {
		j.Guards = append(j.Guards, jsonGuard{g.Kind, g.Name, g.At.String()})
	}
	if a := p.Advice; a != nil {
		j.Advice = &jsonAdvice{newJSONLayer(a.Keep), a.Why, a.Result.Requests, a.Result.Seconds}
	}
	for _, o := range p.Overruns {
		j.Overruns = append(j.Overruns, o.String())
	}
	return j
}

func newJSONLayer(l Layer) jsonLayer {
	j := jsonLayer{
		Name: l.Name, Kind: l.Kind, Library: l.Library, Position: l.At.String(), Source: l.Source.Text, Setting: l.Source.Setting,
		Outside: l.Kind == Outside || l.Kind == Mesh, Idle: l.Idle, Parallel: l.Parallel,
	}
	if l.Times.State == Known {
		j.Source = cmp.Or(j.Source, "constant")
	}
	if l.Retries() {
		j.Attempts = &l.Times
	} else {
		j.Items = &l.Times
	}
	return j
}
