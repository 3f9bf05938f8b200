package ir

import (
	"cmp"
	"go/types"
	"iter"
	"maps"
	"slices"
)

// What a summary may cost, in syntax nodes.
const (
	ownBudget        = 60_000 // for a package that is being worked on
	dependencyBudget = 6_000  // for one from a released module
)

// Export returns what importers need to know, in order of name. It stands alone,
// because the summaries of indirect imports do not arrive in every host.
//
// Of a dependency it keeps only the code that callers configure or learn
// from: retry libraries, constructors of clients, and makers of errors.
func (p *Package) Export(dependency bool) []Symbol {
	kept := make(map[string]Symbol)
	for name, s := range p.symbols {
		if s.Idempotent || s.Retries > 0 {
			kept[name] = s.withoutCode()
		}
	}
	var next []string
	whole := dependency && p.isRetryLibrary()
	networked := dependency && slices.ContainsFunc(p.funcs, func(fn *function) bool { return fn.Reaches(Dials) })
	for _, fn := range p.funcs {
		if fn.obj == nil || !fn.obj.Exported() {
			continue
		}
		fn.Networked = networked && fn.obj.Signature().Recv() != nil
		if fn.Reaches(Operates | Waits) {
			kept[fn.Name] = fn.withoutCode()
		}
		if whole || p.worthExporting(fn, dependency) {
			next = append(next, fn.Name)
		}
	}
	budget := dependencyBudget
	if !dependency {
		budget, next = ownBudget, slices.Concat(p.funcVars(), next, p.foreignMethods())
	}

	seen := make(map[string]bool)
	for len(next) > 0 {
		level := next
		next = nil
		for _, name := range level {
			s := p.Symbol(name)
			if s == nil || seen[name] {
				continue
			}
			seen[name] = true
			switch {
			case s.Size <= budget && (s.Writers != nil || s.Func() != nil):
				budget -= s.Size
				kept[name], next = *s, append(next, s.Refs...)
			case s.Reach != 0 || s.Idempotent:
				kept[name] = s.withoutCode()
			}
		}
	}
	return slices.SortedFunc(maps.Values(kept), func(a, b Symbol) int { return cmp.Compare(a.Name, b.Name) })
}

func (s *Symbol) withoutCode() Symbol {
	return Symbol{Name: s.Name, Module: s.Module, Reach: s.Reach, Networked: s.Networked, HidesFailure: s.HidesFailure, Retries: s.Retries, Idempotent: s.Idempotent}
}

func (p *Package) worthExporting(fn *function, dependency bool) bool {
	sig := fn.obj.Signature()
	if !dependency {
		// A small method may count attempts or reset a delay.
		return fn.Reaches(Sends|Configures|Waits|Limits) || fn.Reaches(CallsOpaque) && fn.Reaches(Repeats) ||
			p.bearsOnRetries(sig) || sig.Recv() != nil && sig.Results().Len() == 0 && fn.Size <= smallFunc/4
	}
	c := p.classes.callee(nil, sig)
	return fn.Size <= helperFunc/2 && !fn.Reaches(Sends) && sig.Recv() == nil && len(c.Results) == 1 && (c.Results[0] == Option && fn.Reaches(Configures) && fn.Size <= smallFunc ||
		c.Results[0] == Error && fn.Size <= smallFunc/2 && !fn.Reaches(CallsOpaque) && !slices.Contains(c.Params, Error))
}

// retries reports whether fn looks like a retry helper.
func (p *Package) retries(fn *function) bool {
	if fn.obj == nil || !fn.obj.Exported() || !fn.Reaches(Repeats) || !fn.Reaches(CallsOpaque) || !fn.Reaches(Waits) || fn.Reaches(Sends) {
		return false
	}
	c := p.classes.callee(nil, fn.obj.Signature())
	return slices.Contains(c.Params[1:], Function) && c.Fails()
}

// isRetryLibrary reports whether the package is a small one with a retry helper,
// which cannot be understood without its options and policies.
func (p *Package) isRetryLibrary() bool {
	size := 0
	for _, fn := range p.funcs {
		size += fn.Size
	}
	return size <= dependencyBudget && slices.ContainsFunc(p.funcs, p.retries)
}

// funcVars returns the exported variables that hold functions.
func (p *Package) funcVars() []string {
	var names []string
	for _, name := range p.types.Scope().Names() {
		if v, ok := p.types.Scope().Lookup(name).(*types.Var); ok && v.Exported() && p.classes.of(v.Type()) == Function {
			names = append(names, globalName(v))
		}
	}
	return names
}

// foreignMethods returns the methods of other packages' types that this
// package's API hands out. An importer can call them without importing their package.
func (p *Package) foreignMethods() []string {
	var names []string
	seen := make(map[types.Type]bool)
	var visit func(t types.Type, depth int)
	visit = func(t types.Type, depth int) {
		if t = types.Unalias(t); seen[t] || depth > 2 {
			return
		}
		seen[t] = true
		switch t := t.(type) {
		case *types.Named:
			if t.Obj().Pkg() != p.types {
				depth++
			}
			for m := range methodsOf(t) {
				if known := p.imported[SymbolOf(m)] != nil; m.Exported() && (known || depth == 0) {
					if known {
						names = append(names, SymbolOf(m))
					}
					visit(m.Signature(), depth)
				}
			}
			visit(t.Underlying(), depth)
		case *types.Signature:
			for v := range t.Results().Variables() {
				visit(v.Type(), depth)
			}
		case *types.Struct:
			for field := range t.Fields() {
				if field.Exported() || field.Embedded() {
					visit(field.Type(), depth)
				}
			}
		case interface{ Elem() types.Type }:
			visit(t.Elem(), depth)
		}
	}
	scope := p.types.Scope()
	for _, name := range scope.Names() {
		if obj := scope.Lookup(name); obj.Exported() {
			visit(obj.Type(), 0)
		}
	}
	slices.Sort(names)
	return names
}

func methodsOf(t *types.Named) iter.Seq[*types.Func] {
	if iface, ok := t.Underlying().(*types.Interface); ok {
		return iface.Methods()
	}
	return t.Methods()
}
