package retrymap

import (
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/settings"
)

// Advice names the one layer of a nested path that should retry.
type Advice struct {
	Keep Layer
	Why  string
	// Result is the path without its other retries.
	Result *Path

	subject string // names Keep
}

// A merit is a reason to keep one layer and not another.
type merit struct {
	why string
	has func(Layer) bool
}

// merits are in the order of their weight.
func merits(s settings.Settings) []merit {
	const grpcUnavailable = 14
	return []merit{
		{"retry-owner names it", func(l Layer) bool { return l.ownedBy(s.RetryOwner) }},
		{"retry-owner names its caller", func(l Layer) bool { return s.RetryOwner != "" && within(l.caller, s.RetryOwner) }},
		{"without it a failed message is lost", func(l Layer) bool { return l.Kind == model.Redelivery }},
		{"it is in the service that calls the dependency", func(l Layer) bool { return !l.upstream }},
		{"it repeats both lost connections and overload", func(l Layer) bool {
			return l.repeats.Meets(outcome.Of(grpcUnavailable)) || l.repeats.Meets(outcome.Dial) && l.repeats.Meets(outcome.Of(503))
		}},
		{"it gives up", func(l Layer) bool { return l.Times.State != Unbounded }},
		{"it is the team's retry-helper", func(l Layer) bool { return l.ownedBy(s.RetryHelper) }},
		{"its waits have jitter", func(l Layer) bool { return l.jitter }},
	}
}

// advise returns nil unless the path is nested.
func advise(p *Path, s settings.Settings) *Advice {
	if !p.Nested() {
		return nil
	}
	var rivals []int
	for i, l := range p.Layers {
		if l.Retries() && !l.Idle {
			rivals = append(rivals, i)
		}
	}
	var reasons []string
	for _, m := range merits(s) {
		// A merit is a reason only if it tells some of the layers from the others.
		if better := slices.DeleteFunc(slices.Clone(rivals), func(i int) bool { return !m.has(p.Layers[i]) }); 0 < len(better) && len(better) < len(rivals) {
			rivals, reasons = better, append(reasons, m.why)
		}
	}
	if len(rivals) > 1 {
		reasons = append(reasons, "it is nearer to the dependency, so it repeats less work")
	}
	kept, result := rivals[len(rivals)-1], *p
	result.Layers = nil
	for i, l := range p.Layers {
		switch {
		case i == kept, !l.Retries():
			result.Layers = append(result.Layers, l)
		case l.remote: // its timeouts stay
			l.Idle, l.unheard = true, true
			result.Layers = append(result.Layers, l)
		}
	}
	return &Advice{p.Layers[kept], strings.Join(reasons, ", and "), result.count(), p.subject(kept)}
}

// subject tells a layer from the others on the path, of which some may use the same helper.
func (p *Path) subject(i int) string {
	l := p.Layers[i]
	alike := func(other Layer) bool { return other.phrase() == l.phrase() }
	outer, inner := slices.ContainsFunc(p.Layers[:i], alike), slices.ContainsFunc(p.Layers[i+1:], alike)
	switch {
	case !outer && !inner:
		return l.phrase()
	case !inner:
		return "the innermost " + strings.TrimPrefix(l.phrase(), "the ")
	}
	return "the " + l.Factor() + " " + strings.TrimPrefix(l.phrase(), "the ")
}

// ownedBy reports whether a setting names the layer: by its function or package, as
// an import path or as the map spells it, or by its library or its name outside the code.
func (l Layer) ownedBy(owner string) bool {
	if owner == "" {
		return false
	}
	return l.Kind == model.StageKind(owner) || l.Library == owner || within(l.fn, owner) || within(l.Name, owner)
}

// within reports whether a function is the one named, or lies in the package or type named.
func within(fn, name string) bool { return fn == name || strings.HasPrefix(fn, name+".") }
