package retrymap

import (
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
	Dependency         string      `json:"dependency"`
	DependencyKind     string      `json:"dependency_kind"`
	DependencyPosition string      `json:"dependency_position"`
	Via                []string    `json:"via"`
	Layers             []jsonLayer `json:"layers"`
	FanOut             []jsonLayer `json:"fan_out"`
	PerRound           bool        `json:"per_round"`
	Guards             []jsonGuard `json:"guards"`
	Requests           Figure      `json:"requests"`
	KnownRequests      float64     `json:"known_requests"`
	Seconds            Figure      `json:"seconds"`
}

type jsonLayer struct {
	Name     string  `json:"name"`
	Library  string  `json:"library,omitempty"`
	Position string  `json:"position,omitempty"`
	Attempts *Figure `json:"attempts,omitempty"`
	Items    *Figure `json:"items,omitempty"`
	Outside  bool    `json:"outside,omitempty"`
	Idle     bool    `json:"idle,omitempty"`
	Parallel bool    `json:"parallel,omitempty"`
}

type jsonGuard struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	Position string `json:"position"`
}

// JSON writes the map for programs.
func (m *Map) JSON(w io.Writer) error {
	out := struct {
		Version int        `json:"version"`
		Paths   []jsonPath `json:"paths"`
	}{jsonVersion, []jsonPath{}}
	for _, p := range m.Paths {
		j := jsonPath{
			Entry: p.Entry.Name, EntryKind: p.Entry.Kind, EntryPosition: p.Entry.At.String(),
			Dependency: p.Dependency.Name, DependencyKind: p.Dependency.Kind, DependencyPosition: p.Dependency.At.String(),
			Via: p.Via, FanOut: []jsonLayer{}, Guards: []jsonGuard{},
			Requests: p.Requests, KnownRequests: p.Requests.N, Seconds: p.Seconds,
		}
		for _, l := range p.Layers {
			layer := jsonLayer{Name: l.Name, Library: l.Library, Position: l.At.String(), Outside: l.Kind == Outside, Idle: l.Idle, Parallel: l.Parallel}
			switch {
			case l.Retries():
				layer.Attempts = &l.Times
				j.Layers = append(j.Layers, layer)
			case l.FansOut():
				layer.Items = &l.Times
				j.FanOut = append(j.FanOut, layer)
			case l.Kind == model.Service:
				j.PerRound = true
			}
		}
		for _, g := range p.Guards {
			j.Guards = append(j.Guards, jsonGuard{g.Kind, g.Name, g.At.String()})
		}
		out.Paths = append(out.Paths, j)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "\t")
	return encoder.Encode(out)
}
