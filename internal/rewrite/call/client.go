package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// limitOwnClient sets the timeout where an http.Client or a net.Dialer is made, if all its calls lack one.
func (e editor) limitOwnClient(c *model.Call) {
	if c.Client == nil {
		return
	}
	e, ok := e.inFileOf(c.Client)
	if !ok {
		return
	}
	made := withoutAddress(c.Client)
	t := e.Info.TypeOf(made)
	if pointer, ok := t.(*types.Pointer); ok && e.Callee(made) == "new" {
		t = pointer.Elem()
	}
	calls := e.callsThrough(made)
	if !source.Is(t, "net/http.Client") && !source.Is(t, "net.Dialer") || len(calls) == 0 {
		return
	}
	for _, call := range calls {
		if !slices.ContainsFunc(e.unlimited(), func(c *model.Call) bool { return c.At == call && !e.Holds(call) || e.target(c) == call }) {
			return
		}
	}
	s := e.At(made.Pos())
	timeout := s.Duration(e.timeout(calls...))
	switch made := made.(type) {
	case *ast.CompositeLit:
		e.setField(made, "Timeout", timeout)
	case *ast.CallExpr:
		if e.Callee(made) == "new" {
			e.Replace(made, "&"+e.Text(made.Args[0])+"{Timeout: "+timeout+"}")
		}
	case *ast.Ident:
		spec, ok := e.Parent(made).(*ast.ValueSpec)
		if !ok || len(spec.Names) > 1 || spec.Values != nil {
			return
		}
		literal := e.Text(spec.Type) + "{Timeout: " + timeout + "}"
		if decl := e.Parent(spec).(*ast.GenDecl); e.Func(decl) != nil && !decl.Lparen.IsValid() {
			e.Replace(decl, made.Name+" := "+literal)
		} else {
			e.Replace(spec.Type, "= "+literal)
		}
	}
}

// callsThrough returns the calls that use the client which an expression makes.
// It returns nil if the client can reach code that is not seen.
func (e editor) callsThrough(made ast.Expr) (calls []*ast.CallExpr) {
	value := made
	for isWrapping(e.Parent(value)) {
		value = e.Parent(value).(ast.Expr)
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

func isWrapping(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.ParenExpr:
		return true
	case *ast.UnaryExpr:
		return n.Op == token.AND
	}
	return false
}

// holderOf returns the variable or field that a value is stored in, or that it declares.
func (e editor) holderOf(value ast.Expr) *types.Var {
	target := value
	if pair, ok := e.Parent(value).(*ast.KeyValueExpr); ok {
		target = pair.Key
	} else if targets := e.targetsOf(value); len(targets) == 1 {
		target = targets[0]
	}
	if selector, ok := target.(*ast.SelectorExpr); ok {
		target = selector.Sel
	}
	return e.Var(target)
}

// callOn returns the call of a method of x, or the tls.DialWithDialer that is given x, or nil.
func callOn(file *source.File, x ast.Expr) *ast.CallExpr {
	switch parent := file.Parent(x).(type) {
	case *ast.SelectorExpr:
		if call, ok := file.Parent(parent).(*ast.CallExpr); ok && call.Fun == parent {
			return call
		}
	case *ast.UnaryExpr:
		return callOn(file, parent)
	case *ast.CallExpr:
		if file.Callee(parent) == "crypto/tls.DialWithDialer" {
			return parent
		}
	}
	return nil
}

// isConfigured reports whether a use of a client only stores it, tests it, or touches a field other than Timeout.
func isConfigured(file *source.File, use ast.Expr) bool {
	switch parent := file.Parent(use).(type) {
	case *ast.KeyValueExpr:
		return parent.Key == use
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, use)
	case *ast.BinaryExpr:
		return true
	case *ast.SelectorExpr:
		return file.Info.Selections[parent].Kind() == types.FieldVal && parent.Sel.Name != "Timeout"
	}
	return false
}

// setField gives a field of a struct literal a value.
func (e editor) setField(literal *ast.CompositeLit, name, value string) {
	for _, element := range literal.Elts {
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok {
			e.Abandon()
			return
		}
		if pair.Key.(*ast.Ident).Name == name {
			if e.Info.Types[pair.Value].Value == nil {
				e.Abandon() // the author's own setting, which happens to be zero
			}
			e.Replace(pair.Value, value)
			return
		}
	}
	e.addElement(literal, name+": "+value)
}

func (e editor) addElement(literal *ast.CompositeLit, element string) {
	if len(literal.Elts) == 0 && e.LineStart(literal.Lbrace) == e.LineStart(literal.Rbrace) {
		e.Insert(literal.Rbrace, element)
	} else {
		e.AddElement(literal, element)
	}
}

// copyClient sends a call through a copy of its client, which others may use as it is.
func (e editor) copyClient(call *ast.CallExpr) {
	selector, _ := call.Fun.(*ast.SelectorExpr)
	stmt := e.step(call)
	if !strings.HasPrefix(e.Callee(call), "(*net/http.Client).") || selector == nil || stmt == nil || !e.Movable(selector.X, stmt.Pos()) {
		return
	}
	client, t := e.Text(selector.X), e.Info.TypeOf(selector.X)
	path := e.Info.Selections[selector].Index()
	for _, i := range path[:len(path)-1] { // through embedded fields
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		field := t.Underlying().(*types.Struct).Field(i)
		if !field.Exported() && field.Pkg() != e.Fixer.Pass.Pkg {
			return
		}
		client, t = client+"."+field.Name(), field.Type()
	}
	if _, ok := t.Underlying().(*types.Pointer); ok {
		client = "*" + client
	}
	rivals, wanted := e.rivals(call), []string{"client", "timedClient"}
	if len(rivals) > 1 {
		wanted = wanted[1:]
	}
	name := e.numbered(call, slices.Index(rivals, call), wanted...)
	e.Lead(timeoutLane, stmt, name+" := "+client+"\n"+name+".Timeout = "+e.At(stmt.Pos()).Duration(e.timeout(call)))
	e.Replace(selector.X, name)
}
