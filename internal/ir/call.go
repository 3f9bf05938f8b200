package ir

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
)

// call lowers a call; op is Call, Go or Defer.
func (b *builder) call(e *ast.CallExpr, op Op, traits Trait) Reg {
	fun := ast.Unparen(e.Fun)
	if b.info.Types[fun].IsType() {
		return b.conversion(e)
	}
	obj := typeutil.Callee(b.info, e)
	if builtin, ok := obj.(*types.Builtin); ok {
		if op != Call {
			return 0
		}
		return b.builtin(builtin.Name(), e)
	}
	sig, ok := b.info.TypeOf(fun).Underlying().(*types.Signature)
	if !ok { // a type parameter
		return b.value(Instr{Op: Unknown})
	}

	fn, _ := obj.(*types.Func)
	in := Instr{Op: op, node: e}
	selector, _ := fun.(*ast.SelectorExpr)
	sel := b.info.Selections[selector]
	switch {
	case sel != nil && sel.Kind() == types.MethodVal:
		r := b.receiver(selector, sel)
		if b.classes.of(fn.Signature().Recv().Type()) == Struct {
			r = b.value(Instr{Op: Clone, Args: []Reg{r}})
		}
		in.Args, in.exprs = []Reg{r}, []ast.Expr{selector.X}
	case fn == nil || fn.Signature().Recv() != nil:
		fn, in.Args, in.exprs = nil, []Reg{b.expr(fun)}, []ast.Expr{fun}
	}
	in.Callee = b.classes.callee(b.concrete(fn), sig)
	in.Callee.Trait |= traits
	in.Callee.Text = CalleeText(fun)
	in.Callee.Target = b.target(in.Callee, e, sig)
	for _, arg := range e.Args {
		if keyed(b.info.TypeOf(arg)) {
			in.Callee.Trait |= Keyed
		}
	}
	b.arguments(&in, e, sig)
	return b.value(in)
}

// arguments adds the arguments of e to in, with the variadic ones in one list.
func (b *builder) arguments(in *Instr, e *ast.CallExpr, sig *types.Signature) {
	var regs []Reg
	exprs := e.Args
	if tuple, ok := b.soleType(e).(*types.Tuple); ok {
		regs, exprs = b.values(e.Args, tuple.Len()), make([]ast.Expr, tuple.Len())
	} else {
		for _, arg := range e.Args {
			regs = append(regs, b.copied(arg))
		}
	}
	if fixed := sig.Params().Len() - 1; sig.Variadic() && !e.Ellipsis.IsValid() {
		rest := b.value(Instr{Op: List, Args: regs[fixed:], exprs: exprs[fixed:]})
		regs, exprs = append(regs[:fixed:fixed], rest), exprs[:fixed]
	}
	in.Args, in.exprs = append(in.Args, regs...), append(in.exprs, exprs...)
}

func (b *builder) soleType(e *ast.CallExpr) types.Type {
	if len(e.Args) != 1 {
		return nil
	}
	return b.info.TypeOf(e.Args[0])
}

// target returns the type that a call of errors.As or AsType, or of a namesake, looks for.
func (b *builder) target(c *Callee, e *ast.CallExpr, sig *types.Signature) *Type {
	switch {
	case path.Ext("."+c.Text) == ".As" && len(e.Args) == 2 && b.classOf(e.Args[0]) == Error && !c.Is(Method) && slices.Equal(c.Results, []Class{Bool}):
		return describe(pointee(b.info.TypeOf(e.Args[1])))
	case c.Pkg == "errors" && c.Name == "AsType":
		return describe(sig.Results().At(0).Type())
	}
	return nil
}

// CalleeText returns a short spelling of a callee, such as "client.Do".
func CalleeText(fun ast.Expr) string {
	switch fun := ast.Unparen(fun).(type) {
	case *ast.Ident:
		return fun.Name
	case *ast.IndexExpr:
		return CalleeText(fun.X)
	case *ast.IndexListExpr:
		return CalleeText(fun.X)
	case *ast.SelectorExpr:
		switch x := ast.Unparen(fun.X).(type) {
		case *ast.Ident:
			return x.Name + "." + fun.Sel.Name
		case *ast.SelectorExpr:
			return x.Sel.Name + "." + fun.Sel.Name
		}
		return fun.Sel.Name
	}
	return "a function"
}

func (b *builder) conversion(e *ast.CallExpr) Reg {
	x := b.expr(e.Args[0])
	switch to, from := b.classOf(e), b.classOf(e.Args[0]); {
	case to.Numeric():
		return b.value(Instr{Op: Convert, Class: to, Args: []Reg{x}})
	case to == String && from != String:
		return b.value(Instr{Op: Unknown, Class: to, Args: []Reg{x}})
	}
	return x
}

func (b *builder) builtin(name string, e *ast.CallExpr) Reg {
	class := b.classOf(e)
	switch name {
	case "new":
		return b.allocate(e)
	case "make":
		return b.make(e, class)
	case "recover":
		return b.value(Instr{Op: Const})
	}
	var args []Reg
	for _, arg := range e.Args {
		if !b.info.Types[arg].IsType() {
			args = append(args, b.expr(arg))
		}
	}
	switch {
	case name == "panic":
		b.emit(Instr{Op: Stop})
	case name == "len":
		return b.value(Instr{Op: Len, Class: Int, Args: args})
	case name == "delete" && len(args) == 2:
		b.emit(Instr{Op: Escape, Args: args[:1]})
	case name == "append" && len(args) > 1:
		more := args[1]
		if !e.Ellipsis.IsValid() {
			more = b.value(Instr{Op: List, Args: args[1:], exprs: e.Args[1:]})
		}
		return b.value(Instr{Op: Append, Class: class, Args: []Reg{args[0], more}})
	case name == "min" || name == "max":
		tok := map[string]token.Token{"min": token.LSS, "max": token.GTR}[name]
		r := args[0]
		for _, y := range args[1:] {
			r = b.value(Instr{Op: Binary, Tok: tok, Class: class, Args: []Reg{r, y}})
		}
		return r
	}
	return b.value(Instr{Op: Unknown, Class: class, Sym: name, Args: args})
}

func (b *builder) allocate(e *ast.CallExpr) Reg {
	t := pointee(b.info.TypeOf(e))
	var x Reg
	if b.info.Types[e.Args[0]].IsType() {
		x = b.zero(t, e)
	} else {
		x = b.copied(e.Args[0])
	}
	if b.classes.of(t) == Struct {
		return x
	}
	r := b.value(Instr{Op: Alloc})
	b.emit(Instr{Op: Store, Sym: Deref, Args: []Reg{r, x}})
	return r
}

func (b *builder) make(e *ast.CallExpr, class Class) Reg {
	if class == Map {
		return b.value(Instr{Op: Alloc, Class: class, Type: describe(b.info.TypeOf(e)), node: e})
	}
	if _, slice := b.info.TypeOf(e).Underlying().(*types.Slice); slice {
		if size := b.info.Types[e.Args[1]].Value; size != nil && size.String() == "0" {
			return b.value(Instr{Op: List})
		}
	}
	return b.value(Instr{Op: Unknown, Class: class})
}

// RowOf returns the library and the row that name the function which a call calls. It knows no wildcards.
func RowOf(info *types.Info, call *ast.CallExpr) (*catalog.Library, catalog.Row) {
	fn, ok := typeutil.Callee(info, call).(*types.Func)
	if !ok {
		return nil, catalog.Row{}
	}
	pkg, name := funcName(fn)
	if lib := catalog.Find(pkg); lib != nil {
		if row, wildcard := lib.Row(name); !wildcard {
			return lib, row
		}
	}
	return nil, catalog.Row{}
}
