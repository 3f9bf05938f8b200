// Package helper gives fixes the functions that they call, so that no fix inlines a policy.
//
// The functions are ordinary Go, in the folder retry. The command writes those
// that are used to one package of the user's module: see [Source]. A host that
// cannot create files appends them, unexported, to the file that it fixes.
package helper

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/retryvet/retryvet/internal/settings"
)

//go:embed retry/*.go
var files embed.FS

// A decl is one top-level declaration of the helpers.
type decl struct {
	name     string
	receiver string // the name of its type, if it is a method
	doc      string // its comment, less the "// Name" that begins it
	code     string
	refs     []ref
	selected []string // the fields and methods that it names
	order    int
	// foreign is set if it needs another module, which not every importer of a shared package would want.
	foreign bool
}

// A ref is a piece of a declaration's code that depends on where the declaration is put.
type ref struct {
	start, end int
	// path is that of the package that declares name, or "" for another helper.
	path, name string
	// figure, if set, gives the duration that goes here.
	figure func(settings.Policy) time.Duration
}

// figures holds the constants whose values are settings.
var figures = map[string]func(settings.Policy) time.Duration{
	"maxRetryAfter": func(p settings.Policy) time.Duration { return p.TotalBudget },
}

// all returns the declarations, in the order of their files.
var all = sync.OnceValue(func() (decls []*decl) {
	names, _ := fs.Glob(files, "retry/*.go") // the pattern is valid
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.go") {
			text, _ := files.ReadFile(name) // it was just listed
			decls = append(decls, parse(text)...)
		}
	}
	isHelper := func(name string) bool {
		return slices.ContainsFunc(decls, func(d *decl) bool { return d.name == name && d.receiver == "" })
	}
	for i, d := range decls {
		d.order = i
		d.refs = slices.DeleteFunc(d.refs, func(r ref) bool { return r.path == "" && r.figure == nil && !isHelper(r.name) })
	}
	return decls
})

// find returns the declaration of a name, which must be that of a helper.
func find(name string) *decl {
	i := slices.IndexFunc(all(), func(d *decl) bool { return d.name == name && d.receiver == "" })
	if i < 0 {
		panic("no helper is called " + name)
	}
	return all()[i]
}

func (d *decl) methods() []*decl {
	return slices.DeleteFunc(slices.Clone(all()), func(m *decl) bool { return d.receiver != "" || m.receiver != d.name })
}

// spell returns the declaration under a name, with each reference as replace has it.
func (d *decl) spell(name string, replace func(ref) string) string {
	var b strings.Builder
	if d.doc != "" {
		b.WriteString("// " + name + d.doc)
	}
	done := 0
	for _, r := range d.refs {
		b.WriteString(d.code[done:r.start] + replace(r))
		done = r.end
	}
	return b.String() + d.code[done:]
}

func parse(text []byte) (decls []*decl) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		panic(err) // the file is part of this program
	}
	offset := fset.File(file.Package).Offset
	imports, foreign := make(map[string]string), false
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // it was parsed
		if spec.Name != nil {
			imports[spec.Name.Name] = importPath
		} else {
			imports[path.Base(importPath)] = importPath
		}
		foreign = foreign || strings.Contains(importPath, ".")
	}
	for _, node := range file.Decls {
		name, receiver, doc := declared(node)
		if name == "" {
			continue
		}
		start := offset(node.Pos())
		d := &decl{name: name, receiver: receiver, code: string(text[start:offset(node.End())]), foreign: foreign}
		if doc != nil { // only a method may lack one
			d.doc = strings.TrimPrefix(string(text[offset(doc.Pos()):start]), "// "+name)
		}
		d.scan(node, imports, func(pos token.Pos) int { return offset(pos) - start })
		decls = append(decls, d)
	}
	return decls
}

// declared returns the first name that a declaration declares, or "" for one of imports.
func declared(node ast.Decl) (name, receiver string, doc *ast.CommentGroup) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Recv != nil {
			for n := range ast.Preorder(node.Recv.List[0].Type) {
				if id, ok := n.(*ast.Ident); ok && receiver == "" {
					receiver = id.Name
				}
			}
		}
		return node.Name.Name, receiver, node.Doc
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				return spec.Name.Name, "", node.Doc
			case *ast.ValueSpec:
				return spec.Names[0].Name, "", node.Doc
			}
		}
	}
	return "", "", nil
}

// scan notes each identifier that is no field or method. No helper has a local variable named like a helper or an import.
func (d *decl) scan(root ast.Node, imports map[string]string, offset func(token.Pos) int) {
	skip := make(map[ast.Node]bool)
	ast.Inspect(root, func(n ast.Node) bool {
		if skip[n] {
			return false
		}
		switch n := n.(type) {
		case *ast.FuncDecl:
			skip[n.Name] = n.Recv != nil
		case *ast.Field:
			for _, name := range n.Names {
				skip[name] = true
			}
		case *ast.KeyValueExpr:
			skip[n.Key] = true
		case *ast.ValueSpec:
			if figure := figures[n.Names[0].Name]; figure != nil {
				d.refs = append(d.refs, ref{start: offset(n.Pos()), end: offset(n.Names[0].End()), name: d.name},
					ref{start: offset(n.Values[0].Pos()), end: offset(n.End()), path: "time", figure: figure})
				return false
			}
		case *ast.SelectorExpr:
			if pkg, ok := n.X.(*ast.Ident); ok && imports[pkg.Name] != "" {
				d.refs = append(d.refs, ref{start: offset(n.Pos()), end: offset(n.End()), path: imports[pkg.Name], name: n.Sel.Name})
				return false
			}
			skip[n.Sel], d.selected = true, append(d.selected, n.Sel.Name)
		case *ast.Ident:
			d.refs = append(d.refs, ref{start: offset(n.Pos()), end: offset(n.End()), name: n.Name})
		}
		return true
	})
}
