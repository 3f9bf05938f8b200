package flow

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/ir"
)

// ForMap is [Program.AsWired], but it also makes a setting of each integer field or variable
// whose value it has not seen. Such a setting can be given by its [Source.Symbol] too.
func (p *Program) ForMap(values map[string]string) *Program {
	w := p.AsWired(values)
	w.settings.namesUnwired = true
	return w
}

// Taken returns the names of the given values that the program has read so far.
func (p *Program) Taken() []string { return slices.Sorted(maps.Keys(p.settings.taken)) }

// unwired returns what a field or variable holds as a setting, if neither this run nor its wiring shows the value.
func (m *machine) unwired(in *ir.Instr, v *value) *value {
	if m.settings == nil || !m.settings.namesUnwired {
		return v
	}
	unseen := v.taint != 0 && v.taint&^(setting|volatile|blurred) == 0
	if !unseen || v.source != nil && v.source.read {
		return v
	}
	var source Source
	switch {
	case in.Op == ir.Global && v.class.Numeric():
		source = Source{Kind: Variable, Name: path.Base(in.Sym), Symbol: in.Sym}
	case in.Field != nil && in.Field.Symbol != "":
		parts := strings.Split(in.Field.Symbol, ".")
		source = Source{Kind: Field, Name: strings.Join(parts[len(parts)-2:], "."), Symbol: in.Field.Symbol}
	default:
		return v
	}
	if v = m.setting(source, v); !v.source.Set {
		if given := parse(m.settings.values[source.Symbol], v.class); given != nil {
			source.Set = true
			return sourced(given, source)
		}
	}
	return v
}
