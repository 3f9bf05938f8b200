package ir

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A target is a statement that break or continue can refer to.
type target struct {
	name       string
	done, next label
	loop       bool
}

// A namedLabel is a label in the source. It heads a loop if a goto jumps back to it.
type namedLabel struct {
	at       label
	counters int // how many there were when it was reached
	loop     Loop
}

func (b *builder) stmts(list []ast.Stmt) {
	for _, s := range list {
		b.listed(s)
	}
}

// stmt lowers s, whose label is name.
func (b *builder) stmt(s ast.Stmt, name string) {
	held := len(b.temps)
	defer func() { b.free, b.temps = append(b.free, b.temps[held:]...), b.temps[:held] }()

	switch s := s.(type) {
	case *ast.BlockStmt:
		b.stmts(s.List)
	case *ast.ExprStmt:
		if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok {
			b.call(call, Call, Unchecked)
		} else {
			b.expr(s.X)
		}
	case *ast.AssignStmt:
		b.assignStmt(s)
	case *ast.IncDecStmt:
		tok := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
		b.update(s.X, tok, b.number(1))
	case *ast.DeclStmt:
		b.declStmt(s.Decl.(*ast.GenDecl))
	case *ast.SendStmt:
		b.emit(Instr{Op: Send, Args: []Reg{b.expr(s.Chan), b.copied(s.Value)}, node: s})
	case *ast.GoStmt:
		b.call(s.Call, Go, Unchecked)
	case *ast.DeferStmt:
		b.call(s.Call, Defer, Unchecked)
	case *ast.ReturnStmt:
		for i, x := range b.values(s.Results, len(b.results)) {
			b.write(b.results[i], x)
		}
		b.jump(b.exit)
	case *ast.IfStmt:
		b.ifStmt(s)
	case *ast.LabeledStmt:
		l := b.namedLabel(s.Label.Name)
		b.mark(l.at)
		l.counters, l.loop = len(b.counters), Loop{Head: len(b.fn.Code), Forever: true, node: s}
		b.emit(Instr{Op: Nop})
		b.point(s.Stmt, false) // a goto passes this one
		b.stmt(s.Stmt, s.Label.Name)
	case *ast.BranchStmt:
		b.branch(s)
	case *ast.ForStmt:
		b.forStmt(s, name)
	case *ast.RangeStmt:
		b.rangeStmt(s, name)
	case *ast.SwitchStmt:
		b.switchStmt(s, name)
	case *ast.TypeSwitchStmt:
		b.typeSwitch(s, name)
	case *ast.SelectStmt:
		b.selectStmt(s, name)
	}
}

// values lowers the right side of an assignment to n places.
func (b *builder) values(exprs []ast.Expr, n int) []Reg {
	var regs []Reg
	if len(exprs) == 1 && n > 1 {
		tuple := b.tuple(exprs[0])
		for i := range n {
			regs = append(regs, b.extract(tuple, i))
		}
		return regs
	}
	for _, e := range exprs {
		r := b.copied(e)
		if len(exprs) > 1 { // as in a, b = b, a
			r = b.value(Instr{Op: Move, Args: []Reg{r}})
		}
		regs = append(regs, r)
	}
	return regs
}

func (b *builder) assignAll(lhs, rhs []ast.Expr) {
	for i, x := range b.values(rhs, len(lhs)) {
		b.assign(lhs[i], x, rhs[min(i, len(rhs)-1)])
	}
}

func (b *builder) assignStmt(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		b.assignAll(s.Lhs, s.Rhs)
		return
	}
	b.update(s.Lhs[0], s.Tok-token.ADD_ASSIGN+token.ADD, b.expr(s.Rhs[0]))
}

func (b *builder) update(lhs ast.Expr, tok token.Token, y Reg) {
	b.assign(lhs, b.value(Instr{Op: Binary, Tok: tok, Class: b.classOf(lhs), Args: []Reg{b.expr(lhs), y}}), nil)
}

func (b *builder) declStmt(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		b.valueSpec(spec.(*ast.ValueSpec))
	}
}

func (b *builder) valueSpec(spec *ast.ValueSpec) {
	var names []ast.Expr
	for _, name := range spec.Names {
		names = append(names, name)
		if v, ok := b.info.Defs[name].(*types.Var); ok && len(spec.Values) == 0 {
			b.assign(name, b.zero(v.Type(), name), nil)
		}
	}
	b.assignAll(names, spec.Values)
}

func (b *builder) ifStmt(s *ast.IfStmt) {
	b.stmt(s.Init, "")
	otherwise, done := b.newLabel(), b.newLabel()
	b.test(s.Cond, false, otherwise)
	b.stmt(s.Body, "")
	if s.Else != nil {
		b.jump(done)
	}
	b.mark(otherwise)
	b.stmt(s.Else, "")
	b.mark(done)
}

func (b *builder) namedLabel(name string) *namedLabel {
	if b.named[name] == nil {
		b.named[name] = &namedLabel{at: b.newLabel()}
	}
	return b.named[name]
}

func (b *builder) branch(s *ast.BranchStmt) {
	if s.Tok == token.GOTO {
		l := b.namedLabel(s.Label.Name)
		if l.loop.node != nil {
			l.loop.End, l.loop.gotos, l.loop.Counters = len(b.fn.Code), append(l.loop.gotos, s), b.countersSince(l.counters)
		}
		b.jump(l.at)
		return
	}
	for _, t := range slices.Backward(b.targets) {
		switch {
		case s.Label != nil && s.Label.Name != t.name:
		case s.Tok == token.BREAK:
			b.jump(t.done)
			return
		case s.Tok == token.CONTINUE && t.loop:
			b.jump(t.next)
			return
		}
	}
}

func (b *builder) countersSince(n int) []Reg {
	return slices.Compact(slices.Sorted(slices.Values(b.counters[n:])))
}

// within lowers the statements of a loop, switch or select.
func (b *builder) within(t target, body []ast.Stmt) {
	b.targets = append(b.targets, t)
	b.stmts(body)
	b.targets = b.targets[:len(b.targets)-1]
}
