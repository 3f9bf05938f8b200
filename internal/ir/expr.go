package ir

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// longestText bounds a string constant. It leaves room for a gRPC service config.
const longestText = 4096

// expr lowers an expression that has one value.
func (b *builder) expr(e ast.Expr) Reg {
	e = ast.Unparen(e)
	tv := b.info.Types[e]
	if name, ok := e.(*ast.SelectorExpr); ok && tv.Value != nil && b.classOf(e) == Enum && types.Implements(tv.Type, errorInterface) {
		// An errno is known by its name, since its number depends on the platform.
		t := &Type{Pkg: b.info.Uses[name.Sel].Pkg().Path(), Name: name.Sel.Name}
		return b.value(Instr{Op: Global, Class: Error, Sym: t.Symbol(), Type: t})
	}
	if tv.Value != nil {
		return b.constant(e, tv)
	}
	if tv.IsNil() {
		return b.value(Instr{Op: Const})
	}
	switch e := e.(type) {
	case *ast.Ident:
		return b.ident(e, e)
	case *ast.SelectorExpr:
		return b.selector(e)
	case *ast.CallExpr:
		return b.call(e, Call, 0)
	case *ast.FuncLit:
		return b.closure(e)
	case *ast.CompositeLit:
		return b.literal(e, e)
	case *ast.StarExpr:
		if b.classOf(e) == Struct {
			return b.expr(e.X)
		}
		return b.value(Instr{Op: Load, Class: b.classOf(e), Sym: Deref, Args: []Reg{b.expr(e.X)}})
	case *ast.UnaryExpr:
		return b.unary(e)
	case *ast.BinaryExpr:
		if b.classOf(e) == Bool {
			return b.condition(e)
		}
		return b.value(Instr{Op: Binary, Tok: e.Op, Class: b.classOf(e), Args: []Reg{b.expr(e.X), b.expr(e.Y)}})
	case *ast.IndexListExpr:
		return b.expr(e.X)
	case *ast.IndexExpr:
		if _, generic := b.info.TypeOf(e.X).Underlying().(*types.Signature); generic {
			return b.expr(e.X)
		}
		return b.extract(b.tuple(e), 0)
	case *ast.TypeAssertExpr:
		return b.expr(e.X)
	case *ast.SliceExpr:
		args := []Reg{b.expr(e.X)}
		for _, bound := range []ast.Expr{e.Low, e.High} {
			if bound != nil {
				args = append(args, b.expr(bound))
			}
		}
		return b.value(Instr{Op: Unknown, Class: b.classOf(e), Sym: "slice", Args: args})
	}
	return b.value(Instr{Op: Unknown, Class: b.classOf(e)})
}

// tuple lowers an expression that has several values.
func (b *builder) tuple(e ast.Expr) Reg {
	first := b.info.TypeOf(e)
	if t, ok := first.(*types.Tuple); ok {
		first = t.At(0).Type()
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return b.value(Instr{Op: Index, Class: b.classes.of(first), Args: []Reg{b.expr(e.X), b.expr(e.Index)}})
	case *ast.TypeAssertExpr:
		return b.assert(b.expr(e.X), b.info.TypeOf(e.Type))
	case *ast.UnaryExpr:
		return b.value(Instr{Op: Recv, Class: b.classOf(e.X), Args: []Reg{b.expr(e.X)}})
	}
	return b.expr(e)
}

// copied lowers an expression whose value is about to be stored or passed.
func (b *builder) copied(e ast.Expr) Reg {
	r := b.expr(e)
	switch ast.Unparen(e).(type) {
	case *ast.CompositeLit, *ast.CallExpr:
		return r
	}
	if b.classOf(e) != Struct {
		return r
	}
	return b.value(Instr{Op: Clone, Args: []Reg{r}})
}

func (b *builder) constant(e ast.Expr, tv types.TypeAndValue) Reg {
	in := Instr{Op: Const, Class: b.classes.of(tv.Type), node: e}
	switch tv.Value.Kind() {
	case constant.Bool:
		return b.boolean(constant.BoolVal(tv.Value))
	case constant.String:
		in.Class, in.Sym = String, constant.StringVal(tv.Value)
		if len(in.Sym) > longestText {
			in.Op, in.Sym = Unknown, ""
		}
	default:
		in.Num, _ = constant.Float64Val(constant.Real(tv.Value))
		if !in.Class.Numeric() {
			in.Class = Int
		}
	}
	return b.value(in)
}

func (b *builder) ident(id *ast.Ident, node ast.Expr) Reg {
	switch obj := b.info.ObjectOf(id).(type) {
	case *types.Var:
		return b.read(obj, node)
	case *types.Func:
		return b.value(Instr{Op: FuncValue, Callee: b.classes.callee(obj, obj.Signature()), node: node})
	}
	return b.value(Instr{Op: Unknown})
}

func (b *builder) selector(e *ast.SelectorExpr) Reg {
	sel := b.info.Selections[e]
	switch {
	case sel == nil:
		return b.ident(e.Sel, e)
	case sel.Kind() == types.FieldVal:
		r, _ := b.follow(b.expr(e.X), sel.Recv(), sel.Index())
		return r
	}
	fn := sel.Obj().(*types.Func)
	in := Instr{Op: FuncValue, Callee: b.classes.callee(fn, fn.Signature()), node: e}
	if sel.Kind() == types.MethodVal {
		in.Args = []Reg{b.receiver(e, sel)}
	}
	return b.value(in)
}

// receiver lowers the operand of a method, through any embedded fields.
func (b *builder) receiver(e *ast.SelectorExpr, sel *types.Selection) Reg {
	path := sel.Index()
	r, _ := b.follow(b.expr(e.X), sel.Recv(), path[:len(path)-1])
	return r
}

func (b *builder) unary(e *ast.UnaryExpr) Reg {
	switch e.Op {
	case token.NOT:
		return b.condition(e)
	case token.ARROW:
		return b.extract(b.tuple(e), 0)
	case token.AND:
		return b.address(e)
	}
	return b.value(Instr{Op: Binary, Tok: e.Op, Class: b.classOf(e), Args: []Reg{b.number(0), b.expr(e.X)}})
}

func (b *builder) address(e *ast.UnaryExpr) Reg {
	x := ast.Unparen(e.X)
	if lit, ok := x.(*ast.CompositeLit); ok {
		return b.literal(lit, e)
	}
	if b.classOf(x) == Struct {
		return b.expr(x)
	}
	if v := b.localVar(x); v != nil {
		b.noteWritten(v)
		return b.reg(v)
	}
	// Anything may be stored through the pointer.
	unknown := b.value(Instr{Op: Unknown, Class: b.classOf(x), Sym: "&"})
	if _, element := x.(*ast.IndexExpr); !element {
		b.assign(x, unknown, nil)
	}
	return unknown
}

// condition lowers a test to a value by branching, which keeps it tied to what it tests.
func (b *builder) condition(e ast.Expr) Reg {
	r, done := b.boolean(false), b.newLabel()
	b.test(e, false, done)
	b.emit(Instr{Op: Const, Dst: r, Class: Bool, Num: 1})
	b.mark(done)
	return r
}

var negated = map[token.Token]token.Token{
	token.EQL: token.NEQ, token.NEQ: token.EQL, token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR,
}

// test jumps to l if e has the value want.
func (b *builder) test(e ast.Expr, want bool, l label) {
	e = ast.Unparen(e)
	if not, ok := e.(*ast.UnaryExpr); ok && not.Op == token.NOT {
		b.test(not.X, !want, l)
		return
	}
	bin, ok := e.(*ast.BinaryExpr)
	switch {
	case !ok || b.info.Types[e].Value != nil:
		b.jumpIf(b.expr(e), token.EQL, b.boolean(want), Bool, l)
	case bin.Op == token.LOR && want, bin.Op == token.LAND && !want:
		b.test(bin.X, want, l)
		b.test(bin.Y, want, l)
	case bin.Op == token.LOR, bin.Op == token.LAND:
		skip := b.newLabel()
		b.test(bin.X, !want, skip)
		b.test(bin.Y, want, l)
		b.mark(skip)
	case want:
		b.jumpIf(b.expr(bin.X), bin.Op, b.expr(bin.Y), b.classOf(bin.X), l)
	default:
		b.jumpIf(b.expr(bin.X), negated[bin.Op], b.expr(bin.Y), b.classOf(bin.X), l)
	}
}

func (b *builder) closure(lit *ast.FuncLit) Reg {
	inner := b.lower(b.fn.Name, lit, b.info.TypeOf(lit).(*types.Signature), lit.Body, b)
	in := Instr{Op: Closure, Num: float64(len(b.fn.Closures)), node: lit}
	for i, v := range inner.captured {
		in.Args = append(in.Args, b.reg(v))
		if inner.fn.Captures[i].Written {
			b.noteWritten(v)
		}
	}
	b.fn.Closures = append(b.fn.Closures, inner.fn)
	return b.value(in)
}

// longestLiteral bounds the elements of a slice or map that are followed.
const longestLiteral = 48

// literal lowers a composite literal; node is the literal or its address.
func (b *builder) literal(lit *ast.CompositeLit, node ast.Expr) Reg {
	t := pointee(b.info.TypeOf(lit))
	if s, ok := t.Underlying().(*types.Struct); ok {
		return b.structLiteral(lit, node, t, s)
	}
	if len(lit.Elts) > longestLiteral {
		return b.value(Instr{Op: Unknown, Class: b.classes.of(t)})
	}
	if b.classes.of(t) == Map {
		r := b.value(Instr{Op: Alloc, Class: Map, Type: describe(t), node: node})
		for _, elt := range lit.Elts {
			kv := elt.(*ast.KeyValueExpr)
			b.emit(Instr{Op: SetIndex, Args: []Reg{r, b.expr(kv.Key), b.copied(kv.Value)}, exprs: []ast.Expr{2: kv.Value}})
		}
		return r
	}
	in := Instr{Op: List, exprs: lit.Elts}
	for _, elt := range lit.Elts {
		if kv, ok := elt.(*ast.KeyValueExpr); ok {
			in.Op, elt = Unknown, kv.Value
		}
		in.Args = append(in.Args, b.copied(elt))
	}
	return b.value(in)
}

func (b *builder) structLiteral(lit *ast.CompositeLit, node ast.Expr, t types.Type, s *types.Struct) Reg {
	r := b.value(Instr{Op: Alloc, Class: Struct, Type: describe(t), node: node})
	for i, elt := range lit.Elts {
		field := s.Field(i)
		if kv, ok := elt.(*ast.KeyValueExpr); ok {
			field, elt = b.info.Uses[kv.Key.(*ast.Ident)].(*types.Var), kv.Value
		}
		b.storeField(r, t, field, b.copied(elt), elt)
	}
	for field := range s.Fields() { // a client that is left out is a zero one, which its origin must see
		if b.classes.of(field.Type()) == Struct && b.originOf(field, t) != "" {
			b.storeField(r, t, field, b.loadField(r, t, field), nil)
		}
	}
	return r
}
