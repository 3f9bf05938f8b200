package loop

import (
	"go/ast"
	"go/token"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

// This file makes a retry that gives up say why.

// lastError returns the name of a variable to which each checkpoint gives its failure.
func (p *plan) lastError() string {
	if p.last != "" {
		return p.last
	}
	p.last = p.lasting("lastErr")
	if !p.require(p.loop != nil && p.complete) {
		return p.last
	}
	p.put(before(p.start()), opening, "var "+p.last+" error")
	for _, c := range p.checkpoints {
		steps := paths.Only(p.graph.At(c.place), p.failing)
		setup, failure := p.cause(c.place, steps)
		p.require(failure.Format != "")
		p.put(c.place, stopping, when(c.cond, setup, p.last+" = "+p.at(c.place).Error(failure)))
	}
	return p.last
}

// keep puts the last error in the one that is returned, or else in a log.
func (p *plan) keep() {
	drop := p.site.Dropped()
	switch exit := drop.Exit; {
	case exit == nil && p.parts.Has(Log):
	case exit == nil || drop.Shared:
		p.reportLast(exit != nil)
	case p.loop != nil && p.errorAt(before(exit), paths.Only(p.graph.At(before(exit)), unwell)) == nil || !source.Within(exit, p.span):
		p.wrap(exit, p.lastError())
	default:
		err := p.errorAt(before(exit), paths.Only(p.graph.At(before(exit)), unwell))
		if cond, ok := p.onlyUnwell(before(exit)); p.require(ok && err != nil) && p.require(cond == "" || p.Info.Types[exit.Results[len(exit.Results)-1]].IsNil()) {
			p.wrap(exit, err.Name())
		}
	}
}

// reportLast has the last attempt of a counted loop return its error, or log it.
func (p *plan) reportLast(returns bool) {
	for _, test := range p.capTests() {
		place := before(test.Body.List[0])
		cond, ok := p.onlyUnwell(place)
		p.require(ok && test.leaves)
		p.put(place, stopping, when(cond, p.report(place, paths.Only(p.graph.At(place), unwell), returns)))
		return
	}
	p.require(p.complete)
	for _, c := range p.checkpoints {
		last := p.lastAttempt(c.place)
		p.require(last != "" && !p.caps)
		c.breaks = returns
		code := p.report(c.place, paths.Only(p.graph.At(c.place), p.failing), returns)
		if returns {
			code = lines(p.log(spell.Escalate, c.place, ""), code)
		}
		p.put(c.place, stopping, when(c.cond, when(last, code)))
	}
}

func (p *plan) report(place paths.Place, steps []*paths.Step, returns bool) string {
	setup, failure := p.cause(place, steps)
	p.require(failure.Format != "")
	failure = failure.Prefixed(givingUp, p.attemptsAt(place))
	if !returns {
		return lines(setup, p.at(place).Log(failure))
	}
	exit, ok := p.fail(place, steps, failure)
	p.require(ok)
	return lines(setup, exit)
}

// wrap makes the error that a statement returns wrap another.
func (p *plan) wrap(exit *ast.ReturnStmt, cause string) {
	err, at := exit.Results[len(exit.Results)-1], p.at(before(exit))
	call, _ := err.(*ast.CallExpr)
	failure := source.Because(cause)
	switch name := p.Callee(err); {
	case p.Info.Types[err].IsNil():
	case p.IsSentinel(err):
		p.require(p.AtLeast("go1.20") && !p.isCompared(err))
		failure = failure.Prefixed("%w", p.Text(err))
	case call == nil || call.Ellipsis.IsValid() || len(p.Comments(call)) > 0:
		p.patch.Abandon()
	case strings.HasSuffix(name, "errors.New") && p.isLiteral(call.Args[0]):
		failure = failure.Prefixed(strings.ReplaceAll(p.String(call.Args[0]), "%", "%%"))
	case strings.HasSuffix(name, "errors.New"):
		failure = failure.Prefixed("%s", p.text(call.Args[0]))
	case strings.HasSuffix(name, ".Errorf") && p.isLiteral(call.Args[0]) && !strings.Contains(p.String(call.Args[0]), "%["):
		var args []string
		for _, arg := range call.Args[1:] {
			args = append(args, p.text(arg))
		}
		p.require(p.AtLeast("go1.20") || !strings.Contains(p.String(call.Args[0]), "%w"))
		failure = failure.Prefixed(strings.TrimRight(p.String(call.Args[0]), ".\n"), args...)
	default:
		p.patch.Abandon()
	}
	p.values[err] = at.Error(failure)
}

func (r *retry) isLiteral(e ast.Expr) bool {
	_, ok := e.(*ast.BasicLit)
	return ok
}

// isCompared reports whether the package tells a sentinel by ==, which a wrapped one would not pass.
func (r *retry) isCompared(sentinel ast.Expr) bool {
	name := func(e ast.Expr) *ast.Ident {
		if selector, ok := e.(*ast.SelectorExpr); ok {
			return selector.Sel
		}
		id, _ := e.(*ast.Ident)
		return id
	}
	for _, file := range r.Pass.Files {
		for n := range ast.Preorder(file) {
			var compared []ast.Expr
			if test, ok := n.(*ast.BinaryExpr); ok {
				compared = []ast.Expr{test.X, test.Y}
			} else if clause, ok := n.(*ast.CaseClause); ok {
				compared = clause.List
			}
			for _, e := range compared {
				if r.Info.Uses[name(e)] == r.Info.Uses[name(sentinel)] {
					return true
				}
			}
		}
	}
	return false
}

// LogUnread logs the error of a helper or library that its caller ignores.
func (f Fixer) LogUnread(s *model.Site, stmt ast.Stmt) []analysis.TextEdit {
	file, call := source.Open(f.Pass, stmt), s.Node.(*ast.CallExpr)
	if file == nil || file.Stmt(stmt) != stmt {
		return nil
	}
	results := len(paths.Results(file.Info, call))
	if assign, ok := stmt.(*ast.AssignStmt); ok && (assign.Tok != token.ASSIGN || strings.Trim(file.Text(source.Span(stmt.Pos(), assign.TokPos)), "_, ") != "") {
		return nil
	}
	patch := file.Patch()
	log := patch.At(stmt.Pos()).Log(source.Because("err").Prefixed("giving up on " + strings.ReplaceAll(s.Attempts[0].Name, "%", "%%")))
	patch.Replace(source.Span(stmt.Pos(), call.Pos()), "if "+strings.Repeat("_, ", results-1)+"err := ")
	patch.Insert(call.End(), "; "+strings.TrimPrefix(when("err != nil", log), "if "))
	return patch.Edits()
}
