package ir

// A Field is what the declaring package shows of a struct field, beyond its type.
type Field struct {
	Written Written
	// Default is the text that a tag gives the field when its setting is absent, and
	// Variable the environment variable that a tag names. Either may be empty.
	Default, Variable string
}

// Written says when a field is assigned.
type Written uint8

// The times, earliest first.
const (
	WhenBuilt Written = iota // only by constructors and options
	WhenSetUp                // also by setters
	WhenRun                  // also as the program works: it is state, not a setting
)

// A Signature gives the types that a function takes and returns. A container such as fx wires by them.
type Signature struct {
	Params, Results []Slot
}

// A Slot is a parameter, a result, or a field of one that a container fills or reads.
type Slot struct {
	Name   string // of a field
	Class  Class
	Type   *Type  // with the names of all its exported methods
	Fields []Slot // if it is a struct of parameters or results
}
