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
	wiringBudget     = 40_000 // more, for the code that only wiring needs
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
	tunable := dependency && p.isTunable()
	if dependency {
		p.keep(kept, next, dependencyBudget, false, nil)
		if tunable {
			p.keepSetup(kept)
		}
	} else {
		p.keep(kept, slices.Concat(p.funcVars(), p.presets(), next, p.foreignMethods()), ownBudget, false, nil)
		p.keep(kept, p.wiringAPI(), wiringBudget, true, nil)
	}
	symbols := slices.SortedFunc(maps.Values(kept), func(a, b Symbol) int { return cmp.Compare(a.Name, b.Name) })
	for i := 0; dependency && i < len(symbols); i++ { // the wiring ends at its API
		s := &symbols[i]
		if s.Wires, s.Omitted = false, false; !tunable {
			s.Reach, s.Constructs = s.Reach&^wiringReach, false
		}
	}
	return symbols
}

// keep adds the code of some symbols to kept, and then of all that they refer to, as far as the budget goes.
// It passes over those that skip, which may be nil, rules out.
func (p *Package) keep(kept map[string]Symbol, next []string, budget int, wiring bool, skip func(*Symbol) bool) {
	seen := make(map[string]bool)
	// Generated code is mostly codecs, and no author could shorten it. For wiring, it gets what the rest leaves over.
	var last []string
	for len(next)+len(last) > 0 {
		leftOver := len(next) == 0
		if leftOver {
			next, last = last[:1:1], last[1:]
		}
		name := next[0]
		s := p.Symbol(name)
		if next = next[1:]; s == nil || seen[name] || skip != nil && skip(s) {
			continue
		}
		if wiring && s.Generated && !leftOver {
			last = append(last, name)
			continue
		}
		seen[name] = true
		switch known := kept[name]; {
		case known.detail() > 1:
			next = append(next, s.Refs...)
		case (wiring || !s.OnlyWired && !s.Spare) && s.Size <= budget && (s.Writers != nil || s.Methods != nil || s.Embedded != nil || s.Func() != nil):
			budget -= s.Size
			whole := *s
			whole.Spare, whole.summary = wiring, nil
			kept[name], next = whole, append(next, s.Refs...)
		case s.Reach&^wiringReach != 0 || s.Idempotent || wiring && s.Reach != 0:
			summary := s.withoutCode()
			summary.Omitted = s.Omitted || wiring && s.Size > budget && !s.Generated
			kept[name] = summary
		}
	}
}

// keepSetup adds the code that builds the clients of a dependency, so that its users' options can be followed to its retries.
func (p *Package) keepSetup(kept map[string]Symbol) {
	var setup []string
	for _, name := range p.wiringAPI() {
		if s := p.symbols[name]; s != nil && s.Methods != nil {
			t := *s
			t.Methods, t.Refs = nil, nil
			kept[name] = t
		} else if s != nil && !s.works() {
			setup = append(setup, name)
		}
	}
	p.keep(kept, setup, dependencyBudget, true, (*Symbol).works)
}

// works reports whether a function does some of the program's work, rather than build a part of it.
func (s *Symbol) works() bool { return s.Reaches(Operates) && !s.Constructs }

// withoutCode returns the symbol as its summary alone.
func (s *Symbol) withoutCode() Symbol {
	return Symbol{Name: s.Name, Module: s.Module, Reach: s.Reach, Constructs: s.Constructs, Omitted: s.Omitted, Generated: s.Generated, Networked: s.Networked, HidesFailure: s.HidesFailure, Retries: s.Retries, Retrier: s.Retrier, Idempotent: s.Idempotent}
}

// Summary returns the symbol without its code, and always the same one.
func (s *Symbol) Summary() *Symbol {
	if s.summary == nil {
		summary := s.withoutCode()
		summary.Size = s.Size
		s.summary = &summary
	}
	return s.summary
}

// wiringAPI returns what an importer may use to put a program together, constructors first.
func (p *Package) wiringAPI() []string {
	var first, rest []string
	for _, fn := range p.funcs {
		switch {
		case fn.obj == nil || !fn.obj.Exported() || fn.test || !fn.bearsOnWiring():
		case fn.obj.Signature().Recv() == nil:
			first = append(first, fn.Name)
		default:
			rest = append(rest, fn.Name)
		}
	}
	scope := p.types.Scope()
	for _, name := range scope.Names() {
		if obj := scope.Lookup(name); obj.Exported() {
			t := Type{Pkg: p.types.Path(), Name: name}
			if _, variable := obj.(*types.Var); variable {
				first = append(first, t.Symbol())
			}
			first = append(first, TypeSymbol(&t))
		}
	}
	return append(first, rest...)
}

// presets returns the exported structs that nothing changes, such as a default policy.
func (p *Package) presets() []string {
	var names []string
	for _, init := range p.info.InitOrder {
		v := init.Lhs[0]
		if s := p.symbols[globalName(v)]; v.Exported() && s != nil && s.Fixed && p.classes.of(v.Type()) == Struct {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return names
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
