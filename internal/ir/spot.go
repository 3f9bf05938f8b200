package ir

import (
	"fmt"
	"go/ast"
	"iter"
)

// A Spot names a piece of code alike in its own package and in all its importers.
type Spot struct {
	Func  string // the symbol, with "$n" for each function literal on the way in
	Instr int    // or Whole
}

// Whole is the Instr of a function itself.
const Whole = -1

// Names returns the Spot.Func of all the code that has been lowered or imported.
func (p *Package) Names() map[*Func]string {
	names := make(map[*Func]string)
	for _, symbols := range []map[string]*Symbol{p.imported, p.symbols} {
		for _, s := range symbols {
			for name, fn := range s.Code.nested(s.Name) {
				names[fn] = name
			}
		}
	}
	return names
}

// Spots returns the syntax of a root's functions, loops and calls.
func (r Root) Spots() map[Spot]ast.Node {
	nodes := make(map[Spot]ast.Node)
	for name, fn := range r.Func().nested(r.Name) {
		nodes[Spot{name, Whole}] = fn.node
		for i, in := range fn.Code {
			if in.Callee != nil && in.node != nil {
				nodes[Spot{name, i}] = in.node
			}
		}
		for _, l := range fn.Loops {
			nodes[Spot{name, l.Head}] = l.node
		}
	}
	return nodes
}

// nested yields fn, if it is not nil, and the function literals in it.
func (fn *Func) nested(name string) iter.Seq2[string, *Func] {
	return func(yield func(string, *Func) bool) {
		if fn == nil || !yield(name, fn) {
			return
		}
		for i, literal := range fn.Closures {
			for name, fn := range literal.nested(fmt.Sprint(name, "$", i)) {
				if !yield(name, fn) {
					return
				}
			}
		}
	}
}
