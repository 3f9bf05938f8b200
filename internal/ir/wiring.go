package ir

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
)

// TypeSymbol returns the name of the [Symbol] that lists the methods of a type.
func TypeSymbol(t *Type) string { return t.Symbol() + "{}" }

// A sketch is what the scan of a function shows of its part in the wiring.
type sketch struct {
	direct   Reach    // what it does other than through calls
	made     []string // the symbols of the types that it makes
	given    []string // the functions to which it passes a number or a struct
	globals  []string // the origins of the package variables that it reads
	assembly bool     // it makes a client, or reads a setting, by itself
	injects  bool     // it hands functions to a container
}

// declareTypes gives a symbol to each type whose values can be wired: one that has a method that operates.
func (p *Package) declareTypes() {
	scope := p.types.Scope()
	for _, name := range scope.Names() {
		obj, _ := scope.Lookup(name).(*types.TypeName)
		if obj == nil || obj.IsAlias() || types.IsInterface(obj.Type()) {
			continue
		}
		s := &Symbol{Name: TypeSymbol(&Type{Pkg: p.types.Path(), Name: name}), Module: p.Module, OnlyWired: true}
		for m := range obj.Type().(*types.Named).Methods() {
			method := p.symbols[SymbolOf(m)]
			if method.Reaches(Operates) {
				s.Reach = Builds
			}
			if m.Exported() && method.Reaches(Operates|Sets) {
				s.Methods = append(s.Methods, method.Name)
			}
		}
		if st, ok := obj.Type().Underlying().(*types.Struct); ok {
			for field := range st.Fields() {
				if class := p.classes.of(field.Type()); field.Embedded() && (class == Abstract || class == Closer) {
					s.Reach = Builds // a decorator, whose other methods are those of what it wraps
				}
				if field.Embedded() {
					s.Embedded = append(s.Embedded, field.Name())
				}
			}
		}
		for m := range obj.Type().(*types.Named).Methods() {
			if s.Embedded != nil {
				s.Declared = append(s.Declared, m.Name())
			}
		}
		if s.Refs = s.Methods; s.Reach != 0 || s.Embedded != nil {
			p.symbols[s.Name] = s
		}
	}
}

// findWiring tells the constructors, and the functions that put a program together.
// It needs the reach of all functions, to which it adds.
func (p *Package) findWiring() {
	p.declareTypes()
	for _, fn := range p.funcs {
		if slices.ContainsFunc(fn.made, func(name string) bool { return p.Symbol(name).Reaches(Builds) }) {
			fn.Reach, fn.assembly = fn.Reach|Builds, true
		}
	}
	p.spreadReach()
	for _, fn := range p.funcs {
		fn.Constructs = fn.obj != nil && fn.Reaches(Builds|ReadsSettings) && p.returnsPart(fn)
	}
	for _, fn := range p.funcs {
		fn.Wires = p.wires(fn)
	}
	p.judgeWrites()
}

// returnsPart reports whether a function returns a setting or a part of the program, not the data that it has fetched.
func (p *Package) returnsPart(fn *function) bool {
	sig := fn.obj.Signature()
	if sig.Results().Len() == 0 {
		return false
	}
	t := sig.Results().At(0).Type()
	switch class := p.classes.of(t); {
	case class == Error:
		return false
	case !fn.Reaches(Operates):
		return true
	case sig.Recv() != nil:
		return false
	case class == Abstract, class == Closer, class == Function, class == Option:
		return true
	}
	st, ok := pointee(t).Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(st.Fields()), func(field *types.Var) bool {
		class := p.classes.of(field.Type())
		pkg, name := typeName(field.Type())
		return class == Abstract || class == Closer || class == Function || class == Option ||
			p.Symbol(TypeSymbol(&Type{Pkg: pkg, Name: name})).Reaches(Builds)
	})
}

// wires reports whether a function may complete a fault: it builds something,
// reads a setting, or hands a figure to a retry.
func (p *Package) wires(fn *function) bool {
	if fn.test || fn.Generated || !fn.Reaches(Operates|Builds) && !fn.injects {
		return false
	}
	constructs := func(name string) bool { s := p.Symbol(name); return s != nil && s.Constructs }
	retries := func(name string) bool { s := p.Symbol(name); return s.Reaches(Repeats) && s.Reaches(Operates) }
	holdsSetting := func(origin string) bool {
		s := p.Symbol(origin)
		return s != nil && slices.ContainsFunc(s.Writers, func(writer string) bool { return p.Symbol(writer).Reaches(ReadsSettings) })
	}
	return fn.assembly || fn.injects || slices.ContainsFunc(fn.calls, constructs) ||
		slices.ContainsFunc(fn.given, retries) || slices.ContainsFunc(fn.globals, holdsSetting)
}

// bearsOnWiring reports whether running a function may change what a program is wired with.
func (fn *function) bearsOnWiring() bool {
	return fn.Reaches(Operates|Builds|ReadsSettings) || fn.injects || fn.Size <= helperFunc && (fn.Reaches(Sets) || fn.returnsStruct())
}

// returnsStruct reports whether fn may be the maker of a config struct.
func (fn *function) returnsStruct() bool {
	if fn.obj == nil || fn.obj.Signature().Results().Len() == 0 || len(fn.made) == 0 {
		return false
	}
	_, ok := pointee(fn.obj.Signature().Results().At(0).Type()).Underlying().(*types.Struct)
	return ok
}

// noteWiring notes what a call shows of the function's part in the wiring.
func (s *scanner) noteWiring(e *ast.CallExpr, c *Callee, row catalog.Row) {
	switch {
	case catalog.SettingRoleOf(c.Pkg, c.Name).Reads():
		s.fn.Reach, s.fn.assembly = s.fn.Reach|ReadsSettings, true
	case catalog.ContainerRoleOf(c.Pkg, c.Name) != catalog.NoContainer:
		s.fn.Reach, s.fn.injects = s.fn.Reach|Builds, true
	case row.Role == catalog.Make && !c.Is(Method) && len(c.Results) > 0 && (c.Results[0] == Option || c.Results[0] == Struct):
		s.fn.Reach, s.fn.assembly = s.fn.Reach|Builds, true
	case c.Name != "" && !c.Is(Std) && slices.ContainsFunc(e.Args, s.isFigure):
		s.fn.given = append(s.fn.given, c.Symbol())
	}
}

// isFigure reports whether an argument is a constant number, a struct literal or a package variable.
func (s *scanner) isFigure(e ast.Expr) bool {
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	switch e := e.(type) {
	case *ast.CompositeLit:
		return s.classes.of(s.info.TypeOf(e)) == Struct
	case *ast.Ident, *ast.SelectorExpr:
		if v := s.globalVar(e); v != nil {
			class := s.classes.of(v.Type())
			return class.Numeric() || class == Struct || class == Option
		}
	}
	return s.info.Types[e].Value != nil && s.classes.of(s.info.TypeOf(e)).Numeric()
}

// globalVar returns the package variable that e is, or nil.
func (p *Package) globalVar(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	if qualified, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		id = qualified.Sel
	}
	if v, ok := p.info.Uses[id].(*types.Var); ok && isGlobal(v) {
		return v
	}
	return nil
}

// addSignatures gives the func values in some code their types, for a container to wire them by.
func (p *Package) addSignatures(fn *Func) {
	for _, fn := range fn.nested("") {
		for i := range fn.Code {
			in := &fn.Code[i]
			e, _ := in.node.(ast.Expr)
			if in.Op != FuncValue && in.Op != Closure || e == nil {
				continue
			}
			if sig, ok := p.info.TypeOf(e).(*types.Signature); ok {
				in.Signature = &Signature{p.slots(sig.Params().Variables()), p.slots(sig.Results().Variables())}
			}
		}
	}
}

func (p *Package) slots(vars iter.Seq[*types.Var]) []Slot {
	var slots []Slot
	for v := range vars {
		t := v.Type()
		slot := Slot{Name: v.Name(), Class: p.classes.of(t), Type: &Type{Interface: types.IsInterface(t)}}
		slot.Type.Pkg, slot.Type.Name = typeName(t)
		for m := range types.NewMethodSet(t).Methods() {
			slot.Type.Methods = append(slot.Type.Methods, m.Obj().Name())
		}
		if st, ok := t.Underlying().(*types.Struct); ok && slices.ContainsFunc(slices.Collect(st.Fields()), marksSlots) {
			slot.Fields = p.slots(slices.Values(slices.DeleteFunc(slices.Collect(st.Fields()), marksSlots)))
		}
		slots = append(slots, slot)
	}
	return slots
}

func marksSlots(field *types.Var) bool {
	return field.Embedded() && catalog.IsSlotMarker(typeName(field.Type()))
}

// Method returns the name of the callee without that of its receiver.
func (c *Callee) Method() string { return c.Name[strings.LastIndex(c.Name, ".")+1:] }

// Locate returns the position of a function or method such as "Client.Do", if this package can see it.
func (p *Package) Locate(path, name string) token.Pos {
	seen := map[*types.Package]bool{p.types: true}
	for next := []*types.Package{p.types}; len(next) > 0; next = next[1:] {
		if pkg := next[0]; pkg.Path() == path {
			owner, method, isMethod := strings.Cut(name, ".")
			obj := pkg.Scope().Lookup(owner)
			if obj != nil && isMethod {
				obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, pkg, method)
			}
			if obj == nil {
				break
			}
			return obj.Pos()
		}
		for _, imported := range next[0].Imports() {
			if !seen[imported] {
				seen[imported], next = true, append(next, imported)
			}
		}
	}
	return token.NoPos
}

// holdsCount reports whether t is, or points to, a struct that keeps a count of attempts to itself.
func (p *Package) holdsCount(t types.Type) bool {
	s, ok := pointee(t).Underlying().(*types.Struct)
	for i := 0; ok && i < s.NumFields(); i++ {
		if field := s.Field(i); !field.Exported() && p.classes.of(field.Type()) == Int && catalog.TunesRetries(field.Name()) {
			return !catalog.Standard(field.Pkg().Path())
		}
	}
	return false
}
