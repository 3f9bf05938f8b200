package model

import (
	"fmt"
	"go/ast"
	"go/token"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/plain"
)

// A Store keeps bytes from one run of the same executable to the next. It may lose any.
type Store interface {
	Get(key string) []byte
	Put(key string, data []byte)
}

// Cache holds what was worked out about each function. A host sets it before
// any analysis, or leaves it nil. It must be safe for concurrent use.
var Cache Store

// Memory is a [Store] for a host that keeps running. It holds a few entries for each function.
type Memory struct{ entries sync.Map }

// Get returns the latest data of a key, or nil.
func (m *Memory) Get(key string) []byte {
	entry, _ := m.entries.Load(key)
	data, _ := entry.([]byte)
	return data
}

// Put replaces the data of a key.
func (m *Memory) Put(key string, data []byte) { m.entries.Store(key, data) }

// worthCaching is the work, in steps, below which it is quicker to run a function again.
var worthCaching = 1000

// An entry is the answer to one question about one function.
type entry struct {
	// Digest is that of the symbols: the function, and those that hold a node of the answer.
	Symbols []string
	Digest  ir.Digest
	Answer  []byte
}

// remember returns the answer to a question about a function, from the cache if nothing that the
// function can reach has changed. compute must depend on nothing else, not even on earlier questions.
// The answer is kept only if it took at least so many steps.
func remember[T any](m *Model, fn *function, question string, least int, compute func() T) (answer T, cached bool) {
	if Cache == nil {
		return compute(), false
	}
	key, e := fn.Name+" "+question, entry{Symbols: []string{fn.Name}}
	codec := m.codec(func(symbol string) {
		if !slices.Contains(e.Symbols, symbol) {
			e.Symbols = append(e.Symbols, symbol)
		}
	})
	if data := Cache.Get(key); data != nil {
		if known := plain.Decode[entry](codec, data); known.Digest == m.pkg.Digest(known.Symbols) {
			return plain.Decode[T](codec, known.Answer), true
		}
	}
	steps := m.program.Steps
	if answer = compute(); m.program.Steps-steps < least {
		return answer, false
	}
	var err error
	if e.Answer, err = plain.Encode(codec, &answer); err != nil {
		return answer, false
	}
	e.Digest = m.pkg.Digest(e.Symbols)
	data, _ := plain.Encode(codec, &e) // it holds only text and bytes
	Cache.Put(key, data)
	return answer, true
}

var (
	nodeType    = reflect.TypeFor[ast.Node]()
	libraryType = reflect.TypeFor[*catalog.Library]()
	posType     = reflect.TypeFor[token.Pos]()
)

// codec returns one that names syntax and libraries. It tells mention of each symbol whose syntax it names.
func (m *Model) codec(mention func(symbol string)) *plain.Codec {
	return &plain.Codec{
		Package: reflect.TypeFor[Model]().PkgPath(),
		Named:   func(t reflect.Type) bool { return t == libraryType || t == posType || t.Implements(nodeType) },
		Name: func(v reflect.Value) (string, error) {
			switch v := v.Interface().(type) {
			case *catalog.Library:
				if len(v.Paths) > 0 && catalog.Find(v.Paths[0]) == v {
					return v.Paths[0], nil
				}
			case ast.Node:
				if id, ok := m.pkg.NodeID(v); ok {
					mention(id.Symbol)
					return fmt.Sprint(id.Index, " ", id.Symbol), nil
				}
			}
			return "", fmt.Errorf("a %s would not survive an edit", v.Type())
		},
		Resolve: func(name string) reflect.Value {
			if !strings.Contains(name, " ") {
				return reflect.ValueOf(catalog.Find(name))
			}
			var id ir.NodeID
			fmt.Sscan(name, &id.Index, &id.Symbol)
			return reflect.ValueOf(m.pkg.Node(id))
		},
	}
}
