package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A SourceKind says where a program reads a setting.
type SourceKind string

// The kinds of source.
const (
	Flag        SourceKind = "flag"
	Environment SourceKind = "environment variable"
	Field       SourceKind = "field"
	Variable    SourceKind = "variable"
)

// A Source is the setting that a figure comes from.
type Source struct {
	Kind SourceKind
	Name string
	// Symbol names in full a field or variable whose value no wiring has shown.
	Symbol string
	// Value is what the setting counts as. It is "" if the code shows no default.
	Value string
	// Set reports that the user gave the value, in place of the default.
	Set bool
	// Step is where the setting is read. Its Code may be nil.
	Step

	read bool // the run saw the program read it, so that what the code does in its absence is its default
}

// String returns a phrase such as "default of flag -retries".
func (s *Source) String() string {
	name := s.Name
	if s.Kind == Flag {
		name = "-" + name
	}
	if s.Set || s.Value == "" {
		return string(s.Kind) + " " + name
	}
	return "default of " + string(s.Kind) + " " + name
}

// consult notes the figures that a comparison or a wait reads, since one may be the cap or the delay of the cycle under injection.
func (m *machine) consult(x, y *value) {
	if m.injection == nil && m.wiring.run != nil {
		m.noteTuning(x)
		m.noteTuning(y)
	}
	// What an inner loop reads is about that loop.
	if m.injection == nil || m.loops > 0 {
		return
	}
	const most = 16
	c, w := m.injection.cycle, &m.wiring
	for _, v := range [...]*value{x, y} {
		known := func(u *value) bool { return v.link == u.link && (v.source == u.source || v.id == u.id) }
		if (v.source != nil || v.link != nil) && v.class.Numeric() && len(w.figures[c]) < most && !slices.ContainsFunc(w.figures[c], known) {
			if w.figures == nil {
				w.figures = make(map[*Cycle][]*value)
			}
			w.figures[c] = append(w.figures[c], v)
		}
	}
}

// consulted returns the figures that a cycle has read, or that its library is given.
func (c *Cycle) consulted() []*value {
	var figures []*value
	if c.Use != nil {
		for _, key := range []catalog.ConfigKey{catalog.Attempts, catalog.Retries, catalog.Budget, catalog.Base} {
			if v := c.Use.record.configKey(key); v.class.Numeric() && (v.source != nil || v.link != nil) {
				figures = append(figures, v)
			}
		}
	}
	return append(figures, c.m.wiring.figures[c]...)
}

// Cap returns the figure that gives a cycle its cap of so many attempts, if it is a setting or was passed.
// A cap that is not known is 0. The cycle must have been unrolled.
func (c *Cycle) Cap(attempts int) (Part, bool) {
	for _, v := range c.consulted() {
		// The figure may count the retries, and not the first attempt.
		matches := v.isNumber() && attempts > 0 && (int(v.high) == attempts || int(v.high) == attempts-1)
		undefined := attempts == 0 && v.source != nil && v.source.Value == ""
		if v.class != ir.Duration && (matches || undefined) {
			return Part{v}, true
		}
	}
	return Part{}, false
}

// Source returns the setting behind [Cycle.Cap], or nil.
func (c *Cycle) Source(attempts int) *Source {
	if figure, ok := c.Cap(attempts); ok {
		return figure.Source()
	}
	return nil
}

// Zeros returns the figures of an unrolled cycle that are wired as zero or less, which may take away a limit or a wait.
func (c *Cycle) Zeros() (counts, durations []Part) {
	for _, v := range c.consulted() {
		switch {
		case !v.isNumber() || v.high > 0 || v.source != nil && v.source.Value == "":
		case v.class == ir.Duration:
			durations = append(durations, Part{v})
		default:
			counts = append(counts, Part{v})
		}
	}
	// The work in a cycle compares figures too, such as an offset in a field.
	unrelated := func(p Part) bool { return p.Source() != nil && !catalog.TunesRetries(p.Source().Name) }
	if related := slices.DeleteFunc(slices.Clone(counts), unrelated); len(related) > 0 {
		counts = related
	}
	return counts, durations
}
