package catalog

import (
	"maps"
	"slices"
	"strings"
)

// A Term is how a fix writes one config key in a library's own words.
type Term struct {
	Style Style
	Name  string // of the function, method or field
}

// A Style is a way to give a library a setting.
type Style uint8

// The styles.
const (
	Option     Style = iota + 1 // Do(op, Name(value))
	WrapsFirst                  // Name(policy, value)
	WrapsLast                   // Name(value, policy)
	Setter                      // builder.Name(value)
	Field                       // policy.Name = value
)

// Term returns the term for a key: one of [Library.Writes], or else a field of the type called owner.
func (lib *Library) Term(key ConfigKey, owner string) (term Term, ok bool) {
	for symbol := range strings.FieldsSeq(lib.Writes) {
		row, _ := lib.Row(symbol)
		switch name := symbol[strings.IndexByte(symbol, '.')+1:]; {
		case !slices.Contains(row.Args, key):
		case row.Role == Set:
			return Term{Setter, name}, true
		case row.Args[0] == Inherit:
			return Term{WrapsFirst, name}, true
		case slices.Contains(row.Args, Inherit):
			return Term{WrapsLast, name}, true
		default:
			return Term{Option, name}, true
		}
	}
	for field, k := range lib.Fields {
		if name, ok := strings.CutPrefix(field, owner+"."); ok && k == key {
			return Term{Field, name}, true
		}
	}
	return Term{}, false
}

// Symbol returns the name of the library's function that has a role, or "".
func (lib *Library) Symbol(role Role) string {
	for _, symbol := range slices.Sorted(maps.Keys(lib.Rows)) {
		if lib.Rows[symbol].Role == role {
			return symbol // the function, such as Permanent, sorts before its type
		}
	}
	return ""
}

// Count returns the value of the key Attempts or Retries that makes so many attempts, if there is one.
func (r *Retry) Count(key ConfigKey, attempts int) (value int, ok bool) {
	switch {
	case key == Attempts:
		return attempts, true
	case attempts > 1 || r.Zero == Once:
		return attempts - 1, true
	}
	return -1, r.Negative == Once && r.Zero == TheDefault
}
