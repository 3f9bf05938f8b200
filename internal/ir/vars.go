package ir

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
)

// heapVars tells which variables of a declaration cannot live in a register.
type heapVars struct {
	shared   map[*types.Var]bool // captured, or its address is taken
	assigned map[*types.Var]bool // after its declaration
}

func (h *heapVars) has(v *types.Var) bool { return h.shared[v] }

func (p *Package) findHeapVars(root ast.Node) *heapVars {
	h := &heapVars{make(map[*types.Var]bool), make(map[*types.Var]bool)}
	var walk func(within ast.Node)
	walk = func(within ast.Node) {
		ast.Inspect(within, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncLit:
				if n != within {
					walk(n)
					return false
				}
			case *ast.Ident:
				if v := p.localVar(n); v != nil && (v.Pos() < within.Pos() || v.Pos() >= within.End()) {
					h.shared[v] = true
				}
			case *ast.UnaryExpr:
				// A struct is a reference already.
				if v := p.localVar(n.X); v != nil && n.Op == token.AND && p.classes.of(v.Type()) != Struct {
					h.shared[v], h.assigned[v] = true, true
				}
			case *ast.AssignStmt:
				for _, lhs := range n.Lhs {
					h.assigned[p.localVar(lhs)] = true
				}
			case *ast.IncDecStmt:
				h.assigned[p.localVar(n.X)] = true
			}
			return true
		})
	}
	walk(root)
	return h
}

// localVar returns the local variable that e uses, or nil.
func (p *Package) localVar(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	if v, ok := p.info.Uses[id].(*types.Var); ok && !v.IsField() && !isGlobal(v) {
		return v
	}
	return nil
}

func isGlobal(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

// declare brings a variable into being with the value x.
func (b *builder) declare(v *types.Var, x Reg, node ast.Node) {
	r, ok := b.vars[v]
	if !ok {
		r = b.newReg()
		b.vars[v] = r
	}
	if !b.heap.has(v) {
		b.emit(Instr{Op: Move, Dst: r, Args: []Reg{x}})
		return
	}
	b.emit(Instr{Op: Alloc, Dst: r, node: node})
	b.emit(Instr{Op: Store, Sym: Deref, Args: []Reg{r, x}})
}

// reg returns the register of a variable, capturing it if it is an enclosing function's.
func (b *builder) reg(v *types.Var) Reg {
	r, ok := b.vars[v]
	if !ok {
		r = b.newReg()
		b.vars[v] = r
		if b.parent != nil && b.heap.has(v) {
			b.captured = append(b.captured, v)
			b.fn.Captures = append(b.fn.Captures, Capture{Reg: r, Class: b.classes.of(v.Type()), Varies: b.heap.assigned[v]})
		}
	}
	return r
}

func (b *builder) read(v *types.Var, node ast.Node) Reg {
	class := b.classes.of(v.Type())
	switch {
	case isGlobal(v):
		return b.value(Instr{
			Op: Global, Class: class, Sym: globalName(v), Origin: b.originOf(v, nil), Exported: v.Exported(),
			Type: &Type{Pkg: v.Pkg().Path(), Name: v.Name()}, node: node,
		})
	case b.heap.has(v):
		return b.value(Instr{Op: Load, Class: class, Sym: Deref, Args: []Reg{b.reg(v)}})
	}
	return b.reg(v)
}

func (b *builder) write(v *types.Var, x Reg) {
	switch {
	case isGlobal(v):
		b.emit(Instr{Op: SetGlobal, Sym: globalName(v), Origin: b.originOf(v, nil), Args: []Reg{x}})
	case b.heap.has(v):
		b.emit(Instr{Op: Store, Sym: Deref, Args: []Reg{b.reg(v), x}})
		b.noteWritten(v)
	default:
		b.emit(Instr{Op: Move, Dst: b.reg(v), Args: []Reg{x}})
		if class := b.classes.of(v.Type()); class.Numeric() || class == Bool {
			b.counters = append(b.counters, b.reg(v))
		}
	}
}

func (b *builder) noteWritten(v *types.Var) {
	if i := slices.Index(b.captured, v); i >= 0 {
		b.fn.Captures[i].Written = true
	}
}

func globalName(v *types.Var) string { return v.Pkg().Path() + "." + v.Name() }

// assign stores x, the value of from, in the place lhs.
func (b *builder) assign(lhs ast.Expr, x Reg, from ast.Expr) {
	switch lhs := ast.Unparen(lhs).(type) {
	case *ast.Ident:
		if v, ok := b.info.Defs[lhs].(*types.Var); ok && !isGlobal(v) {
			b.declare(v, x, lhs)
		} else if v, ok := b.info.ObjectOf(lhs).(*types.Var); ok {
			b.write(v, x)
		}
	case *ast.SelectorExpr:
		sel := b.info.Selections[lhs]
		if sel == nil {
			b.assign(lhs.Sel, x, from)
			return
		}
		path := sel.Index()
		base, owner := b.follow(b.expr(lhs.X), sel.Recv(), path[:len(path)-1])
		b.storeField(base, owner, sel.Obj().(*types.Var), x, from)
	case *ast.StarExpr:
		if b.classOf(lhs) == Struct {
			b.emit(Instr{Op: Overwrite, Args: []Reg{b.expr(lhs.X), x}})
		} else {
			b.emit(Instr{Op: Store, Sym: Deref, Args: []Reg{b.expr(lhs.X), x}})
		}
	case *ast.IndexExpr:
		if b.classOf(lhs.X) == Map {
			b.emit(Instr{Op: SetIndex, Args: []Reg{b.expr(lhs.X), b.expr(lhs.Index), x}, exprs: []ast.Expr{2: from}})
		} else if v := b.localVar(lhs.X); v != nil {
			b.write(v, b.value(Instr{Op: Unknown, Class: Slice, Args: []Reg{b.expr(lhs.X), x}}))
		}
	}
}

// follow selects a path of fields from x, and returns the result and its type.
func (b *builder) follow(x Reg, t types.Type, path []int) (Reg, types.Type) {
	for _, i := range path {
		s, ok := pointee(t).Underlying().(*types.Struct)
		if !ok {
			return b.value(Instr{Op: Unknown, Args: []Reg{x}}), nil
		}
		x, t = b.loadField(x, t, s.Field(i)), s.Field(i).Type()
	}
	return x, t
}

func (b *builder) loadField(x Reg, owner types.Type, field *types.Var) Reg {
	name, isKnob := fieldName(owner, field)
	if !isKnob && partOf(owner, field) {
		return x
	}
	return b.value(Instr{
		Op: Load, Class: b.classes.of(field.Type()), Sym: name, Args: []Reg{x},
		Origin: b.originOf(field, owner), Exported: field.Exported(), Varies: b.varies(field), Type: structType(field.Type()),
		Field: b.describeField(owner, field),
	})
}

// varies reports whether a field is a flag or a mode that is changed as the program runs.
func (b *builder) varies(field *types.Var) bool {
	class := b.classes.of(field.Type())
	return !field.Exported() && (class == Bool || class == Enum) && b.states[field.Origin()]
}

func (b *builder) storeField(base Reg, owner types.Type, field *types.Var, x Reg, from ast.Expr) {
	name, isKnob := fieldName(owner, field)
	if !isKnob && partOf(owner, field) {
		name = string(catalog.Inherit)
	}
	b.emit(Instr{Op: Store, Sym: name, Args: []Reg{base, x}, Origin: b.originOf(field, owner), exprs: []ast.Expr{1: from}})
}

// structType describes t if it is a struct, whose zero value is an object.
func structType(t types.Type) *Type {
	if _, ok := t.Underlying().(*types.Struct); !ok {
		return nil
	}
	pkg, name := typeName(t)
	return &Type{Pkg: pkg, Name: name}
}

// fieldName returns the name of a field in the heap, which is its knob if it has one.
func fieldName(owner types.Type, field *types.Var) (name string, isKnob bool) {
	if key := nestedKey(field); key != "" && key != catalog.Inherit {
		return string(key), true
	}
	pkg, typ := typeName(owner)
	lib := catalog.Find(pkg)
	if lib == nil {
		return cmp.Or(keyTag(owner, field), field.Name()), false
	}
	if knob, ok := lib.Fields[typ+"."+field.Name()]; ok {
		return string(knob), true
	}
	if lib.Retry != nil {
		return "." + field.Name(), false // so that it is not taken for a knob of that name
	}
	return field.Name(), false
}

// partOf reports whether a field of a library's value is another view of the same value.
func partOf(owner types.Type, field *types.Var) bool {
	if nestedKey(field) == catalog.Inherit {
		return true
	}
	pkg, _ := typeName(owner)
	inner, name := typeName(field.Type())
	lib := catalog.Find(pkg)
	if lib == nil || catalog.Standard(pkg) {
		return false
	}
	if _, scalar := field.Type().Underlying().(*types.Basic); scalar {
		return false
	}
	return catalog.Find(inner) == lib || field.Embedded() && inner == "net/http" && name == "Request"
}
