package ir

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"
)

// A Point is the place just before or after a statement of a block. It is the
// syntax of a Nop whose arguments are the values of Vars.
type Point struct {
	ast.Stmt
	After bool
	Vars  []*types.Var // those that may tell how an operation ended
}

// WithPoints returns a copy of the package whose functions have a [Point] around
// each statement. Only fixes need them, so other runs and the facts do without.
func (p *Package) WithPoints() *Package {
	marked := *p
	marked.points, marked.symbols, marked.funcs = true, maps.Clone(p.symbols), slices.Clone(p.funcs)
	for i, fn := range p.funcs {
		decl, ok := fn.node.(*ast.FuncDecl)
		if !ok || fn.Code == nil && fn.lower == nil {
			continue
		}
		twin, symbol := *fn, *fn.Symbol
		twin.Symbol, symbol.Code = &symbol, nil
		symbol.lower = func() *Func { return marked.lower(fn.Func().Name, decl, fn.obj.Signature(), decl.Body, nil).fn }
		marked.funcs[i], marked.symbols[fn.Name] = &twin, &symbol
	}
	return &marked
}

// listed lowers a statement of a block.
func (b *builder) listed(s ast.Stmt) {
	b.point(s, false)
	b.stmt(s, "")
	b.point(s, true)
}

func (b *builder) point(s ast.Stmt, after bool) {
	if !b.points {
		return
	}
	point, held := &Point{Stmt: s, After: after}, len(b.temps)
	var values []Reg
	for _, v := range slices.SortedFunc(maps.Keys(b.vars), func(v, w *types.Var) int { return cmp.Compare(v.Pos(), w.Pos()) }) {
		// A variable tells of the path even when it is out of scope.
		if class := b.classes.of(v.Type()); v.Name() != "" && (IsError(v.Type()) || class == Response || class == Option) {
			point.Vars, values = append(point.Vars, v), append(values, b.read(v, nil))
		}
	}
	b.emit(Instr{Op: Nop, Args: values, node: point})
	b.free, b.temps = append(b.free, b.temps[held:]...), b.temps[:held]
}

// IsError reports whether a value of type t is an error.
func IsError(t types.Type) bool {
	_, tuple := t.(*types.Tuple)
	return t != nil && !tuple && types.Implements(t, errorInterface)
}
