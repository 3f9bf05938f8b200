package ir

import (
	"go/ast"
	"go/token"
	"go/types"
)

// cases lowers a switch, given how to test one of its expressions and how to enter a clause.
func (b *builder) cases(body *ast.BlockStmt, name string, test func(ast.Expr, label), enter func(*ast.CaseClause)) {
	t := target{name: name, done: b.newLabel()}
	otherwise := t.done
	var starts []label
	for i, s := range body.List {
		starts = append(starts, b.newLabel())
		clause := s.(*ast.CaseClause)
		if clause.List == nil {
			otherwise = starts[i]
		}
		for _, e := range clause.List {
			held := len(b.temps)
			test(e, starts[i])
			b.free, b.temps = append(b.free, b.temps[held:]...), b.temps[:held]
		}
	}
	b.jump(otherwise)
	for i, s := range body.List {
		clause := s.(*ast.CaseClause)
		b.mark(starts[i])
		enter(clause)
		b.within(t, clause.Body)
		if !fallsThrough(clause.Body) {
			b.jump(t.done)
		}
	}
	b.mark(t.done)
}

func fallsThrough(body []ast.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	last, ok := body[len(body)-1].(*ast.BranchStmt)
	return ok && last.Tok == token.FALLTHROUGH
}

func (b *builder) switchStmt(s *ast.SwitchStmt, name string) {
	b.stmt(s.Init, "")
	test := func(e ast.Expr, l label) { b.test(e, true, l) }
	if s.Tag != nil {
		tag := b.expr(s.Tag)
		test = func(e ast.Expr, l label) { b.jumpIf(tag, token.EQL, b.expr(e), b.classOf(s.Tag), l) }
	}
	b.cases(s.Body, name, test, func(*ast.CaseClause) {})
}

func (b *builder) typeSwitch(s *ast.TypeSwitchStmt, name string) {
	b.stmt(s.Init, "")
	var guard ast.Expr
	switch assign := s.Assign.(type) {
	case *ast.ExprStmt:
		guard = assign.X
	case *ast.AssignStmt:
		guard = assign.Rhs[0]
	}
	x := b.expr(ast.Unparen(guard).(*ast.TypeAssertExpr).X)
	b.cases(s.Body, name, func(e ast.Expr, l label) {
		if b.info.Types[e].IsNil() {
			b.jumpIf(x, token.EQL, b.expr(e), Other, l)
			return
		}
		b.jumpIf(b.extract(b.assert(x, b.info.TypeOf(e)), 1), token.EQL, b.boolean(true), Bool, l)
	}, func(clause *ast.CaseClause) {
		if v, ok := b.info.Implicits[clause].(*types.Var); ok {
			b.declare(v, x, nil)
		}
	})
}

func (b *builder) assert(x Reg, t types.Type) Reg {
	return b.value(Instr{Op: Assert, Class: b.classes.of(t), Type: describe(t), Args: []Reg{x}})
}

func (b *builder) selectStmt(s *ast.SelectStmt, name string) {
	t := target{name: name, done: b.newLabel()}
	in := Instr{Op: Select}
	var starts []label
	var otherwise []int
	channels := make([]Reg, len(s.Body.List))
	for i, stmt := range s.Body.List {
		starts = append(starts, b.newLabel())
		comm := stmt.(*ast.CommClause).Comm
		if comm == nil {
			otherwise = []int{int(starts[i])}
			continue
		}
		in.Jumps = append(in.Jumps, int(starts[i]))
		ch, receives := channelOf(comm)
		if receives || b.classOf(ch) == Channel {
			// The conversion tells the kind of a channel of unknown origin.
			channels[i] = b.value(Instr{Op: Convert, Class: b.classOf(ch), Args: []Reg{b.expr(ch)}})
		} else { // room for a signal is no signal
			channels[i] = b.value(Instr{Op: Unknown, Class: Channel})
		}
		in.Args = append(in.Args, channels[i])
	}
	in.Jumps = append(in.Jumps, otherwise...)
	b.emit(in)
	for i, stmt := range s.Body.List {
		clause := stmt.(*ast.CommClause)
		b.mark(starts[i])
		switch comm := clause.Comm.(type) {
		case *ast.SendStmt:
			b.stmt(comm, "")
		case *ast.AssignStmt:
			pair := b.value(Instr{Op: Recv, Class: Channel, Args: []Reg{0, channels[i]}})
			for j, lhs := range comm.Lhs {
				b.assign(lhs, b.extract(pair, j), nil)
			}
		}
		b.within(t, clause.Body)
		b.jump(t.done)
	}
	b.mark(t.done)
}

// channelOf returns the channel of a select's case, and whether the case receives.
func channelOf(comm ast.Stmt) (ch ast.Expr, receives bool) {
	switch comm := comm.(type) {
	case *ast.ExprStmt:
		return ast.Unparen(comm.X).(*ast.UnaryExpr).X, true
	case *ast.AssignStmt:
		return ast.Unparen(comm.Rhs[0]).(*ast.UnaryExpr).X, true
	}
	return comm.(*ast.SendStmt).Chan, false
}
