package fix

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// tidy formats an edited file, which also removes repeated imports, and drops
// the imports that the edits left unused. importNames maps paths to package names.
func tidy(name string, src []byte, importNames map[string]string) ([]byte, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, src, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	for _, spec := range slices.Clone(file.Imports) {
		path := pathOf(spec)
		alias, local := "", importNames[path]
		if spec.Name != nil {
			alias, local = spec.Name.Name, spec.Name.Name
		}
		if local != "" && !usesImport(file, spec, path, local) {
			astutil.DeleteNamedImport(fset, file, alias, path)
		}
	}
	var out bytes.Buffer
	if err := format.Node(&out, fset, file); err != nil {
		return nil, err
	}
	// Removing a line can leave a layout that a second pass changes.
	return format.Source(out.Bytes())
}

// usesImport spells out the import's name, which astutil would guess from its path.
func usesImport(file *ast.File, spec *ast.ImportSpec, path, local string) bool {
	view := *file
	view.Imports = []*ast.ImportSpec{{Name: ast.NewIdent(local), Path: spec.Path}}
	return astutil.UsesImport(&view, path)
}

// regroup moves new imports of other packages out of the standard library's group.
// A fix cannot begin a group itself, since hosts drop a repeated import only within one.
func regroup(before, src []byte, isOwn func(path string) bool) ([]byte, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", src, parser.ImportsOnly)
	if err != nil || len(file.Decls) == 0 {
		return src, err
	}
	decl, lines := file.Decls[0].(*ast.GenDecl), strings.SplitAfter(string(src), "\n")
	lineOf := func(pos token.Pos) int { return fset.PositionFor(pos, false).Line - 1 }
	var moved []int
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ImportSpec)
		first, _, _ := strings.Cut(pathOf(spec), "/")
		if standard := !strings.Contains(first, ".") && !isOwn(pathOf(spec)); standard {
			continue
		}
		if bytes.Contains(before, []byte(spec.Path.Value)) {
			return src, nil // the author has a place for them, and the fix has used it
		}
		moved = append(moved, lineOf(spec.Pos()))
	}
	if len(moved) == 0 || len(moved) == len(decl.Specs) {
		return src, nil
	}
	group := "\n"
	for _, i := range moved {
		group, lines[i] = group+lines[i], ""
	}
	lines[lineOf(decl.Rparen)] = group + lines[lineOf(decl.Rparen)]
	return format.Source([]byte(strings.Join(lines, "")))
}
