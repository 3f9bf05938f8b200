package model

import (
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/outcome"
)

// Whether a second POST does harm is up to the server, so the client's code can only give signs.

// Effect returns what a write does, going by its endpoint and the functions of this package on the way to it.
// If those say nothing, its callers or its package may show that it is telemetry.
func (s *Site) Effect(a *Attempt, pkg *types.Package) catalog.Effect {
	m := s.model
	names := append([]string{a.Endpoint, a.Name, declaredName(m.holder(s.Node))}, a.Funcs...)
	if a.MethodExpr != nil {
		names = append(names, declaredName(m.holder(a.MethodExpr)))
	}
	effect := catalog.EffectOf(names...)
	if effect != catalog.Unnamed {
		return effect
	}
	around := []string{pkg.Name()}
	refs, _ := m.references(m.holder(s.Node))
	for _, ref := range refs {
		around = append(around, declaredName(ref.in))
	}
	if catalog.EffectOf(around...) == catalog.Reports {
		return catalog.Reports
	}
	return effect
}

// PicksFailures reports whether the author has chosen the failures after which a write goes again,
// and left out those that it most likely survived: a 500, and an error of any sort.
func (a *Attempt) PicksFailures() bool { return !a.Writes.Meets(outcome.Of(500)) && !a.AnyError }

// OwnID returns the name of a field that identifies the data which the functions on the way to a write are given, or "".
func (s *Site) OwnID(a *Attempt) string {
	const deepest = 3
	for _, call := range a.Path {
		fn := s.model.enclosing(call)
		if fn == nil {
			continue
		}
		for v := range fn.Params().Variables() {
			if name := ownID(v.Type(), deepest); name != "" {
				return name
			}
		}
	}
	return ""
}

func ownID(t types.Type, depth int) string {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for field := range t.Fields() {
			// Only an exported field is encoded.
			if field.Exported() && catalog.IsOwnID(field.Name()) {
				return field.Name()
			}
			if depth > 0 {
				if name := ownID(field.Type(), depth-1); name != "" {
					return name
				}
			}
		}
	case interface{ Elem() types.Type }:
		if depth > 0 {
			return ownID(t.Elem(), depth-1)
		}
	}
	return ""
}

// repeatsAnyError reports whether an error goes round though the code has not asked what sort it is.
func (s *classification) repeatsAnyError() bool {
	return slices.ContainsFunc(s.failures, func(p flow.RetryPath) bool { return p.Outcomes.Meets(outcome.Error) && !p.Sorted })
}

// Configurable reports whether the retry is the module's own, and its cap is chosen at run time.
func (s *Site) Configurable() bool {
	b := s.Bound
	return s.Library == nil && b.Attempts == 0 && !b.Many && (b.Limit == Capped || !b.Skips.Empty())
}
