// Package ir is a small register code for Go functions.
//
// It keeps what bears on retries and drops the rest. It has no positions and no
// types, only names, so that it can travel to importers in a fact; the code of
// the package at hand also remembers its syntax. Instructions stay in source
// order: a loop is the interval from its head to its last backward jump.
package ir

import (
	"go/ast"
	"go/token"
)

// A Reg is a variable or temporary of one function. Register 0 is never written.
type Reg int32

// An Op is the kind of an instruction.
type Op uint8

// The instructions. Unless it says otherwise, each writes Dst.
const (
	Nop       Op = iota
	Const        // Num or Sym, by Class; nil for any other class
	Unknown      // something that depends only on Args and Sym
	Move         // Args[0]
	Binary       // Args[0] Tok Args[1]
	Convert      // Args[0] as a number of Class
	Alloc        // a new struct, map or variable of Type
	Clone        // a copy of the struct Args[0]
	Overwrite    // *Args[0] = Args[1], for structs
	Load         // field Sym of Args[0]
	Store        // field Sym of Args[0] = Args[1]
	Global       // the package variable Sym
	SetGlobal    // Sym = Args[0]
	List         // a slice of Args
	Append       // Args[0] and the list Args[1]
	Len          // of Args[0]
	Index        // Args[0][Args[1]], and whether it is there
	SetIndex     // Args[0][Args[1]] = Args[2]
	Entry        // key and value number Args[1] of Args[0]
	Next         // whether the iterator Args[0] yields a value number Args[1]
	Closure      // Closures[Num], which captures Args
	FuncValue    // the function Callee, bound to Args if it is a method
	Call         // Callee with Args
	Go           // the same, in a goroutine
	Defer        // the same, at RunDefers
	RunDefers    //
	Extract      // result Num of Args[0]
	Assert       // Args[0] as Type, and whether it is one
	Recv         // from the channel Args[0]; in a select, which has waited already, from Args[1]
	Send         // Args[1] on the channel Args[0]
	Escape       // Args go where they cannot be followed
	Select       // go to Jumps[i] on a receive from Args[i]; a last extra jump is the default
	If           // go to Jumps[0] if Args[0] Tok Args[1]
	Jump         // go to Jumps[0]
	Stop         // panic
)

// Deref is the field that holds the value of a variable that lives in the heap.
const Deref = "*"

// An Instr is one instruction.
type Instr struct {
	Op     Op
	Class  Class // of the result, or of the operands of If
	Tok    token.Token
	Dst    Reg
	Args   []Reg
	Jumps  []int
	Sym    string
	Num    float64
	Type   *Type
	Callee *Callee
	// Origin names the [Symbol] that knows what a field or variable may hold.
	Origin string
	// Exported reports that code in any package may have set the field or variable.
	Exported bool
	// Varies reports that the field is a state that the program changes as it runs, not a setting.
	Varies    bool
	Field     *Field     // of a Load, if there is anything to tell
	Signature *Signature // of a FuncValue or Closure that a container may call

	node  ast.Node
	exprs []ast.Expr // of Args, where there is one
}

// Node returns the syntax of the instruction, or nil if it is from another package.
func (in *Instr) Node() ast.Node { return in.node }

// Expr returns the syntax of Args[i], or nil.
func (in *Instr) Expr(i int) ast.Expr {
	if i < len(in.exprs) {
		return in.exprs[i]
	}
	return nil
}

// A Type is as much of a Go type as the interpreter needs.
type Type struct {
	Pkg, Name string   // both empty if it has no name; a pointer has those of its element
	Methods   []string // of an interface, or of an error type
	Interface bool
	Map       bool
}

// Symbol returns the full name of the type.
func (t *Type) Symbol() string { return t.Pkg + "." + t.Name }

// A Callee describes what a call calls.
type Callee struct {
	Pkg, Name string // "Client.Do"; both empty for a func value, which is then Args[0]
	Text      string // as it is written: "c.http.Do"
	Params    []Class
	Results   []Class
	Trait     Trait
	Target    *Type // what errors.As looks for
}

// Symbol returns the full name of the function.
func (c *Callee) Symbol() string { return c.Pkg + "." + c.Name }

// Is reports whether the callee has any of the traits.
func (c *Callee) Is(t Trait) bool { return c.Trait&t != 0 }

// Fails reports whether its last result is an error.
func (c *Callee) Fails() bool { return len(c.Results) > 0 && c.Results[len(c.Results)-1] == Error }

// A Trait is something that a callee's declaration shows.
type Trait uint16

// The traits.
const (
	Method    Trait = 1 << iota // Args[0] is the receiver
	Dynamic                     // a method of an interface
	Std                         // declared in the standard library
	Logs                        // shaped like a logger's method
	Local                       // shaped like io's methods: not an operation
	Reads                       // receives from a stream, or accepts a connection
	RPC                         // takes ...grpc.CallOption
	Stream                      // returns a gRPC stream
	Stub                        // wraps a gRPC connection in a generated client
	Keyed                       // an argument's type has a field named like an idempotency key
	Answers                     // a result other than its error may hold a status
	Unchecked                   // its results are dropped
	Drains                      // it takes a reader that it cannot rewind
	Wraps                       // it returns a value, the response that this was read from, and an error
	Carries                     // it returns a reply that has a StatusCode, and an error
)

// A Func is the code of a function.
type Func struct {
	Name     string  // as a message calls it: "store.Get"
	Params   []Class // they arrive in registers 1, 2, ...
	Captures []Capture
	Results  []Result
	Regs     int
	Code     []Instr
	Loops    []Loop // by Head
	Closures []*Func

	Queue *Queue // that it handles one item of, if it may hand that back

	Handler    bool // it has the parameters of an http.Handler
	Transport  bool // it is a RoundTrip method
	OwnDefault bool // its package changes net/http's default client or transport

	node   ast.Node
	idents []ast.Expr // of Params
}

// Node returns the *ast.FuncDecl or *ast.FuncLit, or nil if it is from another package.
func (fn *Func) Node() ast.Node { return fn.node }

// Param returns the name in the declaration of parameter i, or nil.
func (fn *Func) Param(i int) ast.Expr {
	if i < len(fn.idents) {
		return fn.idents[i]
	}
	return nil
}

// A Capture is a variable of an enclosing function. Its register holds the variable's address.
type Capture struct {
	Reg     Reg
	Class   Class
	Written bool // the closure assigns to it
	Varies  bool // some code assigns to it after its declaration
}

// A Result is a result variable.
type Result struct {
	Reg    Reg
	Class  Class
	InHeap bool // the register holds its address
}

// A Loop is an interval of instructions that jumps back to its head.
type Loop struct {
	Head, End int
	Over      Reg    // the slice or map that it ranges over, if any
	Items     bool   // each round is plainly about another item
	Forever   bool   // its header sets no end
	Counters  []Reg  // the numbers and flags that it assigns
	Queue     *Queue // that each round handles one item of, if it may hand that back

	node  ast.Node
	gotos []ast.Node
}

// Node returns the for, range or labelled statement, or nil if it is from another package.
func (l *Loop) Node() ast.Node { return l.node }

// Gotos returns the statements that jump back to a label.
func (l *Loop) Gotos() []ast.Node { return l.gotos }
