package source

import (
	"cmp"
	"maps"
	"slices"
)

// An offer is a declaration that a patch appends if its new code names it.
type offer struct {
	order int
	spell func(Scope) string
}

// Provide appends a top-level declaration to the file if the new code, in the end, holds its name.
// Several go in their order.
func (p *Patch) Provide(name string, order int, spell func(Scope) string) {
	p.offers[name] = offer{order, spell}
}

// appendProvided replaces the file's last character, and does not insert after it. Drivers can repeat
// an insertion that fixes share, whereas they apply equal replacements once, and others in a later round.
func (p *Patch) appendProvided() {
	spelt, text := make(map[string]string), ""
	for again := true; again; {
		again = false
		for _, name := range slices.Sorted(maps.Keys(p.offers)) {
			if spelt[name] == "" && (p.Mentions(name) || mentions(text, name)) {
				spelt[name] = p.offers[name].spell(p.At(p.Syntax.Name.End()))
				text, again = text+"\n"+spelt[name], true
			}
		}
	}
	if len(spelt) == 0 {
		return
	}
	last := Span(p.LineEnd(p.LineStart(p.Syntax.FileEnd-1)), p.Syntax.FileEnd)
	text = ""
	for _, name := range slices.SortedFunc(maps.Keys(spelt), func(a, b string) int { return cmp.Compare(p.offers[a].order, p.offers[b].order) }) {
		text += "\n\n" + spelt[name]
	}
	p.put(last, text+"\n")
}
