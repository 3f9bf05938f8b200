package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Wrap puts code on both sides of x.
func (p *Patch) Wrap(x ast.Expr, before, after string) {
	p.Insert(x.Pos(), before)
	p.Insert(x.End(), after)
}

// Extend adds items to a list that ends at closing, each on a line if the list is written so.
func (p *Patch) Extend(list []ast.Expr, closing token.Pos, items ...string) {
	switch {
	case p.startsLine(closing):
		p.putLines(p.LineStart(closing), p.Indent(closing)+"\t", strings.Join(items, ",\n")+",")
	case len(list) == 0:
		p.Insert(closing, strings.Join(items, ", "))
	default:
		p.Insert(list[len(list)-1].End(), ", "+strings.Join(items, ", "))
	}
}

// AddFields adds fields, given as "Name: value", to a literal.
func (p *Patch) AddFields(lit *ast.CompositeLit, fields ...string) {
	if len(lit.Elts) > 0 {
		if _, keyed := lit.Elts[0].(*ast.KeyValueExpr); !keyed {
			p.Abandon()
		}
	}
	p.Extend(lit.Elts, lit.Rbrace, fields...)
}

// Field returns the value that a struct literal, which may be nil, gives a field by name, or nil.
func Field(lit *ast.CompositeLit, name string) ast.Expr {
	for i := 0; lit != nil && i < len(lit.Elts); i++ {
		if pair, ok := lit.Elts[i].(*ast.KeyValueExpr); ok && types.ExprString(pair.Key) == name {
			return pair.Value
		}
	}
	return nil
}

// WithoutAddress returns the operand of &x, and any other expression as it is.
func WithoutAddress(x ast.Expr) ast.Expr {
	if address, ok := ast.Unparen(x).(*ast.UnaryExpr); ok && address.Op == token.AND {
		return address.X
	}
	return x
}

// Literal returns the composite literal that x is or points to, or nil.
func Literal(x ast.Expr) *ast.CompositeLit {
	lit, _ := WithoutAddress(x).(*ast.CompositeLit)
	return lit
}

// MethodCall returns the call of a method on x, or nil.
func (f *File) MethodCall(x ast.Expr) *ast.CallExpr {
	if selector, ok := f.Parent(x).(*ast.SelectorExpr); ok {
		if call, ok := f.Parent(selector).(*ast.CallExpr); ok && call.Fun == selector {
			return call
		}
	}
	return nil
}

var products = strings.NewReplacer(" * ", "*", " / ", "/")

// Compact spaces products as gofmt does among several arguments.
func Compact(code string) string { return products.Replace(code) }

// Lines joins the pieces of code that are not empty.
func Lines(code ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(code), func(s string) bool { return s == "" }), "\n")
}

// Block spells a header and the statements in its braces.
func Block(header string, body ...string) string {
	return header + " {\n" + Nest(Lines(body...)) + "\n}"
}

// LastName returns the name with which a name, a selector or a pointer type ends, or nil.
func LastName(e ast.Expr) *ast.Ident {
	switch e := e.(type) {
	case *ast.StarExpr:
		return LastName(e.X)
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.Ident:
		return e
	}
	return nil
}
