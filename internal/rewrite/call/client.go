package call

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// limitOwnClient sets the timeout where an http.Client or a net.Dialer is made, if all its calls lack one.
func (e editor) limitOwnClient(c *model.Call) {
	if c.Client == nil {
		return
	}
	made := source.WithoutAddress(c.Client)
	home, editable := e.inFileOf(made)
	if !editable {
		return
	}
	calls, transfers := home.callsThrough(made), false
	for _, call := range calls {
		// The client must serve no call that is meant to take its time.
		reported := slices.DeleteFunc(e.unlimited(call), func(c *model.Call) bool { return e.target(c) != call })
		if len(reported) == 0 || e.TakesLong(reported[0]) != nil {
			return
		}
		transfers = transfers || slices.ContainsFunc(reported, e.Transfers)
	}
	if len(calls) == 0 {
		return
	}
	limit := home.limit(made, c.Protocol, calls...)
	literal, _ := made.(*ast.CompositeLit)
	if c.Timeout != model.Yes {
		home.limitMade(made, limit, transfers)
	} else if own := source.Field(literal, "Timeout"); own != nil && e.Info.Types[own].Value != nil && !transfers {
		home.Replace(own, limit) // it leaves no time for another attempt
	}
}

// limitMade gives a timeout to the client or dialer that an expression makes, or declares.
func (e editor) limitMade(made ast.Expr, limit string, transfers bool) {
	t := types.TypeString(e.Info.TypeOf(made), nil)
	if t = strings.TrimPrefix(t, "*"); t != "net/http.Client" && t != "net.Dialer" {
		return
	}
	literal, _ := made.(*ast.CompositeLit)
	element := "Timeout: " + limit
	// A Timeout that is there is zero, and so meant to leave the whole unlimited.
	if transfers || source.Field(literal, "Timeout") != nil {
		if t == "net.Dialer" {
			return
		}
		element = "Transport: " + e.helper(made, "AnswerTimeout", "nil", source.Compact(limit))
		if transport := source.Field(literal, "Transport"); transport != nil {
			e.limitTransport(transport, limit)
			return
		}
	}
	switch made := made.(type) {
	case *ast.CompositeLit:
		e.AddFields(made, element)
	case *ast.CallExpr:
		if e.Callee(made) == "new" {
			e.Replace(made, "&"+e.Text(made.Args[0])+"{"+element+"}")
		}
	case *ast.Ident:
		spec, ok := e.Parent(made).(*ast.ValueSpec)
		if !ok || len(spec.Names) > 1 || spec.Values != nil {
			return
		}
		value := e.Text(spec.Type) + "{" + element + "}"
		if decl := e.Parent(spec).(*ast.GenDecl); e.Func(decl) != nil && !decl.Lparen.IsValid() {
			e.Replace(decl, made.Name+" := "+value)
		} else {
			e.Replace(spec.Type, "= "+value)
		}
	}
}

func (e editor) limitTransport(transport ast.Expr, limit string) {
	own := e.Var(transport) != nil && !slices.ContainsFunc(e.Uses(e.Syntax, e.Var(transport)), func(use *ast.Ident) bool {
		_, configured := e.Parent(use).(*ast.SelectorExpr)
		return !configured && use != transport
	})
	literal := source.Literal(transport)
	if own {
		literal = source.Literal(e.definition(transport))
	}
	if literal != nil && source.Is(e.Info.TypeOf(literal), "net/http.Transport") && source.Field(literal, "ResponseHeaderTimeout") == nil {
		e.AddFields(literal, "ResponseHeaderTimeout: "+limit)
	} else {
		e.wrap(transport, "AnswerTimeout", source.Compact(limit))
	}
}

// wrap passes x, and another argument, to a helper.
func (e editor) wrap(x ast.Expr, name, arg string) {
	e.Wrap(x, helper.Ref(e.At(x.Pos()), e.Settings, name)+"(", ", "+arg+")")
}

// callsThrough returns the calls that use the client which an expression makes.
// It returns nil if the client can reach code that is not seen.
func (e editor) callsThrough(made ast.Expr) (calls []*ast.CallExpr) {
	value := made
	if address, ok := e.Parent(made).(*ast.UnaryExpr); ok {
		value = address
	}
	if parenthesised, ok := e.Parent(value).(*ast.ParenExpr); ok {
		value = parenthesised
	}
	if call := callOn(e.File, value); call != nil {
		return []*ast.CallExpr{call}
	}
	holder := e.holderOf(value)
	if holder == nil || holder.Exported() && holder.Kind() != types.LocalVar || holder.Embedded() || holder.Kind() == types.ResultVar {
		return nil
	}
	for _, syntax := range e.Fixer.Pass.Files {
		if strings.HasSuffix(e.Fixer.Pass.Fset.File(syntax.Pos()).Name(), "_test.go") || len(e.Uses(syntax, holder)) == 0 {
			continue
		}
		file := source.Open(e.Fixer.Pass, syntax)
		if file == nil {
			return nil
		}
		for _, id := range e.Uses(syntax, holder) {
			var use ast.Expr = id
			if selector, ok := file.Parent(id).(*ast.SelectorExpr); ok && selector.Sel == id {
				use = selector
			}
			if call := callOn(file, use); call == nil && !isConfigured(file, use) {
				return nil
			} else if call != nil && source.CalleeName(call).Name != "CloseIdleConnections" {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// holderOf returns the variable or field that a value is stored in, or that it declares.
func (e editor) holderOf(value ast.Expr) *types.Var {
	target := value
	if pair, ok := e.Parent(value).(*ast.KeyValueExpr); ok {
		target = pair.Key
	} else if targets := targetsOf(e.File, value); len(targets) == 1 {
		target = targets[0]
	}
	if selector, ok := target.(*ast.SelectorExpr); ok {
		target = selector.Sel
	}
	return e.Var(target)
}

// callOn returns the call of a method of x, or the tls.DialWithDialer that is given x, or nil.
func callOn(file *source.File, x ast.Expr) *ast.CallExpr {
	if address, ok := file.Parent(x).(*ast.UnaryExpr); ok {
		x = address
	}
	if dial, ok := file.Parent(x).(*ast.CallExpr); ok && file.Callee(dial) == "crypto/tls.DialWithDialer" {
		return dial
	}
	return file.MethodCall(x)
}

// isConfigured reports whether a use of a client only stores it, tests it, or touches a field that no fix sets.
func isConfigured(file *source.File, use ast.Expr) bool {
	switch parent := file.Parent(use).(type) {
	case *ast.KeyValueExpr:
		return parent.Key == use
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, use)
	case *ast.BinaryExpr:
		return true
	case *ast.SelectorExpr:
		return file.Info.Selections[parent].Kind() == types.FieldVal && parent.Sel.Name != "Timeout" && parent.Sel.Name != "Transport"
	}
	return false
}
