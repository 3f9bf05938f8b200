// Package irtest turns snippets of Go into packages, for the tests of the interpreter and the model.
package irtest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/retryvet/retryvet/internal/ir"
)

// Module is the path of the module, and of the one package in it.
const Module = "example.com/p"

var imports = []string{"bytes", "context", "errors", "fmt", "io", "math/rand", "net/http", "time"}

var loadImports = sync.OnceValues(func() ([]*packages.Package, error) {
	return packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, imports...)
})

type importer struct{}

func (importer) Import(path string) (*types.Package, error) {
	all, err := loadImports()
	if err != nil {
		return nil, err
	}
	return all[slices.IndexFunc(all, func(p *packages.Package) bool { return p.PkgPath == path })].Types, nil
}

// Pass type-checks declarations as the package p. It imports what they use of the standard library.
func Pass(t testing.TB, decls string) *analysis.Pass {
	t.Helper()
	src := "package p"
	for _, path := range imports {
		if regexp.MustCompile(`\b` + path[strings.LastIndexByte(path, '/')+1:] + `\.[A-Z]`).MatchString(decls) {
			src += `; import "` + path + `"`
		}
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", src+"\n"+decls, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	info := &types.Info{
		Types: make(map[ast.Expr]types.TypeAndValue), Defs: make(map[*ast.Ident]types.Object), Uses: make(map[*ast.Ident]types.Object),
		Implicits: make(map[ast.Node]types.Object), Selections: make(map[*ast.SelectorExpr]*types.Selection),
		Scopes: make(map[ast.Node]*types.Scope), Instances: make(map[*ast.Ident]types.Instance), FileVersions: make(map[*ast.File]string),
	}
	pkg, err := (&types.Config{Importer: importer{}}).Check(Module, fset, []*ast.File{file}, info)
	if err != nil {
		t.Fatal(err)
	}
	return &analysis.Pass{
		Fset: fset, Files: []*ast.File{file}, Pkg: pkg, TypesInfo: info, Module: &analysis.Module{Path: Module},
		ImportPackageFact: func(*types.Package, analysis.Fact) bool { return false },
		ExportPackageFact: func(analysis.Fact) {},
	}
}

// Package is like [Pass], but returns the register code.
func Package(t testing.TB, decls string) *ir.Package {
	t.Helper()
	pass := Pass(t, decls)
	return ir.NewPackage(pass.Fset, pass.Pkg, pass.TypesInfo, pass.Files, Module, nil)
}
