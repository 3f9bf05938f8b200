package guard

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Limit limits how many goroutines of a loop are at work. Rank tells it from the others in its function.
func (f Fixer) Limit(s model.GoroutineLoop, rank int) (*change.Fix, *reason.Reason) {
	const title, review = "Limit the calls in flight", "check that no goroutine waits for another"
	file := source.Open(f.Pass, s.Loop)
	if file == nil || !source.Within(s.Spawn, s.Loop) || file.JumpsOver(file.Stmt(s.Loop)) {
		return nil, reason.New(reason.NoPlace, s.Loop, "the limit cannot be declared where the goroutines would see it")
	}
	task := s.Spawn.Fun
	if _, goes := file.Parent(s.Spawn).(*ast.GoStmt); !goes {
		task = s.Spawn.Args[len(s.Spawn.Args)-1]
	}
	literal, _ := task.(*ast.FuncLit)
	var body ast.Node
	if literal != nil {
		body = literal.Body
	} else if decl := source.Declaration(f.Pass, s.Spawn); decl != nil {
		body = decl.Body
	}
	sends, depends := talks(file, body, s.Loop)
	if depends {
		return nil, reason.New(reason.SideEffect, s.Spawn, "a goroutine may wait for another, which a limit could keep from starting")
	}

	patch, limit := file.Patch(), strconv.Itoa(f.Settings.Policy.MaxFanOut)
	if group := ownGroup(file, s); group != "" && literal != nil && !sends {
		patch.Lead(source.SecondLane, file.Stmt(s.Loop), group+".SetLimit("+limit+")")
		return finish(patch, s.Loop, title, review)
	}
	// The goroutine waits for its turn, not the loop, which may have results to collect.
	slots := file.Fresh(s.Loop, "slots"+strings.TrimPrefix(strconv.Itoa(rank+1), "1"))
	acquire := slots + " <- struct{}{}\ndefer func() { <-" + slots + " }()"
	patch.Lead(source.SecondLane, file.Stmt(s.Loop), slots+" := make(chan struct{}, "+limit+")")
	switch {
	case literal != nil:
		first := slices.IndexFunc(literal.Body.List, func(stmt ast.Stmt) bool { _, defers := stmt.(*ast.DeferStmt); return !defers })
		patch.Lead(source.FirstLane, literal.Body.List[max(first, 0)], acquire)
	case task == s.Spawn.Fun && keepsOperands(file, s):
		patch.Wrap(s.Spawn, "func() {\n"+source.Nest(acquire)+"\n\t", "\n}()")
	default:
		patch.Abandon()
	}
	return finish(patch, s.Loop, title, review)
}

// ownGroup returns the errgroup that starts the goroutines, if it is made for this loop and starts no others.
func ownGroup(file *source.File, s model.GoroutineLoop) string {
	method, ok := s.Spawn.Fun.(*ast.SelectorExpr)
	if !ok || file.CalleePackage(s.Spawn) != "golang.org/x/sync/errgroup" {
		return ""
	}
	group := file.Var(method.X)
	if group == nil || group.Kind() != types.LocalVar || source.Member(group.Type(), "SetLimit") == nil ||
		group.Parent() != file.Pass.Pkg.Scope().Innermost(file.Stmt(s.Loop).Pos()-1) {
		return ""
	}
	for _, use := range file.Uses(file.Syntax, group) {
		if other, ok := file.Parent(use).(*ast.SelectorExpr); !ok || other != method && other.Sel.Name != "Wait" {
			return ""
		}
	}
	return group.Name()
}

// talks reports whether a goroutine sends on a channel, and whether it may wait
// for another of its loop, which a limit could keep from starting.
func talks(file *source.File, body ast.Node, loop ast.Stmt) (sends, depends bool) {
	if body == nil {
		return false, false
	}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.SendStmt:
			v := file.Var(n.Chan)
			sends, depends = true, depends || !isName(n.Chan) || v != nil && loop.Pos() < v.Pos() && v.Pos() < loop.End()
		case *ast.UnaryExpr:
			depends = depends || n.Op == token.ARROW && !source.Is(file.Info.TypeOf(n), "time.Time") && file.Callee(n.X) != "(context.Context).Done"
		case *ast.CallExpr:
			depends = depends || slices.Contains([]string{"(*sync.WaitGroup).Wait", "(*sync.Cond).Wait"}, file.Callee(n))
		}
	}
	return sends, depends
}

// keepsOperands reports whether the operands of a go statement mean the same when the goroutine reads them.
func keepsOperands(file *source.File, s model.GoroutineLoop) bool {
	if !file.AtLeast("go1.22") || slices.ContainsFunc(s.Spawn.Args, func(arg ast.Expr) bool {
		address, _ := arg.(*ast.UnaryExpr)
		return file.Var(arg) == nil && file.Info.Types[arg].Value == nil && (address == nil || file.Var(address.X) == nil)
	}) {
		return false
	}
	for n := range ast.Preorder(s.Spawn) {
		if id, ok := n.(*ast.Ident); ok && file.Var(id) != nil && slices.ContainsFunc(file.Writes(file.Func(s.Loop).Body, file.Var(id)), func(write ast.Node) bool {
			_, address := write.(*ast.UnaryExpr)
			declares := write.Pos() <= file.Var(id).Pos() && file.Var(id).Pos() < write.End()
			return !address && !declares && write.End() > s.Loop.Pos()
		}) {
			return false
		}
	}
	return true
}
