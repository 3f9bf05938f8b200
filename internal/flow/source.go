package flow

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
	// Value is what the setting counts as. It is "" if the code shows no default.
	Value string
	// Set reports that the user gave the value, in place of the default.
	Set bool
	// Step is where the setting is read. Its Code may be nil.
	Step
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

// consult notes the settings that a comparison reads, since one may be the cap of the cycle under injection.
func (m *machine) consult(x, y *value) {}

// Source returns the setting that gives a cycle its cap of so many attempts, or nil.
// A cap that is not known is 0. The cycle must have been unrolled.
func (c *Cycle) Source(attempts int) *Source { return nil }
