package ir

import (
	"fmt"
	"go/ast"
	"iter"
	"strings"
)

// A CodeID names a piece of code alike in its own package and in all its importers.
type CodeID struct {
	Func  string // the symbol, with "$n" for each function literal on the way in
	Instr int    // or Whole
}

// Whole is the Instr of a function itself.
const Whole = -1

// Names returns the CodeID.Func of all the code that has been lowered or imported.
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

// CodeNodes returns the syntax of the functions that may reach an operation, and of their loops and calls.
func (p *Package) CodeNodes() map[CodeID]ast.Node {
	nodes := make(map[CodeID]ast.Node)
	for _, declared := range p.funcs {
		if !declared.Reaches(Operates|Repeats|Waits) && declared.Size > smallFunc {
			continue
		}
		for name, fn := range declared.Func().nested(declared.Name) {
			nodes[CodeID{name, Whole}] = fn.node
			for i, in := range fn.Code {
				if in.Callee != nil && in.node != nil {
					nodes[CodeID{name, i}] = in.node
				}
			}
			for _, l := range fn.Loops {
				nodes[CodeID{name, l.Head}] = l.node
			}
		}
	}
	return nodes
}

// PackageOf returns the import path in the name of a function's symbol, given the name
// by which messages call it.
func PackageOf(symbol string, fn *Func) string {
	symbol, _, _ = strings.Cut(symbol, "$")
	_, name, _ := strings.Cut(fn.Name, ".")
	return symbol[:max(strings.LastIndex(symbol, "."+name), 0)]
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
