package flow

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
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

func (m *machine) forMap() bool { return m.settings != nil && m.settings.namesUnwired }

// unwired returns what a field or variable holds as a setting, if neither this run nor its wiring shows the value.
func (m *machine) unwired(in *ir.Instr, v *value) *value {
	switch {
	case !m.forMap():
	case in.Op == ir.Global && v.class.Numeric():
		return m.named(Source{Kind: Variable, Name: path.Base(in.Sym), Symbol: in.Sym}, v)
	case in.Field != nil && in.Field.Symbol != "":
		parts := strings.Split(in.Field.Symbol, ".")
		return m.named(Source{Kind: Field, Name: strings.Join(parts[len(parts)-2:], "."), Symbol: in.Field.Symbol}, v)
	}
	return v
}

// unwiredResult is unwired for the result of a call that was not run, if that is a getter such as MaxRetries.
func (m *machine) unwiredResult(c *ir.Callee, v *value) *value {
	isGetter := len(c.Params) == 1 && c.Is(ir.Method|ir.Dynamic) && slices.Equal(c.Results, []ir.Class{ir.Int})
	if !m.forMap() || !isGetter || !catalog.TunesRetries(c.Method()) {
		return v
	}
	symbol := c.Symbol()
	if c.Is(ir.Dynamic) {
		symbol = "." + c.Method()
	}
	return m.named(Source{Kind: Getter, Name: c.Name, Symbol: symbol}, v)
}

// Getter is the kind of source that is a method's result. One of an interface has the symbol ".Name".
const Getter SourceKind = "method"

func (m *machine) named(source Source, v *value) *value {
	unseen := v.taint != 0 && v.taint&^(setting|volatile|blurred) == 0
	if !unseen || v.source != nil && v.source.read {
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

// Unset returns the settings without a value that a cycle has compared something with. One may be its cap.
func (c *Cycle) Unset() (sources []*Source) {
	for _, v := range c.consulted() {
		if isCount := v.class == ir.Int || v.class == ir.Enum; isCount && v.source != nil && v.source.Value == "" {
			sources = append(sources, v.source)
		}
	}
	return sources
}
