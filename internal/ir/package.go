package ir

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
)

// A Package holds the symbols of one package, and those that its imports export.
// It lowers a function only when its code is asked for.
type Package struct {
	Module string

	fset       *token.FileSet
	types      *types.Package
	info       *types.Info
	classes    classes
	callees    map[*types.Func]*Callee
	concretes  map[*types.Func]*types.Func // see [Package.concrete]
	states     map[*types.Var]bool         // the fields that are changed other than to configure
	transports map[ast.Node]bool           // the function literals that are converted to a RoundTripper
	consumers  []consumer                  // the queues and brokers that it uses
	written    map[*types.Var]Written
	shared     map[string]bool // the struct variables whose methods may change them
	writes     []write         // until they are judged
	ownDefault bool
	points     bool // statements are marked; see [Package.WithPoints]

	funcs    []*function // in source order
	symbols  map[string]*Symbol
	imported map[string]*Symbol
	declared map[string]*function
	digester *digester // nil until a digest is asked for
}

// A function is a function or variable initializer of the package.
type function struct {
	*Symbol
	node  ast.Node
	obj   *types.Func // nil for an initializer
	nodes []ast.Node  // in preorder, once one is named

	calls     []string // the functions among Refs
	recursive bool
	test      bool // it is in a test file
	sketch
}

// NewPackage indexes a package, given the summaries of its imports.
func NewPackage(fset *token.FileSet, pkg *types.Package, info *types.Info, files []*ast.File, module string, imports [][]Symbol) *Package {
	p := &Package{
		Module: module, fset: fset, types: pkg, info: info, classes: make(classes), callees: make(map[*types.Func]*Callee),
		concretes: make(map[*types.Func]*types.Func),
		symbols:   make(map[string]*Symbol), imported: make(map[string]*Symbol), declared: make(map[string]*function),
		states: make(map[*types.Var]bool), shared: make(map[string]bool), written: make(map[*types.Var]Written), transports: make(map[ast.Node]bool),
	}
	for _, symbols := range imports {
		for i := range symbols {
			// One import may have left out the code that another has kept.
			if s := &symbols[i]; p.imported[s.Name].detail() <= s.detail() {
				p.imported[s.Name] = s
			}
		}
	}
	for _, file := range files {
		first := len(p.funcs)
		for _, decl := range file.Decls {
			p.declare(decl)
		}
		for _, fn := range p.funcs[first:] {
			fn.Generated = ast.IsGenerated(file)
		}
	}
	p.findConsumers(files)
	var changes []change
	for _, fn := range p.funcs {
		changes = append(changes, p.scan(fn)...)
	}
	for _, c := range changes {
		p.addWriter(c.origin, c.by)
	}
	p.spreadReach()
	p.findWiring()
	p.findFixed()
	for _, fn := range p.funcs {
		switch lower := fn.lower; {
		case fn.injects:
			fn.lower = func() *Func { code := lower(); p.addSignatures(code); return code }
		case p.worthLowering(fn):
		case fn.bearsOnWiring():
			fn.OnlyWired = true
		default:
			fn.lower = nil
		}
	}
	return p
}

// detail ranks the forms in which imports may have kept one symbol.
func (s *Symbol) detail() int {
	switch {
	case s == nil:
		return 0
	case s.Code == nil && s.Writers == nil && s.Methods == nil:
		return 1
	case s.Spare:
		return 2
	}
	return 3
}

// Symbol returns the symbol of that name, or nil.
func (p *Package) Symbol(name string) *Symbol {
	if s, ok := p.symbols[name]; ok {
		return s
	}
	return p.imported[name]
}

// Holds reports whether some function of the package, or one that it can call, may do any of the things in r.
func (p *Package) Holds(r Reach) bool {
	for _, symbols := range []map[string]*Symbol{p.symbols, p.imported} {
		for _, s := range symbols {
			if s.Reaches(r) {
				return true
			}
		}
	}
	return false
}

// A Root is a function of the package that may reach an operation.
type Root struct {
	*Symbol
	Node      ast.Node // *ast.FuncDecl or *ast.ValueSpec
	Recursive bool
	Test      bool // it is in a test file
	Variadic  bool
}

// Roots returns the functions in which there may be something to judge, in source order.
func (p *Package) Roots() []Root {
	var roots []Root
	for _, fn := range p.funcs {
		if fn.Wires || fn.Reaches(Sends|Configures|Listens) || fn.Reaches(CallsOpaque) && fn.Reaches(Repeats|Requeues) {
			roots = append(roots, Root{fn.Symbol, fn.node, fn.recursive, fn.test, fn.obj != nil && fn.obj.Signature().Variadic()})
		}
	}
	return roots
}

func (p *Package) declare(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		obj, ok := p.info.Defs[decl.Name].(*types.Func)
		if !ok || decl.Body == nil {
			return
		}
		fn := p.add(SymbolOf(obj), decl)
		_, name := funcName(obj)
		fn.obj = obj
		fn.lower = func() *Func { return p.lower(p.types.Name()+"."+name, decl, obj.Signature(), decl.Body, nil).fn }
		readDirectives(decl.Doc, fn.Symbol)
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.ValueSpec:
				if decl.Tok == token.VAR {
					p.declareVars(spec)
				}
			case *ast.TypeSpec:
				p.declareMethods(spec)
			}
		}
	}
}

func (p *Package) declareVars(spec *ast.ValueSpec) {
	fn := p.add(p.types.Path()+"."+spec.Names[0].Name+"=", spec)
	fn.lower = func() *Func {
		b := p.newBuilder(p.types.Name()+"."+spec.Names[0].Name, spec, nil)
		b.valueSpec(spec)
		b.finish()
		return b.fn
	}
	for _, name := range spec.Names {
		if v, ok := p.info.Defs[name].(*types.Var); ok {
			origin := p.originOf(v, nil)
			if p.addWriter(origin, fn); p.symbols[origin] != nil {
				p.symbols[origin].Variable = p.classes.of(v.Type()) != Function
			}
		}
	}
}

// findFixed marks the package variables that keep the value of their initializer.
func (p *Package) findFixed() {
	presets := make(map[types.Type]int)
	for _, init := range p.info.InitOrder {
		presets[init.Lhs[0].Type()]++
	}
	for _, init := range p.info.InitOrder {
		v := init.Lhs[0]
		class := p.classes.of(v.Type())
		if s := p.symbols[globalName(v)]; s != nil && len(s.Writers) == 1 && !p.shared[s.Name] && (class == Struct || class.Scalar()) {
			// Another package may fill in a lone exported config, but hardly one of several presets.
			s.Fixed, s.Whole = true, !v.Exported() || presets[v.Type()] > 1
		}
	}
}

// declareMethods adds a symbol for each method of an interface that has a directive.
func (p *Package) declareMethods(spec *ast.TypeSpec) {
	iface, ok := spec.Type.(*ast.InterfaceType)
	if !ok {
		return
	}
	for _, method := range iface.Methods.List {
		if s := (&Symbol{Module: p.Module}); len(method.Names) == 1 && readDirectives(method.Doc, s) {
			s.Name = SymbolOf(p.info.Defs[method.Names[0]].(*types.Func))
			p.symbols[s.Name] = s
		}
	}
}

func (p *Package) add(name string, node ast.Node) *function {
	if p.symbols[name] != nil { // init, or _
		name = fmt.Sprint(name, "#", len(p.funcs))
	}
	fn := &function{Symbol: &Symbol{Name: name, Module: p.Module}, node: node}
	fn.test = strings.HasSuffix(p.fset.File(node.Pos()).Name(), "_test.go")
	p.funcs, p.symbols[name], p.declared[name] = append(p.funcs, fn), fn.Symbol, fn
	return fn
}

// originOf names the symbol that tells what a package variable, or a field of
// owner, may hold. It returns "" for a field that other packages can set, unless it is a policy, and if it does not matter.
func (p *Package) originOf(v *types.Var, owner types.Type) string {
	class := p.classes.of(v.Type())
	if class == Function && !v.IsField() { // only tests replace these
		return globalName(v)
	}
	if !v.IsField() && v.Exported() && !catalog.Standard(v.Pkg().Path()) && catalog.Find(v.Pkg().Path()) == nil &&
		(class.Scalar() || class == Struct || class == Other || class == Abstract) { // it may be a default
		return globalName(v)
	}
	isPolicy := v.IsField() && p.holdsPolicy(owner, v)
	if v.Exported() && !isPolicy || v.Pkg() != p.types {
		return ""
	}
	if !v.IsField() {
		if class == Error || class == Context || class >= Signal && class <= Channel {
			return ""
		}
		return globalName(v)
	}
	_, name := typeName(owner)
	switch {
	case name == "":
	case isPolicy, class == Option, class == Abstract, class == Function, class == Closer && types.IsInterface(v.Type()),
		class == Struct && configurable(v.Type()), p.holdsCount(v.Type()):
		return p.types.Path() + "." + name + "." + v.Name()
	}
	return ""
}

func (p *Package) addWriter(origin string, fn *function) {
	if origin == "" || fn.test { // what a test injects says nothing of the program
		return
	}
	if !strings.HasPrefix(origin, p.types.Path()+".") {
		if s := p.imported[origin]; s != nil && s.Variable {
			delete(p.imported, origin) // its default does not hold here
		}
		return
	}
	if field := origin[strings.LastIndex(origin, ".")+1:]; fn.isOption() && token.IsExported(field) && origin != p.types.Path()+"."+field {
		return // only the default of an exported field is known
	}
	s := p.symbols[origin]
	if s == nil {
		s = &Symbol{Name: origin, Module: p.Module}
		p.symbols[origin] = s
	}
	if n := len(s.Writers); n == 0 || s.Writers[n-1] != fn.Name {
		s.Writers = append(s.Writers, fn.Name)
		s.Refs = s.Writers
	}
}

// spreadReach gives each function the reach of its callees, and finds recursion.
func (p *Package) spreadReach() {
	// Tarjan's algorithm finishes each cycle of calls after all that it calls.
	order, low := make(map[*function]int), make(map[*function]int)
	var stack []*function
	var visit func(fn *function)
	visit = func(fn *function) {
		order[fn] = len(order) + 1
		low[fn] = order[fn]
		base := len(stack)
		stack = append(stack, fn)
		for _, name := range fn.calls {
			if callee := p.declared[name]; callee != nil {
				if order[callee] == 0 {
					visit(callee)
				}
				if l, open := low[callee]; open {
					low[fn] = min(low[fn], l)
				}
			}
			if s := p.Symbol(name); s != nil && s.HidesFailure {
				fn.Reach |= s.Reach &^ (SeesFailure | Listens)
			} else if s != nil {
				fn.Reach |= s.Reach &^ Listens
			}
		}
		if low[fn] < order[fn] {
			return
		}
		for _, member := range stack[base:] {
			member.recursive = len(stack) > base+1 || slices.Contains(fn.calls, fn.Name)
			if member.Reach |= fn.Reach; member.recursive {
				member.Reach |= Repeats
			}
			delete(low, member)
		}
		stack = stack[:base]
	}
	for _, fn := range p.funcs {
		if order[fn] == 0 {
			visit(fn)
		}
	}
}

// Sizes of functions, in syntax nodes.
const (
	smallFunc  = 120 // followed, whatever it does
	helperFunc = 600 // followed if its signature or its calls bear on retries
)

func (p *Package) worthLowering(fn *function) bool {
	switch {
	case fn.Reaches(Operates | Configures | Requeues | Listens), fn.Size <= smallFunc:
		return true
	case fn.Size > helperFunc:
		return false
	}
	return fn.obj == nil || fn.Reaches(Waits) || p.bearsOnRetries(fn.obj.Signature())
}

// bearsOnRetries reports whether a function might judge a failure, make an error or compute a delay.
func (p *Package) bearsOnRetries(sig *types.Signature) bool {
	c := p.classes.callee(nil, sig)
	params := c.Params[1:]
	if recv := sig.Recv(); recv != nil && types.Implements(types.NewPointer(pointee(recv.Type())), errorInterface) {
		return true
	}
	takes := func(classes ...Class) bool {
		return slices.ContainsFunc(params, func(c Class) bool { return slices.Contains(classes, c) })
	}
	gives := func(classes ...Class) bool {
		return slices.ContainsFunc(c.Results, func(c Class) bool { return slices.Contains(classes, c) })
	}
	return takes(Error, Request, Response, Reader, Option) || gives(Duration, Context, Request, Option, Function) ||
		gives(Bool, Error) && takes(Int, Enum) || len(c.Results) == 1 && gives(Bool, Error) && takes(String) && sig.Recv() == nil
}
