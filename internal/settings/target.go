package settings

import "strings"

// A Target is a function that retries a closure soundly, so that a fix can call it in place of a loop.
type Target struct {
	Func string // "import/path.Name"
	// Args has one entry for each parameter that a call must fill.
	Args []Arg
	// Permanent names, like Func, the function that marks an error as final, if there is one.
	Permanent string
}

// Package returns the import path of the function, or "" if it has none.
func (t Target) Package() string {
	dot := strings.LastIndexByte(t.Func, '.')
	if dot <= strings.LastIndexByte(t.Func, '/') {
		return ""
	}
	return t.Func[:dot]
}

// An Arg says what to pass to a [Target].
type Arg struct {
	Kind ArgKind
	Name string // of a PresetArg, like [Target.Func]
}

// An ArgKind is the meaning of a parameter of a [Target].
type ArgKind uint8

// The kinds of argument.
const (
	OperationArg        ArgKind = iota // func() error
	ContextOperationArg                // func(context.Context) error
	ContextArg
	AttemptsArg
	DelayArg
	LabelArg  // names the operation in logs
	PresetArg // a variable of the target's package, such as its default policy
)
