// Package catalog holds what retryvet knows about libraries, as data.
//
// A library's clients, requests, policies and options are all bags of [ConfigKey]
// values. A [Row] says what one function does with them, and [Retry] says how
// the library reads them when it repeats a call. Each library has one file.
package catalog

import (
	"strings"

	"github.com/retryvet/retryvet/internal/outcome"
)

// A Library describes one major version of a library.
type Library struct {
	Name    string   // as a message calls it
	Paths   []string // import paths; one that ends in "/..." covers all below it
	Version string   // of the module, as it was checked

	// Rows describes functions ("Do"), methods ("Client.Do"), variables and the
	// literals of types ("Client"). The wildcards, strongest first, are "Client.*",
	// "*.Validate", "*Service.*", "*.*" and, for functions, "*": see [Row.Role].
	Rows map[string]Row
	// Fields gives the config key that a struct field holds ("Client.Timeout").
	Fields map[string]ConfigKey

	// Origins names the functions and literals that begin a policy or client, as against those
	// that refine one. Writes names the options, wrappers and setters that a fix may add.
	Origins, Writes string

	Protocol   Protocol // of its Send rows
	OwnTimeout bool     // it limits each attempt unless told otherwise
	// Timeout, if not nil, reads the limit on an attempt where the key Timeout alone does not give it.
	// Only such a library is ever known to let a Remote call hang.
	Timeout func(Options) Setting
	Retry   *Retry // nil if it repeats nothing
}

// A Row describes one symbol.
type Row struct {
	// Role is what it does. In a wildcard row, Send covers only the functions
	// that take a context or return an error, and Make and Set only those that
	// return one of the library's own types.
	Role Role
	// Receiver is the config key that a method's receiver fills in what the method
	// makes or sends. It defaults to Inherit.
	Receiver ConfigKey
	// Args gives the config key of each argument; a variadic list counts as one.
	// If Args is nil, arguments are matched by type: a context fills Context,
	// and options and the library's own types are inherited.
	Args []ConfigKey
	// Set holds the config that it sets to constants.
	Set Values

	Repeats outcome.Set // what a predicate chooses

	Method   string   // the HTTP method that it implies
	Protocol Protocol // if not the library's
	Makes    *Library // whose value it returns, if not this library's
	// Shared reports that it sends through, or is, the process's default client or transport.
	Shared bool
}

// Values gives config constant values. A duration is in nanoseconds.
type Values map[ConfigKey]float64

// Durations, for use in [Values].
const (
	millisecond = 1e6
	second      = 1000 * millisecond
	minute      = 60 * second
)

// byPath holds the libraries by each of their paths.
var byPath = make(map[string]*Library)

// register adds a library to the catalog, and returns it.
func register(lib *Library) *Library {
	for _, path := range lib.Paths {
		if byPath[path] != nil {
			panic("catalog: two libraries have the path " + path)
		}
		byPath[path] = lib
	}
	return lib
}

// Find returns the library that has the package, or nil. An exact path wins over a pattern.
func Find(path string) *Library {
	lib := byPath[path]
	for i := strings.LastIndexByte(path, '/'); lib == nil && i > 0; i = strings.LastIndexByte(path[:i], '/') {
		lib = byPath[path[:i]+"/..."]
	}
	return lib
}

// Row returns the row of a symbol such as "Client.Do", and whether it is a wildcard.
func (lib *Library) Row(symbol string) (row Row, wildcard bool) {
	if row, ok := lib.Rows[symbol]; ok {
		return row, false
	}
	owner, method, isMethod := strings.Cut(symbol, ".")
	if !isMethod {
		return lib.Rows["*"], true
	}
	if row, ok := lib.Rows[owner+".*"]; ok {
		return row, true
	}
	if row, ok := lib.Rows["*."+method]; ok {
		return row, false
	}
	for i := range owner {
		if row, ok := lib.Rows["*"+owner[i:]+".*"]; ok {
			return row, true
		}
	}
	return lib.Rows["*.*"], true
}

// rows builds a table in which one key may list several symbols, separated by spaces.
func rows(table map[string]Row) map[string]Row {
	all := make(map[string]Row)
	for symbols, row := range table {
		for symbol := range strings.FieldsSeq(symbols) {
			all[symbol] = row
		}
	}
	return all
}

// option is the row of a function whose arguments fill the given config of a new value.
func option(args ...ConfigKey) Row { return Row{Role: Make, Args: args} }

// setter is the row of a method whose arguments fill the given config of its receiver.
func setter(args ...ConfigKey) Row { return Row{Role: Set, Args: args} }

// preset is the row of a function, variable or type that sets config to constants.
func preset(values Values) Row { return Row{Role: Make, Set: values} }

// withoutRetries is the row of a call that the library's retry does not cover.
func withoutRetries(row Row) Row {
	row.Set = with(Values{Disabled: 1}, row.Set)
	return row
}
