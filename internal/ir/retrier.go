package ir

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
)

// A Retrier tells how a function of a dependency repeats what it sends, as its
// source shows. The zero value says that it does, but not how often.
type Retrier struct {
	// Attempts is the count when nothing sets it. With a Count, it is the count when that field is zero.
	Attempts int
	// Count is the field that sets it, to Extra less than the attempts.
	Count *Tuning
	Extra int
	// Switch is a flag that must be On for anything to be repeated.
	Switch *Tuning
	On     bool
	// Library is the import path of the catalogued client that does the repeating, if one does.
	Library string
}

// A Tuning is a field by which the users of a dependency set its retries.
type Tuning struct {
	Types []string // that have the field
	Load  Instr
}

func (r *Retrier) tunable() bool {
	return r != nil && (r.Count != nil || r.Switch != nil || r.Library != "")
}

// DeriveRetriers gives a [Retrier] to each function that repeats all that it sends. It asks
// derive of those that may hold a retry, which returns nil if they do not; their callers inherit it.
func (p *Package) DeriveRetriers(derive func(Root) *Retrier) {
	hasClient := slices.ContainsFunc(p.types.Imports(), func(pkg *types.Package) bool {
		lib := catalog.Find(pkg.Path())
		return lib != nil && lib.Retry != nil && lib.Protocol == catalog.HTTP
	})
	// Without that, what a function cannot see into is no request.
	usesHTTP := slices.ContainsFunc(p.types.Imports(), func(pkg *types.Package) bool { return pkg.Path() == "net/http" })
	done := make(map[*function]bool)
	var visit func(fn *function)
	visit = func(fn *function) {
		if fn == nil || done[fn] || fn.obj == nil || fn.test || fn.Retries > 0 || !fn.Reaches(Operates) {
			return
		}
		done[fn] = true
		var inherited []*Retrier
		sends, repeats := fn.direct&Sends != 0, fn.direct&Repeats != 0 || fn.recursive
		for _, name := range fn.calls {
			visit(p.declared[name])
			switch callee := p.Symbol(name); {
			case callee == nil || name == fn.Name:
			case callee.Retrier != nil && callee.Module == p.Module:
				inherited = append(inherited, callee.Retrier)
			case callee.Reaches(Sends):
				sends = true
			case callee.Reaches(Repeats) && callee.Reaches(CallsOpaque) && callee.Reaches(Waits):
				repeats = true // a helper that takes a closure
			}
		}
		var own *Retrier
		if repeats && fn.Reaches(Waits) && (usesHTTP || fn.Reaches(Sends)) || hasClient && fn.direct&Sends != 0 {
			own = derive(Root{Symbol: fn.Symbol, Node: fn.node, Recursive: fn.recursive})
		}
		differs := func(r *Retrier) bool { return !reflect.DeepEqual(r, inherited[0]) }
		switch {
		case len(inherited) == 0:
			fn.Retrier = own
		case own != nil, sends, slices.ContainsFunc(inherited, differs):
			fn.Retrier = new(Retrier)
		default:
			fn.Retrier = inherited[0]
		}
		if fn.Retrier != nil {
			fn.Reach |= Sends // also through an interface
		}
	}
	for _, fn := range p.funcs {
		visit(fn)
	}
}

// TuningOf returns the field of a name that the package reads, or nil if there is none.
func (p *Package) TuningOf(name string) *Tuning {
	t := &Tuning{Load: Instr{Op: Load, Sym: name, Exported: ast.IsExported(name), Field: new(Field)}}
	for _, sel := range p.info.Selections {
		if field, ok := sel.Obj().(*types.Var); ok && field.Name() == name {
			pkg, owner := typeName(fieldOwner(sel))
			t.Types = append(t.Types, pkg+"."+owner)
			t.Load.Class = max(t.Load.Class, p.classes.of(field.Type()))
			t.Load.Field.Written = max(t.Load.Field.Written, p.written[field.Origin()])
		}
	}
	if t.Types = slices.Compact(slices.Sorted(slices.Values(t.Types))); t.Types == nil {
		return nil
	}
	return t
}

// isTunable reports whether the users of a dependency may set its retries.
func (p *Package) isTunable() bool {
	return slices.ContainsFunc(p.funcs, func(fn *function) bool { return fn.Retrier.tunable() })
}
