package ir

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A builder lowers one function.
type builder struct {
	*Package
	fn     *Func
	parent *builder
	heap   *heapVars

	vars     map[*types.Var]Reg
	captured []*types.Var // parallel to fn.Captures
	results  []*types.Var
	sig      *types.Signature

	temps, free []Reg // temporaries of the statements in progress, and unused ones
	counters    []Reg // every assignment of a number or flag so far

	labels  []int // the pc of each label
	named   map[string]*namedLabel
	targets []target
	exit    label
}

// A label is a place to jump to, which may not have been reached yet.
type label int

// lower returns the code of a function. node is its declaration or literal.
func (p *Package) lower(name string, node ast.Node, sig *types.Signature, body *ast.BlockStmt, parent *builder) *builder {
	b := p.newBuilder(name, node, parent)
	b.sig = sig
	b.declareSignature(node)
	b.fn.Queue = p.handlerQueue(node, sig, body)
	b.stmts(body.List)
	b.finish()
	return b
}

func (p *Package) newBuilder(name string, node ast.Node, parent *builder) *builder {
	b := &builder{
		Package: p, parent: parent,
		fn:    &Func{Name: name, Regs: 1, OwnDefault: p.ownDefault, node: node},
		vars:  make(map[*types.Var]Reg),
		named: make(map[string]*namedLabel),
	}
	if parent != nil {
		b.heap = parent.heap
	} else {
		b.heap = p.findHeapVars(node)
	}
	b.exit = b.newLabel()
	b.emit(Instr{Op: Nop})
	return b
}

func (b *builder) declareSignature(node ast.Node) {
	params := slices.Collect(b.sig.Params().Variables())
	if recv := b.sig.Recv(); recv != nil {
		params = slices.Insert(params, 0, recv)
	}
	idents := make(map[types.Object]ast.Expr)
	ast.Inspect(node, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			idents[b.info.Defs[id]] = id
		}
		_, body := n.(*ast.BlockStmt)
		return !body
	})
	var serves bool
	for _, v := range params {
		b.newReg()
		b.fn.Params = append(b.fn.Params, b.classes.of(v.Type()))
		b.fn.idents = append(b.fn.idents, idents[v])
		if pkg, name := typeName(v.Type()); pkg == "net/http" && name == "ResponseWriter" {
			serves = true
		}
	}
	for i, v := range params {
		b.declare(v, Reg(i+1), nil)
	}
	for v := range b.sig.Results().Variables() {
		b.declare(v, b.zero(v.Type(), nil), nil)
		b.results = append(b.results, v)
		b.fn.Results = append(b.fn.Results, Result{b.vars[v], b.classes.of(v.Type()), b.heap.has(v)})
	}
	takesRequest := slices.Contains(b.fn.Params, Request)
	decl, _ := node.(*ast.FuncDecl)
	b.fn.Handler = serves && takesRequest && len(b.results) == 0 && b.sig.Params().Len() == 2
	b.fn.Transport = takesRequest && (decl != nil && decl.Recv != nil && decl.Name.Name == "RoundTrip" || b.transports[node])
}

// finish adds the epilogue, and turns labels into positions.
func (b *builder) finish() {
	b.mark(b.exit)
	b.emit(Instr{Op: RunDefers})
	for _, in := range b.fn.Code {
		for i, l := range in.Jumps {
			in.Jumps[i] = b.labels[l]
		}
	}
	for _, l := range b.named {
		if l.loop.End > 0 {
			b.fn.Loops = append(b.fn.Loops, l.loop)
		}
	}
	loops := b.fn.Loops
	slices.SortFunc(loops, func(x, y Loop) int { return cmp.Compare(x.Head, y.Head) })
	// A goto may leave from inside a later loop; intervals must nest all the same.
	for i := len(loops) - 1; i >= 0; i-- {
		for j := i + 1; loops[i].gotos != nil && j < len(loops) && loops[j].Head <= loops[i].End; j++ {
			loops[i].End = max(loops[i].End, loops[j].End)
		}
	}
}

func (b *builder) newReg() Reg {
	b.fn.Regs++
	return Reg(b.fn.Regs - 1)
}

// temp returns a register that lasts until the end of the current statement.
func (b *builder) temp() Reg {
	var r Reg
	if n := len(b.free); n > 0 {
		r, b.free = b.free[n-1], b.free[:n-1]
	} else {
		r = b.newReg()
	}
	b.temps = append(b.temps, r)
	return r
}

func (b *builder) emit(in Instr) { b.fn.Code = append(b.fn.Code, in) }

// value emits an instruction, and returns the register of its result.
func (b *builder) value(in Instr) Reg {
	in.Dst = b.temp()
	b.emit(in)
	return in.Dst
}

func (b *builder) newLabel() label {
	b.labels = append(b.labels, 0)
	return label(len(b.labels) - 1)
}

func (b *builder) mark(l label) { b.labels[l] = len(b.fn.Code) }

func (b *builder) jump(l label) { b.emit(Instr{Op: Jump, Jumps: []int{int(l)}}) }

func (b *builder) jumpIf(x Reg, tok token.Token, y Reg, class Class, l label) {
	b.emit(Instr{Op: If, Tok: tok, Class: class, Args: []Reg{x, y}, Jumps: []int{int(l)}})
}

func (b *builder) number(n float64) Reg { return b.value(Instr{Op: Const, Class: Int, Num: n}) }

func (b *builder) boolean(v bool) Reg {
	in := Instr{Op: Const, Class: Bool}
	if v {
		in.Num = 1
	}
	return b.value(in)
}

// zero returns the zero value of t, made at node.
func (b *builder) zero(t types.Type, node ast.Node) Reg {
	class := b.classes.of(t)
	if class == Struct {
		return b.value(Instr{Op: Alloc, Class: class, Type: describe(t), node: node})
	}
	if _, array := t.Underlying().(*types.Array); array {
		return b.value(Instr{Op: Unknown, Class: class})
	}
	return b.value(Instr{Op: Const, Class: class})
}

func (b *builder) extract(tuple Reg, i int) Reg {
	return b.value(Instr{Op: Extract, Args: []Reg{tuple}, Num: float64(i)})
}

func (b *builder) classOf(e ast.Expr) Class { return b.classes.of(b.info.TypeOf(e)) }
