package rule

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/catalog"
)

// harmless says why no fault in a declaration can hurt production, or returns "".
func (f *files) harmless(decl ast.Decl) string {
	folders := foldersOf(f.pass)
	switch {
	case slices.ContainsFunc(folders, catalog.IsSampleFolder):
		return "it is in an example or a benchmark"
	case f.pass.Pkg.Name() == "main" && slices.ContainsFunc(folders, catalog.IsToolFolder):
		return "it is in a tool for the project's developers"
	case f.settings.IncludeTests: // who asks for tests wants their helpers judged too
		return ""
	case slices.ContainsFunc(folders, catalog.IsTestFolder), f.servesTests(decl):
		return "it is in a helper for tests"
	}
	return ""
}

// foldersOf returns the folders that lead to a package from the root of its module or,
// where the path of a nested module shows it, from that of its repository.
func foldersOf(pass *analysis.Pass) []string {
	const repository = 3 // host, owner and name
	root := repository
	if pass.Module != nil && pass.Module.Path != "" {
		root = min(root, strings.Count(pass.Module.Path, "/")+1)
	}
	elements := strings.Split(pass.Pkg.Path(), "/")
	return elements[min(root, len(elements)):]
}

// servesTests reports whether only a test can use a declaration. Importing
// testing does not show it, since production code may call testing.Testing.
func (f *files) servesTests(decl ast.Decl) bool {
	if !slices.ContainsFunc(f.pass.Pkg.Imports(), func(p *types.Package) bool { return p.Path() == "testing" }) {
		return false
	}
	fn, ok := decl.(*ast.FuncDecl)
	return f.isTestAPI() || ok && f.needsTest(fn, nil)
}

// isTestAPI reports whether most exported functions of the package take a test, so that its types and variables serve tests too.
func (f *files) isTestAPI() bool {
	balance := 0
	for _, fn := range f.functions() {
		switch {
		case fn.Recv != nil || !fn.Name.IsExported():
		case f.takesTest(fn):
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}

// needsTest reports whether fn takes a test, or is private to functions that do.
func (f *files) needsTest(fn *ast.FuncDecl, seen []*ast.FuncDecl) bool {
	if f.takesTest(fn) {
		return true
	}
	if fn.Name.IsExported() || slices.Contains(seen, fn) {
		return false
	}
	users := slices.DeleteFunc(f.functions(), func(user *ast.FuncDecl) bool { return user == fn || !uses(f.pass.TypesInfo, user, fn) })
	return len(users) > 0 && !slices.ContainsFunc(users, func(user *ast.FuncDecl) bool { return !f.needsTest(user, append(seen, fn)) })
}

// takesTest reports whether a parameter of fn, or a field of its receiver, is a testing.T or the like.
func (f *files) takesTest(fn *ast.FuncDecl) bool {
	signature := f.pass.TypesInfo.Defs[fn.Name].Type().(*types.Signature)
	given := slices.Collect(signature.Params().Variables())
	if recv := signature.Recv(); recv != nil {
		if fields, ok := pointee(recv.Type()).Underlying().(*types.Struct); ok {
			given = slices.AppendSeq(given, fields.Fields())
		}
	}
	return slices.ContainsFunc(given, func(v *types.Var) bool {
		named, ok := pointee(v.Type()).(*types.Named)
		return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "testing"
	})
}

// functions returns the functions and methods that are declared outside test files.
func (f *files) functions() (all []*ast.FuncDecl) {
	for _, file := range f.pass.Files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && !isTest(f.pass.Fset, file) {
				all = append(all, fn)
			}
		}
	}
	return all
}

func uses(info *types.Info, user ast.Node, fn *ast.FuncDecl) bool {
	for n := range ast.Preorder(user) {
		id, _ := n.(*ast.Ident)
		if used, ok := info.Uses[id].(*types.Func); ok && used.Origin() == info.Defs[fn.Name] {
			return true
		}
	}
	return false
}

func pointee(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	return types.Unalias(t)
}
