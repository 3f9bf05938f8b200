package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// A Drop is how a retry gives up without its last error.
type Drop struct {
	// Exit returns another error, or nil. Without one, the function has no error to return, or goes on.
	Exit *ast.ReturnStmt
	// Shared reports that a success leaves by Exit too.
	Shared bool
	// Unread is the statement that ignores what a helper or library returns.
	Unread ast.Stmt
}

// Dropped returns how the retry loses its last error, or nil if it may not.
//
// An injection ends where the retry does, so this follows the error through the
// syntax. Any doubt counts as a use of it.
func (s *Site) Dropped() *Drop {
	fn := s.model.enclosing(s.Node)
	if fn == nil || s.Supervisor || s.Form == Client || s.Unbounded() || s.Bound.Limit < Budgeted && s.Form <= Recursion {
		return nil
	}
	t := &trail{Model: s.model, site: s, fn: fn, span: s.Node, carriers: make(map[*types.Var]bool)}
	for _, a := range s.Attempts {
		if a.Entry == nil || !fails(t.info.TypeOf(a.Entry)) || !within(a.Entry, fn.node) {
			return nil
		}
		t.entries = append(t.entries, a.Entry)
		if a.Closure != nil && within(a.Closure, fn.body) && !within(a.Closure, s.Node) && (s.Form == Helper || s.Form == Library) {
			t.span = a.Closure
		}
	}
	if label, ok := s.Node.(*ast.LabeledStmt); ok {
		rest := append([]ast.Stmt{label}, t.after(label)...)
		t.span = &ast.BlockStmt{Lbrace: label.Pos(), List: rest, Rbrace: rest[len(rest)-1].End() - 1}
	}
	switch {
	case !t.follow():
		return nil
	case s.Form == Helper, s.Form == Library:
		return t.unread()
	case !s.OwnsSchedule:
		return nil
	}
	return t.lost()
}

// A trail is the way of the errors of a retry through its function.
type trail struct {
	*Model
	site     *Site
	fn       *scope
	span     ast.Node // what is repeated
	entries  []ast.Node
	carriers map[*types.Var]bool // the variables that hold an error, or something made of one
}

var errorType = types.Universe.Lookup("error").Type()

func fails(t types.Type) bool {
	if results, ok := t.(*types.Tuple); ok {
		return results.Len() > 0 && fails(results.At(results.Len()-1).Type())
	}
	return types.Identical(t, errorType)
}

// mentions reports whether n does more with an error than test it.
func (t *trail) mentions(n ast.Node) (found bool) {
	ast.Inspect(n, func(n ast.Node) bool {
		if x, ok := n.(ast.Expr); ok && isBasic(t.info.TypeOf(x), types.IsBoolean) {
			return false
		}
		found = found || t.carriers[t.variable(n)] || slices.Contains(t.entries, n)
		return !found
	})
	return found
}

func isBasic(t types.Type, kinds types.BasicInfo) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

// follow finds the carriers, and reports whether they all stay in the repeated code.
func (t *trail) follow() bool {
	for known := -1; known < len(t.carriers); {
		known = len(t.carriers)
		for n := range ast.Preorder(t.span) {
			var targets []ast.Expr
			switch n := n.(type) {
			case *ast.SendStmt:
				if t.mentions(n.Value) {
					return false
				}
			case *ast.AssignStmt:
				if slices.ContainsFunc(n.Rhs, func(x ast.Expr) bool { return t.mentions(x) }) {
					targets = n.Lhs
				}
			case *ast.ValueSpec:
				for _, name := range n.Names {
					if t.mentions(n) {
						targets = append(targets, name)
					}
				}
			}
			for _, target := range targets {
				if !t.carry(target, len(targets) == 1) {
					return false
				}
			}
		}
	}
	for n := range ast.Preorder(t.fn.body) {
		if id, ok := n.(*ast.Ident); ok && t.info.Uses[id] != nil && t.carriers[t.variable(id)] && !within(id, t.span) && !t.precedes(id) {
			return false
		}
	}
	return true
}

// precedes reports whether n has run before the retry begins.
func (t *trail) precedes(n ast.Node) bool {
	return n.Pos() < t.span.Pos() && t.enclosing(n).node == t.fn.node
}

// carry notes a target of an assignment from an error, and reports whether it is a local one.
func (t *trail) carry(target ast.Expr, alone bool) bool {
	typ := t.info.TypeOf(target)
	if typ == nil || !alone && !fails(typ) && typ.String() != "*net/http.Response" {
		return true
	}
	v := t.variable(target)
	if v == nil || v.Pos() < t.fn.node.Pos() || v.Pos() > t.fn.node.End() {
		return false
	}
	t.carriers[v] = true
	return true
}

// told reports whether a statement of the retry hands an error to some call, such as a logger.
func (t *trail) told() bool {
	for n := range ast.Preorder(t.span) {
		if stmt, ok := n.(*ast.ExprStmt); ok && stmt.X != t.site.Node && t.mentions(stmt) && !t.tidies(stmt.X) {
			return true
		}
	}
	return false
}

// tidies reports whether a call only drains or closes a response.
func (t *trail) tidies(x ast.Expr) bool {
	call, ok := x.(*ast.CallExpr)
	return ok && t.calls(call, "io")
}

func (t *trail) calls(call *ast.CallExpr, packages ...string) bool {
	callee := typeutil.Callee(t.info, call)
	return callee != nil && callee.Pkg() != nil && slices.Contains(packages, callee.Pkg().Name())
}

// unread returns the drop of a call whose results nothing reads.
func (t *trail) unread() *Drop {
	if t.returnsCarrier() || !t.site.OwnsAttempts || !fails(t.info.TypeOf(t.site.Node.(ast.Expr))) || t.told() || t.site.conduct().told {
		return nil
	}
	switch stmt := t.parent(t.site.Node).(type) {
	case *ast.ExprStmt:
		return &Drop{Unread: stmt}
	case *ast.AssignStmt:
		if id, ok := stmt.Lhs[len(stmt.Lhs)-1].(*ast.Ident); ok && id.Name == "_" {
			return &Drop{Unread: stmt}
		}
	}
	return nil
}

// lost returns the drop of a retry that is written out.
func (t *trail) lost() *Drop {
	var exit *ast.ReturnStmt
	gaveUp := false
	for n := range ast.Preorder(t.span) {
		if test, ok := n.(*ast.IfStmt); ok && t.enclosing(test).node == t.fn.node {
			rest := t.givingUp(test)
			if slices.ContainsFunc(rest, func(stmt ast.Stmt) bool { return t.mentions(stmt) }) {
				return nil
			} else if len(rest) > 0 && exit == nil {
				exit, gaveUp = firstReturn(rest), true
			}
		}
	}
	shared := false
	if loop, ok := t.site.Node.(ast.Stmt); ok && exit == nil && t.site.Form == Loop {
		header, _ := loop.(*ast.ForStmt)
		after := t.after(loop)
		gaveUp, exit, shared = gaveUp || header == nil || header.Cond != nil, firstReturn(after), breaks(loop)
		if len(after) > 0 {
			if test, ok := after[0].(*ast.IfStmt); ok && shared {
				exit, shared = firstReturn(test.Body.List), false
			}
		}
	}
	returnsError := fails(t.fn.Results())
	switch {
	case !gaveUp, t.returnsCarrier():
		return nil
	case exit != nil && returnsError && t.isFinal(exit):
		return &Drop{Exit: exit, Shared: shared}
	case exit != nil && returnsError, t.told(), t.site.conduct().told: // the error of a fallback is as good
		return nil
	}
	return &Drop{}
}

// returnsCarrier reports whether the error result of the function is named, and is given the error.
func (t *trail) returnsCarrier() bool {
	results := t.fn.Results()
	return fails(results) && t.carriers[results.At(results.Len()-1)]
}

// givingUp returns the statements that run when a test finds the attempts or the time used up.
func (t *trail) givingUp(test *ast.IfStmt) []ast.Stmt {
	if len(test.Body.List) == 0 {
		return nil
	}
	last := test.Body.List[len(test.Body.List)-1]
	jump, _ := last.(*ast.BranchStmt)
	goesOn := jump != nil && jump.Tok == token.CONTINUE || slices.ContainsFunc(t.site.Reentries, func(n ast.Node) bool { return within(n, last) })
	switch {
	case goesOn && t.counts(test.Cond, token.LAND):
		if block, ok := test.Else.(*ast.BlockStmt); ok {
			return block.List
		}
		return t.after(test)
	case !goesOn && t.counts(test.Cond, token.LOR) && (jump != nil || firstReturn(test.Body.List) != nil || t.mentions(test.Body)):
		return test.Body.List
	}
	return nil
}

// counts reports whether an operand of a chain of op compares the count of attempts.
func (t *trail) counts(cond ast.Expr, op token.Token) bool {
	binary, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	switch {
	case !ok:
		return false
	case binary.Op == op:
		return t.counts(binary.X, op) || t.counts(binary.Y, op)
	case binary.Op.Precedence() != token.EQL.Precedence():
		return t.mentions(t.parent(cond)) && (t.counts(binary.X, binary.Op) || t.counts(binary.Y, binary.Op))
	}
	for n := range ast.Preorder(binary) {
		if v := t.variable(n); v != nil && isBasic(v.Type(), types.IsInteger) && t.steps(v) {
			return true
		}
	}
	return false
}

// steps reports whether v goes up or down with each attempt.
func (t *trail) steps(v *types.Var) bool {
	for n := range ast.Preorder(t.span) {
		switch n := n.(type) {
		case *ast.IncDecStmt:
			if t.variable(n.X) == v {
				return true
			}
		case *ast.RangeStmt:
			if n == t.site.Node && t.variable(n.Key) == v {
				return true
			}
		case *ast.BinaryExpr:
			if t.site.Form == Recursion && v.Kind() == types.ParamVar && (n.Op == token.ADD || n.Op == token.SUB) && t.variable(n.X) == v {
				return true
			}
		}
	}
	return false
}

// isFinal reports whether the error that a statement returns is nil, new or a sentinel, rather than that of a fallback.
func (t *trail) isFinal(exit *ast.ReturnStmt) bool {
	if len(exit.Results) != t.fn.Results().Len() {
		return false
	}
	switch err := exit.Results[len(exit.Results)-1].(type) {
	case *ast.CallExpr:
		return t.calls(err, "errors", "fmt")
	case *ast.SelectorExpr:
		return t.info.Selections[err] == nil
	case *ast.Ident:
		return t.variable(err) == nil || t.variable(err).Kind() == types.PackageVar
	}
	return false
}

// firstReturn returns the statement that returns after nothing but calls, or nil.
func firstReturn(stmts []ast.Stmt) *ast.ReturnStmt {
	for _, stmt := range stmts {
		if _, calls := stmt.(*ast.ExprStmt); !calls {
			exit, _ := stmt.(*ast.ReturnStmt)
			return exit
		}
	}
	return nil
}

// breaks reports whether a loop may be left by a break.
func breaks(loop ast.Stmt) bool {
	for n := range ast.Preorder(loop) {
		if jump, ok := n.(*ast.BranchStmt); ok && jump.Tok == token.BREAK {
			return true
		}
	}
	return false
}

// parent returns the node that holds n, which is in the function's body.
func (t *trail) parent(n ast.Node) (parent ast.Node) {
	ast.PreorderStack(t.fn.body, nil, func(other ast.Node, stack []ast.Node) bool {
		if other == n {
			parent = stack[len(stack)-1]
		}
		return parent == nil && within(n, other)
	})
	return parent
}

// after returns the statements that follow stmt in its block.
func (t *trail) after(stmt ast.Stmt) []ast.Stmt {
	var list []ast.Stmt
	switch parent := t.parent(stmt).(type) {
	case *ast.LabeledStmt:
		return t.after(parent)
	case *ast.BlockStmt:
		list = parent.List
	case *ast.CaseClause:
		list = parent.Body
	case *ast.CommClause:
		list = parent.Body
	}
	return list[slices.Index(list, stmt)+1:]
}
