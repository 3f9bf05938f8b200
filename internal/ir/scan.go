package ir

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
)

// A change is a function that may alter what a field or variable holds, without setting it.
type change struct {
	origin string
	by     *function
}

// A scanner notes what one function does by itself, which costs far less than lowering it.
type scanner struct {
	*Package
	fn       *function
	mentions []string // origins that hold a client or policy
	turns    bool     // it sets a knob of something
	changes  []change
}

func (p *Package) scan(fn *function) []change {
	s := scanner{Package: p, fn: fn}
	ast.Inspect(fn.node, func(n ast.Node) bool {
		_, comment := n.(*ast.CommentGroup)
		if n != nil && !comment {
			fn.Size++
			s.visit(n)
		}
		return !comment
	})
	if fn.obj != nil {
		sig := fn.obj.Signature()
		fn.HidesFailure = sig.Results().Len() == 0 && !slices.ContainsFunc(slices.Collect(sig.Params().Variables()), func(v *types.Var) bool {
			return p.classes.of(v.Type()) == Function
		})
	}
	if s.turns {
		for _, origin := range s.mentions {
			s.changes = append(s.changes, change{origin, fn})
		}
	}
	fn.direct = fn.Reach
	slices.Sort(fn.calls)
	fn.calls = slices.Compact(fn.calls)
	fn.Refs = slices.Compact(slices.Sorted(slices.Values(append(fn.Refs, fn.calls...))))
	return s.changes
}

func (s *scanner) visit(n ast.Node) {
	s.fn.Reach |= s.handsOn(n)
	switch n := n.(type) {
	case *ast.Ident:
		if fn, ok := s.info.Uses[n].(*types.Func); ok && fn.Pkg() != nil && !catalog.Standard(fn.Pkg().Path()) {
			s.fn.calls = append(s.fn.calls, SymbolOf(s.concrete(fn)))
		}
		s.mention(n)
	case *ast.SelectorExpr:
		s.mention(n)
		s.selects(n)
	case *ast.CallExpr:
		s.call(n)
	case *ast.CompositeLit:
		s.made(pointee(s.info.TypeOf(n)))
	case *ast.ValueSpec:
		if n.Type != nil && len(n.Values) == 0 && s.classes.of(s.info.TypeOf(n.Type)) == Struct {
			s.made(s.info.TypeOf(n.Type))
		}
	case *ast.AssignStmt:
		for i, lhs := range n.Lhs {
			s.assigned(lhs)
			if n.Tok == token.ASSIGN {
				s.noteWrite(lhs, n.Rhs[min(i, len(n.Rhs)-1)])
			} else {
				s.noteWrite(lhs, lhs)
			}
		}
		if _, literal := n.Rhs[0].(*ast.FuncLit); literal && n.Tok == token.ASSIGN && s.localVar(n.Lhs[0]) != nil {
			s.fn.Reach |= Repeats // it may call itself
		}
	case *ast.IncDecStmt:
		s.assigned(n.X)
		s.noteWrite(n.X, n.X)
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			s.fn.Reach |= Waits
		} else if n.Op == token.AND {
			s.addWriter(s.origin(n.X), s.fn)
			s.changed(n.X)
			s.noteWrite(n.X, nil)
		}
	case *ast.RangeStmt:
		if !s.overItems(n) {
			s.fn.Reach |= Repeats
		}
	case *ast.ForStmt, *ast.LabeledStmt:
		s.fn.Reach |= Repeats
	}
}

// origin returns the origin of the field or variable that e is, or "".
func (s *scanner) origin(e ast.Expr) string {
	if v := s.globalVar(e); v != nil {
		return s.originOf(v, nil)
	}
	if e, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		if v, ok := s.info.Uses[e.Sel].(*types.Var); ok && v.IsField() && v.Pkg() == s.types {
			return s.originOf(v, fieldOwner(s.info.Selections[e]))
		}
	}
	return ""
}

// selects notes a field that has a default, and a method that may change a package variable.
func (s *scanner) selects(e *ast.SelectorExpr) {
	switch sel := s.info.Selections[e]; {
	case sel == nil:
	case sel.Kind() == types.FieldVal:
		if class := s.classes.of(sel.Type()); class.Numeric() {
			if value, _ := readTag(tagOf(fieldOwner(sel), sel.Obj().(*types.Var))); value != "" {
				s.fn.Reach, s.fn.assembly = s.fn.Reach|ReadsSettings, true
			}
		}
	case s.classes.of(sel.Recv()) == Struct && !configurable(sel.Recv()) && s.globalVar(e.X) != nil:
		if _, pointer := sel.Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer); pointer {
			s.shared[s.origin(e.X)] = true
		}
	}
}

// changed notes that a part of a package variable may be written through its address.
func (s *scanner) changed(e ast.Expr) {
	for {
		selector, ok := ast.Unparen(e).(*ast.SelectorExpr)
		if !ok || s.info.Selections[selector] == nil {
			break
		}
		e = selector.X
	}
	if s.globalVar(e) != nil {
		s.changes = append(s.changes, change{s.origin(e), s.fn})
	}
}

// fieldOwner returns the struct that declares a selected field.
func fieldOwner(sel *types.Selection) types.Type {
	t, path := sel.Recv(), sel.Index()
	for _, i := range path[:len(path)-1] {
		if s, ok := pointee(t).Underlying().(*types.Struct); ok {
			t = s.Field(i).Type()
		}
	}
	return t
}

func (s *scanner) mention(e ast.Expr) {
	if origin := s.origin(e); origin != "" {
		s.fn.Refs = append(s.fn.Refs, origin)
		if s.globalVar(e) != nil {
			s.fn.globals = append(s.fn.globals, origin)
		}
		if configurable(s.info.TypeOf(e)) {
			s.mentions = append(s.mentions, origin)
		}
	}
}

func (s *scanner) assigned(lhs ast.Expr) {
	s.addWriter(s.origin(lhs), s.fn)
	for {
		switch e := ast.Unparen(lhs).(type) {
		case *ast.SelectorExpr:
			if v, ok := s.info.Uses[e.Sel].(*types.Var); ok && isGlobal(v) && v.Pkg().Path() == "net/http" && !s.fn.test {
				s.ownDefault = true
			}
			if s.info.Selections[e] != nil && configurable(s.info.TypeOf(e.X)) {
				s.turns, s.fn.Reach = true, s.fn.Reach|Configures
			}
			lhs = e.X
		case *ast.IndexExpr:
			lhs = e.X
		case *ast.StarExpr:
			lhs = e.X
		case *ast.TypeAssertExpr:
			lhs = e.X
		default:
			return
		}
		if s.globalVar(lhs) != nil {
			s.changes = append(s.changes, change{s.origin(lhs), s.fn})
		}
	}
}

// made notes that the function makes a value of type t.
func (s *scanner) made(t types.Type) {
	if configurable(t) {
		s.fn.Reach, s.fn.assembly = s.fn.Reach|Configures|Builds, true
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil || catalog.Standard(named.Obj().Pkg().Path()) {
		return
	}
	typeSymbol := TypeSymbol(&Type{Pkg: named.Obj().Pkg().Path(), Name: named.Obj().Name()})
	s.fn.made, s.fn.Refs = append(s.fn.made, typeSymbol), append(s.fn.Refs, typeSymbol)
	// An interface may lead to its methods.
	if named.NumMethods() <= 8 {
		for m := range named.Methods() {
			s.fn.Refs = append(s.fn.Refs, SymbolOf(m))
		}
	}
	if st, ok := named.Underlying().(*types.Struct); ok && named.Obj().Pkg() == s.types {
		for field := range st.Fields() {
			s.addWriter(s.originOf(field, named), s.fn)
		}
	}
}

func (s *scanner) call(e *ast.CallExpr) {
	tv := s.info.Types[e.Fun]
	if tv.IsBuiltin() {
		if id, ok := e.Fun.(*ast.Ident); ok && id.Name == "new" {
			s.made(pointee(s.info.TypeOf(e)))
		}
		return
	}
	if tv.IsType() && s.classes.of(tv.Type) == Function && hasMethod(tv.Type, "RoundTrip") {
		s.transports[ast.Unparen(e.Args[0])] = true
	}
	if tv.Type == nil || tv.IsType() {
		return
	}
	sig, ok := tv.Type.Underlying().(*types.Signature)
	if !ok {
		return
	}
	fn, _ := typeutil.Callee(s.info, e).(*types.Func)
	c := s.calleeOf(s.concrete(fn), sig)
	_, row := c.Row()
	s.fn.Reach |= c.Reach()
	s.noteWiring(e, c, row)
	if row.Role == catalog.Set {
		s.turns = true
	}
	if row.Role == catalog.Unlisted {
		for _, arg := range e.Args {
			if configurable(s.info.TypeOf(arg)) {
				s.changes = append(s.changes, change{s.origin(arg), s.fn})
			}
		}
	}
}

// calleeOf is classes.callee with a memory.
func (p *Package) calleeOf(fn *types.Func, sig *types.Signature) *Callee {
	if fn == nil {
		return p.classes.callee(nil, sig)
	}
	if p.callees[fn] == nil {
		p.callees[fn] = p.classes.callee(fn, sig)
	}
	return p.callees[fn]
}

// Reach returns what a call of c does, as far as its declaration and the catalog show.
func (c *Callee) Reach() Reach {
	lib, row := c.Row()
	switch {
	case c.Is(Stream), row.Role == catalog.Send && max(row.Protocol, lib.Protocol) == catalog.Connect:
		return Sends | Dials
	case row.Role == catalog.Make && row.Protocol == catalog.Connect:
		return Sends | Dials | Configures
	case c.Is(RPC), row.Role == catalog.Send:
		return Sends
	}
	switch row.Role {
	case catalog.Run:
		return Repeats | Waits | Configures
	case catalog.Make, catalog.Set:
		return Configures
	case catalog.WithDeadline:
		return Limits
	case catalog.Sleep, catalog.After, catalog.NewTimer, catalog.Tick:
		return Waits
	case catalog.Unlisted:
		if c.Opaque() {
			return CallsOpaque | SeesFailure
		}
	}
	return 0
}
