// Package source edits Go source text in ways that every driver can merge.
//
// A [File] answers questions about the code as it stands. A [Patch] collects
// the edits of one fix, and a [Scope] spells the names that they use.
package source

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/directive"
)

// A File is a file that fixes may edit.
type File struct {
	Pass   *analysis.Pass
	Info   *types.Info
	Syntax *ast.File

	cursors map[ast.Node]inspector.Cursor
	token   *token.File
	content []byte
	crlf    bool
	scopes  []*types.Scope // those just inside the file's, in order
	index   *index

	comments    []*ast.Comment
	directives  []*directive.Directive
	alwaysBuilt bool
	lasting     map[*types.PkgName]bool
	taken       map[ast.Decl]func() map[string]bool // the names in each declaration
}

// Open returns the file that holds n. It returns nil if the file may not be
// edited: it is generated, perhaps by cgo, or is not the text that was parsed.
func Open(pass *analysis.Pass, n ast.Node) *File {
	i := slices.IndexFunc(pass.Files, func(f *ast.File) bool { return f.FileStart <= n.Pos() && n.Pos() < f.FileEnd })
	if i < 0 {
		return nil
	}
	shared := indexOf(pass).files[i]()
	if shared == nil {
		return nil
	}
	file := *shared
	file.Pass = pass
	return &file
}

// Holds reports whether n is in the file.
func (f *File) Holds(n analysis.Range) bool {
	return f.Syntax.FileStart <= n.Pos() && n.End() <= f.Syntax.FileEnd
}

// Within reports whether inner lies in outer.
func Within(inner, outer analysis.Range) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// AtLeast reports whether the file may use the features of a release such as
// "go1.21". A file of unknown version may not.
func (f *File) AtLeast(release string) bool {
	return version.Compare(f.Info.FileVersions[f.Syntax], release) >= 0
}

// Text returns the source of r, with "\n" for each line ending.
func (f *File) Text(r analysis.Range) string {
	return strings.ReplaceAll(string(f.content[f.token.Offset(r.Pos()):f.token.Offset(r.End())]), "\r\n", "\n")
}

// Block returns the source of r without the indentation of its first line,
// which is the form in which a [Patch] takes code.
func (f *File) Block(r analysis.Range) string {
	indent := f.Indent(r.Pos())
	return mapLines(f.Text(r), func(line string) string { return strings.TrimPrefix(line, indent) })
}

// Indent returns the white space that begins the line of pos.
func (f *File) Indent(pos token.Pos) string {
	line := f.content[f.token.Offset(f.LineStart(pos)):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// LineStart returns the start of the line of pos.
func (f *File) LineStart(pos token.Pos) token.Pos {
	return f.token.Pos(bytes.LastIndexByte(f.content[:f.token.Offset(pos)], '\n') + 1)
}

// LineEnd returns the position of the line ending that follows pos.
func (f *File) LineEnd(pos token.Pos) token.Pos {
	rest := f.content[f.token.Offset(pos):]
	if i := bytes.IndexAny(rest, "\r\n"); i >= 0 {
		return pos + token.Pos(i)
	}
	return f.Syntax.FileEnd
}

func (f *File) nextLine(pos token.Pos) token.Pos {
	if i := bytes.IndexByte(f.content[f.token.Offset(pos):], '\n'); i >= 0 {
		return pos + token.Pos(i+1)
	}
	return f.Syntax.FileEnd
}

func (f *File) startsLine(pos token.Pos) bool {
	return int(pos-f.LineStart(pos)) == len(f.Indent(pos))
}

// endsLine reports whether at most a line comment follows pos on its line.
func (f *File) endsLine(pos token.Pos) bool {
	rest := strings.TrimSpace(f.Text(Span(pos, f.LineEnd(pos))))
	return rest == "" || strings.HasPrefix(rest, "//")
}

// Comments returns the comments that lie in r.
func (f *File) Comments(r analysis.Range) []*ast.Comment { return inside(r, f.comments) }

// Silences reports whether a directive silences a check anywhere in n.
func (f *File) Silences(check string, n ast.Node) bool {
	return slices.ContainsFunc(f.directives, func(d *directive.Directive) bool { return d.Silences(check, n.Pos(), n.End()) })
}

// Parent returns the node that directly holds n.
func (f *File) Parent(n ast.Node) ast.Node { return f.cursors[n].Parent().Node() }

// Enclosing yields n and then the nodes around it, innermost first.
func (f *File) Enclosing(n ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for cur := range f.cursors[n].Enclosing() {
			if !yield(cur.Node()) {
				return
			}
		}
	}
}

// Decl returns the top-level declaration that holds n.
func (f *File) Decl(n ast.Node) (outermost ast.Decl) {
	for n := range f.Enclosing(n) {
		if decl, ok := n.(ast.Decl); ok {
			outermost = decl
		}
	}
	return outermost
}

// Stmt returns the innermost statement of a block or case that is or holds n,
// with its label. It returns nil outside a function.
func (f *File) Stmt(n ast.Node) ast.Stmt {
	for cur := range f.cursors[n].Enclosing() {
		stmt, ok := cur.Node().(ast.Stmt)
		if ok && slices.Contains(List(cur.Parent().Node()), stmt) && !isClause(stmt) {
			return stmt
		}
	}
	return nil
}

func isClause(n ast.Node) bool {
	switch n.(type) {
	case *ast.CaseClause, *ast.CommClause:
		return true
	}
	return false
}

// List returns the statements of a block or case, and nil for any other node.
func List(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

// All yields the nodes of type N in root, outside the function literals that root holds.
func All[N ast.Node](root ast.Node) iter.Seq[N] {
	return func(yield func(N) bool) {
		more := true
		ast.Inspect(root, func(n ast.Node) bool {
			if match, ok := n.(N); ok && more {
				more = yield(match)
			}
			_, literal := n.(*ast.FuncLit)
			return more && (!literal || n == root)
		})
	}
}

// Var returns the variable that e names, or nil if e is not the name of one.
func (f *File) Var(e ast.Expr) *types.Var {
	id, ok := ast.Unparen(e).(*ast.Ident)
	if !ok || id.Name == "_" {
		return nil
	}
	v, _ := f.Info.ObjectOf(id).(*types.Var)
	return v
}

// Uses returns the identifiers in root that refer to obj, other than its declaration.
func (f *File) Uses(root analysis.Range, obj types.Object) []*ast.Ident {
	return inside(root, f.index.uses[obj])
}

// Callee returns the full name of the function or builtin that e calls, such as
// "time.Sleep" or "(*net/http.Client).Do". It returns "" if e is no such call.
func (f *File) Callee(e ast.Expr) string {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return ""
	}
	switch callee := typeutil.Callee(f.Info, call).(type) {
	case *types.Func:
		return callee.FullName()
	case *types.Builtin:
		return callee.Name()
	}
	return ""
}

// Is reports whether t is the type with a full name such as "*net/http.Response" or "error".
func Is(t types.Type, name string) bool {
	return t != nil && types.TypeString(types.Unalias(t), nil) == name
}

// Step returns the statement that evaluates n once, before it runs any other.
// Code before it therefore runs just ahead of n. It returns nil if there is no
// such statement, or if no variable may be declared there.
func (f *File) Step(n ast.Node) ast.Stmt {
	outer := f.Stmt(n)
	if outer == nil {
		return nil
	}
	stmt := outer
	if labeled, ok := outer.(*ast.LabeledStmt); ok {
		stmt = labeled.Stmt
	}
	if f.JumpsOver(outer) && stmt == outer {
		return nil
	}
	switch s := stmt.(type) {
	case *ast.AssignStmt, *ast.DeclStmt, *ast.ExprStmt, *ast.ReturnStmt, *ast.SendStmt:
		return s
	case *ast.IfStmt:
		if n.End() < s.Body.Pos() && (s.Init == nil || Within(n, s.Init)) {
			return s
		}
	case *ast.SwitchStmt:
		if n.End() < s.Body.Pos() && (s.Init == nil || Within(n, s.Init)) && stmt == outer {
			return s
		}
	}
	return nil
}
