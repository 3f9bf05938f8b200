package ir

import (
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
)

// holdsPolicy reports whether a field of owner says what a retry repeats, or how long it waits.
// Users may replace it, but like any setting it counts at its default.
func (p *Package) holdsPolicy(owner types.Type, field *types.Var) bool {
	if field.Pkg() != p.types {
		return false
	}
	switch t := field.Type().Underlying().(type) {
	case *types.Signature:
		return p.decides(t)
	case *types.Interface:
		const fewMethods = 4
		return t.NumMethods() <= fewMethods && slices.ContainsFunc(slices.Collect(t.Methods()), func(m *types.Func) bool { return p.decides(m.Signature()) })
	case *types.Slice, *types.Map:
		_, name := typeName(owner)
		return catalog.ListsRetried(name, field.Name())
	}
	return false
}

// decides reports whether a function judges a failure or computes a wait.
func (p *Package) decides(sig *types.Signature) bool {
	c := p.classes.callee(nil, sig)
	judges := (slices.Contains(c.Params, Error) || slices.Contains(c.Params, Response)) && slices.Contains(c.Results, Bool)
	return judges || slices.Contains(c.Results, Duration)
}

// isOption reports whether fn returns a function, and so sets what a user asks for, not a default.
func (fn *function) isOption() bool {
	if fn.obj == nil || fn.obj.Signature().Results().Len() != 1 {
		return false
	}
	_, ok := fn.obj.Signature().Results().At(0).Type().Underlying().(*types.Signature)
	return ok
}

// concrete returns the one method that a call of fn can run, if fn is a method of an
// interface that no other package can implement. Otherwise it returns fn.
func (p *Package) concrete(fn *types.Func) *types.Func {
	if fn == nil || fn.Exported() || fn.Pkg() != p.types || fn.Signature().Recv() == nil {
		return fn
	}
	iface, ok := fn.Signature().Recv().Type().Underlying().(*types.Interface)
	if !ok {
		return fn
	}
	if known := p.concretes[fn]; known != nil {
		return known
	}
	var found []*types.Func
	for _, other := range p.funcs {
		if other.obj != nil && !other.test && other.obj.Name() == fn.Name() && other.obj.Signature().Recv() != nil {
			found = append(found, other.obj)
		}
	}
	if p.concretes[fn] = fn; len(found) == 1 && types.Implements(types.NewPointer(pointee(found[0].Signature().Recv().Type())), iface) {
		p.concretes[fn] = found[0]
	}
	return p.concretes[fn]
}
