package fix

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strconv"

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
		path, _ := strconv.Unquote(spec.Path.Value) // it was parsed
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
