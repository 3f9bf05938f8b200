package flow

// AsWired makes a program run code as it is wired, with flags and variables at their defaults or at the given values.
func (p *Program) AsWired(values map[string]string) *Program {
	p.settings = new(settings)
	return p
}
