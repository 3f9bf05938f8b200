package library

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

func init() {
	speak(dialect{client: true, stop: editor.stopServiceConfig, off: editor.offServiceConfig}, catalog.GRPCLibrary)
	speak(dialect{client: true, makers: []string{"UnaryClientInterceptor"}, schedule: editor.scheduleMiddleware, stop: editor.stopListed, off: oneAttempt("WithMax")},
		catalog.GRPCMiddlewareV1, catalog.GRPCMiddlewareV2)
	speak(dialect{client: true, schedule: editor.scheduleGax, stop: editor.stopListed}, catalog.Gax)
}

func (e editor) offServiceConfig() {
	if option := e.optionOf(catalog.Config); option != nil {
		if dial, ok := e.Parent(option).(*ast.CallExpr); ok && !dial.Ellipsis.IsValid() {
			e.extend(dial.Args, dial.Rparen, []string{e.in(option).fn("WithDisableRetry")})
			return
		}
		if list, ok := e.Parent(option).(*ast.CompositeLit); ok {
			e.extend(list.Elts, list.Rbrace, []string{e.in(option).fn("WithDisableRetry")})
			return
		}
	}
	e.Abandon()
}

// optionOf returns the call to which the value of a knob is given, or nil.
func (e editor) optionOf(k catalog.ConfigKey) *ast.CallExpr {
	if x := e.knob(k); x != nil {
		if call, ok := e.Parent(x).(*ast.CallExpr); ok && slices.Contains(call.Args, x) {
			return call
		}
	}
	return nil
}

var (
	codeList = regexp.MustCompile(`(?i)("retryableStatusCodes"\s*:\s*\[\s*)([^\]]*?)(\s*\])`)
	comma    = regexp.MustCompile(`\s*,\s*`)
)

// stopServiceConfig takes the permanent codes out of a service config that is written as a raw string.
func (e editor) stopServiceConfig(s *model.Site, a *model.Attempt) {
	config, ok := e.definition(e.knob(catalog.Config)).(*ast.BasicLit)
	if !ok || !strings.HasPrefix(config.Value, "`") {
		e.Abandon()
		return
	}
	futile := s.RetriedPermanent(a, nil)
	text := codeList.ReplaceAllStringFunc(e.Text(config), func(field string) string {
		parts := codeList.FindStringSubmatch(field)
		kept := slices.DeleteFunc(comma.Split(parts[2], -1), func(code string) bool { return futile.Meets(catalog.CodeNamed(code)) })
		if len(kept) == 0 { // the library refuses an empty list
			kept = []string{`"UNAVAILABLE"`}
		}
		return parts[1] + strings.Join(kept, comma.FindString(parts[2])) + parts[3]
	})
	e.Replace(config, text)
}

// definition returns the value of the constant or variable that x names, if that is set once in this file. Otherwise it returns x.
func (e editor) definition(x ast.Expr) ast.Expr {
	id, ok := x.(*ast.Ident)
	if !ok || id.IsExported() {
		return x
	}
	for n := range ast.Preorder(e.Syntax) {
		if spec, ok := n.(*ast.ValueSpec); ok && len(spec.Names) == 1 && len(spec.Values) == 1 && e.Info.Defs[spec.Names[0]] == e.Info.Uses[id] {
			return spec.Values[0]
		}
		if assign, ok := n.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE && len(assign.Lhs) == 1 && e.Var(assign.Lhs[0]) == e.Info.Uses[id] {
			return assign.Rhs[0]
		}
	}
	return x
}

// stopListed takes the permanent codes out of the list of those that are repeated, or has the predicate refuse them.
func (e editor) stopListed(s *model.Site, a *model.Attempt) {
	if x := e.knob(catalog.Predicate); x != nil && a.Protocol == catalog.GRPC {
		e.prelude(x, []string{"err"}, func(e editor, param func(int) string) string {
			return block("if "+spell.New(e.Patch, e.model, e.settings).PermanentCode(param(0), a), "return false")
		})
		return
	}
	var list []ast.Expr
	switch x := e.definition(e.knob(catalog.Codes)).(type) {
	case nil:
	case *ast.CompositeLit:
		list = x.Elts
	case *ast.CallExpr:
		list = x.Args
	default:
		if call := e.optionOf(catalog.Codes); call != nil {
			list = call.Args
		}
	}
	futile := s.RetriedPermanent(a, e.settings.RetryableStatuses)
	kept := slices.DeleteFunc(slices.Clone(list), func(x ast.Expr) bool {
		n, _ := e.Int(x)
		return futile.Meets(outcome.Of(int(n)))
	})
	if len(kept) == 0 || len(kept) == len(list) || len(e.Comments(source.Span(list[0].Pos(), list[len(list)-1].End()))) > 0 {
		e.Abandon()
		return
	}
	var texts []string
	for _, x := range kept {
		texts = append(texts, e.Block(x))
	}
	separator := ", "
	if e.LineStart(list[0].Pos()) != e.LineStart(list[1].Pos()) {
		separator = ",\n"
	}
	e.Replace(source.Span(list[0].Pos(), list[len(list)-1].End()), strings.Join(texts, separator))
}

func (e editor) scheduleMiddleware(p plan) {
	if p.cap && len(e.apply([]change{{catalog.Attempts, "WithMax", e.attempts()}})) > 0 {
		e.Abandon()
	}
	if !p.delay && !p.ceiling {
		return
	}
	old := e.knob(catalog.DelayFunc)
	if old == nil || !e.expendable(old, e.use.Options[catalog.Base]) {
		e.Abandon()
		return
	}
	e = e.in(old)
	if e.member("BackoffExponentialWithJitterBounded") != nil {
		e.Replace(old, e.fn("BackoffExponentialWithJitterBounded", e.base(p), "0.5", e.ceiling(p)))
	} else if p.cap || p.Bound.Attempts <= 10 {
		e.Replace(old, e.fn("BackoffExponentialWithJitter", e.base(p), "0.5"))
	} else {
		e.Replace(old, e.fn("BackoffLinearWithJitter", e.base(p), "0.5"))
	}
}

// scheduleGax sets the only limit that gax has.
func (e editor) scheduleGax(p plan) {
	if p.cap {
		e.addOptions(e.call, e.fn("WithTimeout", e.Duration(e.settings.Policy.TotalBudget)))
	}
}
