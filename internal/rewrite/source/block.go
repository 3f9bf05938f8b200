package source

import (
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Format returns statements or an expression as gofmt prints them.
func Format(code string) string {
	formatted, err := format.Source([]byte(code))
	if err != nil { // a fragment; the driver's check of the whole file decides
		return code
	}
	return strings.TrimSpace(string(formatted))
}

// Else gives an if statement an else branch.
func (p *Patch) Else(stmt *ast.IfStmt, code string) {
	p.Replace(Span(stmt.End()-1, stmt.End()), Block("} else", code))
}

// Label puts a label on a loop.
func (p *Patch) Label(loop ast.Stmt, name string) {
	if !p.startsLine(loop.Pos()) {
		p.Insert(loop.Pos(), name+": ")
		return
	}
	// Replacing a tab keeps the label next to its loop, whatever is inserted before that.
	start := p.LineStart(loop.Pos())
	p.put(Span(start, start+1), strings.TrimPrefix(p.Indent(start), "\t")+name+":\n"+p.Text(Span(start, start+1)))
}

// FreshLabel returns a label that fn does not have.
func (f *File) FreshLabel(fn *Func, wanted string) string {
	return firstFree([]string{wanted}, func(name string) bool {
		for label := range All[*ast.LabeledStmt](fn.Body) {
			if label.Label.Name == name {
				return false
			}
		}
		return true
	})
}

// DropUnused removes the variables of fn that the edits so far leave unread,
// with the statements that set them. It abandons the patch if it cannot.
func (p *Patch) DropUnused(fn *Func) {
	for again := true; again && !p.abandoned; {
		again = false
		seen := make(map[*types.Var]bool)
		for n := range ast.Preorder(fn.Body) {
			id, _ := n.(*ast.Ident)
			v, ok := p.Info.Uses[id].(*types.Var)
			if ok && v.Kind() == types.LocalVar && !seen[v] && p.Removes(id) && !p.Removes(Span(v.Pos(), v.Pos()+1)) {
				seen[v] = true
				again = p.dropIfUnused(fn, v) || again
			}
		}
	}
}

func (p *Patch) dropIfUnused(fn *Func, v *types.Var) bool {
	if v.Pos() < fn.Body.Pos() { // a function around fn declares it
		return p.dropIfUnused(p.Func(p.Parent(fn.Node)), v)
	}
	writes := slices.DeleteFunc(p.Writes(fn.Body, v), func(n ast.Node) bool {
		_, address := n.(*ast.UnaryExpr)
		return address
	})
	reads := slices.DeleteFunc(p.Uses(fn.Body, v), func(id *ast.Ident) bool {
		return slices.ContainsFunc(writes, func(n ast.Node) bool {
			_, ranges := n.(*ast.RangeStmt)
			return !ranges && Within(id, n) && (len(p.Assigned(n)) == 1 || p.Parent(id) == n)
		})
	})
	if len(reads) == 0 || p.Mentions(v.Name()) || slices.ContainsFunc(reads, func(id *ast.Ident) bool { return !p.Removes(id) }) {
		return false
	}
	for _, write := range writes {
		stmt := p.Stmt(write)
		if p.Removes(write) {
			continue
		}
		alone := len(p.Assigned(write)) == 1 && stmt.End() == write.End()
		for e := range All[*ast.CallExpr](write) {
			alone = alone && (p.IsPure(e) || p.CalleePackage(e) == "time" || p.CalleePackage(e) == "math" || strings.HasPrefix(p.CalleePackage(e), "math/rand"))
		}
		if !alone || len(p.Comments(p.Whole(stmt))) > 0 && !p.startsLine(stmt.Pos()) {
			p.Abandon()
			return false
		}
		p.Delete(p.Whole(stmt))
	}
	return true
}

// Expand replaces the keyword of a return statement whose operand is a call, and puts statements after it.
func (p *Patch) Expand(stmt *ast.ReturnStmt, keyword, code string) {
	indent := p.Indent(stmt.Pos())
	if !p.startsLine(stmt.Pos()) && p.unfold(stmt) {
		indent += "\t"
	}
	p.put(Span(stmt.Pos(), stmt.Results[0].Pos()), keyword)
	p.put(Span(stmt.End()-1, stmt.End()), indented(")\n"+code, indent))
}

// Shift moves the lines of r, a part of in, left by some tabs, or right if that is negative.
// It leaves the first tab of each line to other fixes, and skips lines that are edited already.
func (p *Patch) Shift(in ast.Node, r analysis.Range, tabs int) {
	var raw []ast.Node
	for n := range ast.Preorder(in) {
		if lit, ok := n.(*ast.BasicLit); ok {
			raw = append(raw, lit)
		}
	}
	for line := p.LineStart(r.Pos()); line < r.End(); line = p.nextLine(line) {
		indent := Span(line+1, line+1+token.Pos(max(tabs, 0)))
		inString := slices.ContainsFunc(raw, func(lit ast.Node) bool { return lit.Pos() < line && line < lit.End() })
		if tabs != 0 && !inString && len(p.Indent(line)) > max(tabs, 0) && !p.Removes(Span(line, line+2)) {
			p.put(indent, strings.Repeat("\t", max(-tabs, 0)))
		}
	}
}
