package ir

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// loop lowers a loop, given how its header tests, and how it steps.
func (b *builder) loop(l Loop, name string, body *ast.BlockStmt, test func(done label), step func()) {
	head, t := b.newLabel(), target{name: name, done: b.newLabel(), next: b.newLabel(), loop: true}
	counters := len(b.counters)
	b.mark(head)
	l.Head, l.Queue = len(b.fn.Code), b.loopQueue(l.node)
	b.emit(Instr{Op: Nop})
	test(t.done)
	b.within(t, body.List)
	b.mark(t.next)
	step()
	l.End, l.Counters = len(b.fn.Code), b.countersSince(counters)
	b.jump(head)
	b.mark(t.done)
	b.fn.Loops = append(b.fn.Loops, l)
}

func (b *builder) forStmt(s *ast.ForStmt, name string) {
	b.stmt(s.Init, "")
	b.loop(Loop{Forever: s.Cond == nil, Items: b.countsItems(s) || b.stepsThroughItems(s), node: s}, name, s.Body, func(done label) {
		if s.Cond != nil {
			b.test(s.Cond, false, done)
		}
	}, func() { b.stmt(s.Post, "") })
}

// rangeStmt lowers every range as a loop with a counter.
func (b *builder) rangeStmt(s *ast.RangeStmt, name string) {
	over, count := b.newReg(), b.newReg()
	b.emit(Instr{Op: Move, Dst: over, Args: []Reg{b.expr(s.X)}})
	b.emit(Instr{Op: Const, Dst: count, Class: Int})
	args := []Reg{over, count}
	l := Loop{Items: b.overItems(s), node: s}
	bind := func(lhs ast.Expr, x Reg) {
		if lhs != nil {
			b.assign(lhs, x, nil)
		}
	}
	entry := func() {
		pair := b.value(Instr{Op: Entry, Class: b.classOf(s.X), Args: args})
		bind(s.Key, b.extract(pair, 0))
		bind(s.Value, b.extract(pair, 1))
	}
	var test func(done label)
	switch class := b.classOf(s.X); {
	case class.Numeric():
		test = func(done label) {
			b.jumpIf(count, token.GEQ, over, Int, done)
			bind(s.Key, count)
		}
	case class == Timer && b.foreignTicker(s.X):
		test = func(done label) {
			bind(s.Key, b.extract(b.value(Instr{Op: Recv, Class: class, Args: args[:1]}), 0))
			b.jumpIf(b.value(Instr{Op: Unknown, Class: Bool, Sym: "&"}), token.EQL, b.boolean(true), Bool, done)
		}
	case class == Timer:
		l.Forever = true
		test = func(label) { bind(s.Key, b.extract(b.value(Instr{Op: Recv, Class: class, Args: args[:1]}), 0)) }
	case class == Signal || class == Channel:
		test = func(done label) {
			pair := b.value(Instr{Op: Recv, Class: class, Args: args[:1]})
			b.jumpIf(b.extract(pair, 1), token.NEQ, b.boolean(true), Bool, done)
			bind(s.Key, b.extract(pair, 0))
		}
	case class == Function:
		test = func(done label) {
			b.jumpIf(b.value(Instr{Op: Next, Class: Bool, Args: args, node: s.X}), token.NEQ, b.boolean(true), Bool, done)
			entry()
		}
	default:
		l.Over = over
		test = func(done label) {
			b.jumpIf(count, token.GEQ, b.value(Instr{Op: Len, Class: Int, Args: args[:1]}), Int, done)
			entry()
		}
	}
	b.loop(l, name, s.Body, test, func() {
		b.emit(Instr{Op: Binary, Dst: count, Tok: token.ADD, Class: Int, Args: []Reg{count, b.number(1)}})
		b.counters = append(b.counters, count)
	})
}

// foreignTicker reports whether e is the channel of a ticker other than time's, which may close it.
func (p *Package) foreignTicker(e ast.Expr) bool {
	selector, ok := e.(*ast.SelectorExpr)
	return ok && selector.Sel.Name == "C" && p.info.Uses[selector.Sel].Pkg().Path() != "time"
}

// overItems reports whether s hands each round something other than a count, a time or a delay.
func (p *Package) overItems(s *ast.RangeStmt) bool {
	if class := p.classes.of(p.info.TypeOf(s.X)); class == Timer {
		return false
	} else if class == Map || class == Channel || class == Signal || class == Slice && p.listsItems(s.X) {
		return true
	} else if class.Numeric() && p.selectsItems(s.Body, s.Key, s.X, false) {
		return true
	}
	for _, e := range []ast.Expr{s.Key, s.Value} {
		if id, ok := e.(*ast.Ident); e != nil && (!ok || id.Name != "_") && (!p.paces(p.info.TypeOf(e)) || ok && p.picksItem(s.Body, id)) {
			return true
		}
	}
	return false
}

// countsItems reports whether s has one round for each item of a list, or takes a name from a list by its count.
func (p *Package) countsItems(s *ast.ForStmt) bool {
	cond, _ := s.Cond.(*ast.BinaryExpr)
	step, _ := s.Post.(*ast.IncDecStmt)
	if cond == nil || step == nil {
		return false
	}
	length, _ := cond.Y.(*ast.CallExpr)
	items := length != nil && types.ExprString(length.Fun) == "len" && p.listsItems(length.Args[0])
	count := types.ExprString(step.X)
	for n := range ast.Preorder(s.Body) { // it may step back, to repeat an item
		switch n := n.(type) {
		case *ast.IncDecStmt:
			if types.ExprString(n.X) == count {
				return false
			}
		case *ast.AssignStmt:
			if types.ExprString(n.Lhs[0]) == count {
				return false
			}
			items = items || n.Tok == token.DEFINE && p.picksName(n.Rhs[0], count)
		}
	}
	return items
}

// picksName reports whether e takes a string from a list, at an index that is made from count.
func (p *Package) picksName(e ast.Expr, count string) bool {
	pick, ok := e.(*ast.IndexExpr)
	return ok && p.classes.of(p.info.TypeOf(e)) == String && slices.ContainsFunc(slices.Collect(ast.Preorder(pick.Index)), func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		return ok && id.Name == count
	})
}

// listsItems reports whether e is a slice or an array of something other than delays or blanks.
func (p *Package) listsItems(e ast.Expr) bool {
	list, ok := p.info.TypeOf(e).Underlying().(interface{ Elem() types.Type })
	return ok && !p.paces(list.Elem()) && !types.Identical(list.Elem(), types.NewStruct(nil, nil))
}

// picksItem reports whether the body of a loop uses its variable to pick something other than a delay.
func (p *Package) picksItem(body *ast.BlockStmt, variable *ast.Ident) bool {
	is := func(e ast.Expr) bool {
		id, ok := e.(*ast.Ident)
		return ok && p.info.Uses[id] == p.info.ObjectOf(variable)
	}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.IndexExpr:
			if class := p.classes.of(p.info.TypeOf(n)); is(n.Index) && !class.Numeric() && class != Error {
				return true
			}
		case *ast.SliceExpr:
			if is(n.Low) {
				return true
			}
		}
	}
	return false
}

func (p *Package) paces(t types.Type) bool { return p.classes.of(t).Numeric() }
