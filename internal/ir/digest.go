package ir

import (
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"go/ast"
	"hash"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A Digest identifies all that a run of some code can read. It does not change when code only moves.
type Digest [sha256.Size]byte

// A digester hashes each symbol of a package once.
type digester struct {
	hash    hash.Hash
	encoder *gob.Encoder
	members map[string][]string // the symbols of methods and fields, by that of their type
	done    map[string]digested
}

type digested struct {
	sum   Digest
	needs []string
}

// Digest returns that of the named symbols and of all that they lead to, present or absent.
func (p *Package) Digest(names []string) Digest {
	if p.digester == nil {
		p.digester = p.newDigester()
	}
	sums := make(map[string]Digest)
	for next := slices.Clone(names); len(next) > 0; next = next[1:] {
		if _, seen := sums[next[0]]; !seen {
			d := p.digest(next[0])
			sums[next[0]], next = d.sum, append(next, d.needs...)
		}
	}
	h := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		sum := sums[name]
		io.WriteString(h, name)
		h.Write(sum[:])
	}
	return Digest(h.Sum(nil))
}

func (p *Package) newDigester() *digester {
	d := &digester{hash: sha256.New(), members: make(map[string][]string), done: make(map[string]digested)}
	d.encoder = gob.NewEncoder(d.hash)
	d.encode(new(Symbol)) // gob describes a type only the first time
	for _, symbols := range []map[string]*Symbol{p.imported, p.symbols} {
		for name := range symbols {
			owner := name[:max(strings.LastIndexByte(name, '.'), 0)]
			d.members[owner] = append(d.members[owner], name)
		}
	}
	return d
}

func (d *digester) encode(s *Symbol) {
	if err := d.encoder.Encode(s); err != nil {
		panic(err) // symbols travel as facts, and a hash takes any write
	}
}

func (p *Package) digest(name string) digested {
	d := p.digester
	if known, ok := d.done[name]; ok {
		return known
	}
	var result digested
	if s := p.Symbol(name); s != nil {
		result.needs = slices.Concat(s.Refs, s.Writers, d.needs(s.Func()))
		d.hash.Reset()
		d.encode(s)
		if fn := p.declared[name]; fn != nil {
			fmt.Fprint(d.hash, fn.recursive, fn.test)
			writeSyntax(d.hash, fn.node)
		}
		result.sum = Digest(d.hash.Sum(nil))
	}
	d.done[name] = result
	return result
}

// needs returns every name that a run can make of what the code mentions.
func (d *digester) needs(code *Func) []string {
	var names []string
	types := make(map[string]bool)
	for _, fn := range code.nested("") {
		for i := range fn.Code {
			in := &fn.Code[i]
			if in.Callee != nil {
				names = append(names, in.Callee.Symbol())
			}
			if in.Op == Global || in.Op == SetGlobal {
				names = append(names, in.Sym)
			}
			if in.Origin != "" {
				names = append(names, in.Origin)
			}
			if in.Type != nil && in.Type.Name != "" {
				types[in.Type.Symbol()] = true
			}
		}
	}
	for name := range types { // an interface may lead to any of its methods
		names = append(append(names, name), d.members[name]...)
	}
	return names
}

// writeSyntax writes the shape and the words of a declaration, without positions or comments.
func writeSyntax(w io.Writer, decl ast.Node) {
	var text []byte
	for _, n := range nodesOf(decl) {
		text = append(text, reflect.TypeOf(n).String()...)
		switch n := n.(type) {
		case *ast.Ident:
			text = append(text, n.Name...)
		case *ast.BasicLit:
			text = append(text, n.Value...)
		}
	}
	w.Write(text)
}

func nodesOf(decl ast.Node) (nodes []ast.Node) {
	ast.Inspect(decl, func(n ast.Node) bool {
		_, comment := n.(*ast.CommentGroup)
		if n != nil && !comment {
			nodes = append(nodes, n)
		}
		return !comment
	})
	return nodes
}

// A NodeID names a node of the package for as long as the [Digest] of its symbol stays the same.
type NodeID struct {
	Symbol string
	Index  int // in preorder
}

// NodeID returns the name of a node. It reports false unless that is in a function or an initializer.
func (p *Package) NodeID(n ast.Node) (NodeID, bool) {
	if n == nil {
		return NodeID{}, false
	}
	holds := func(fn *function) bool { return fn.node.Pos() <= n.Pos() && n.End() <= fn.node.End() }
	i := slices.IndexFunc(p.funcs, holds)
	if i < 0 {
		return NodeID{}, false
	}
	index := slices.Index(p.funcs[i].syntax(), n)
	return NodeID{p.funcs[i].Name, index}, index >= 0
}

// Node returns the node that has that name.
func (p *Package) Node(id NodeID) ast.Node { return p.declared[id.Symbol].syntax()[id.Index] }

func (fn *function) syntax() []ast.Node {
	if fn.nodes == nil {
		fn.nodes = nodesOf(fn.node)
	}
	return fn.nodes
}
