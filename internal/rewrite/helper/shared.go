package helper

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"slices"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// The names of the package and the file that hold a module's helpers. Later runs know it by them.
const (
	PackageName = "retryutil"
	FileName    = "retryvet.go"
)

const header = `// Package ` + PackageName + ` holds what this module's retries and timeouts share.
// You may edit it: retryvet -fix only adds what is missing.
package ` + PackageName + "\n"

// Source returns the text of a module's helper file, with all that it lacks of what some
// code uses: members of the package, and the methods among the names that the code selects.
// The text is nil for a new file.
func Source(text []byte, members, selected []string, policy settings.Policy) ([]byte, error) {
	if text == nil {
		text = []byte(header)
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, FileName, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	missing := needed(members, selected, func(d *decl) bool {
		return slices.ContainsFunc(file.Decls, func(node ast.Decl) bool {
			name, receiver, _ := declared(node)
			return name == d.name && receiver == d.receiver
		})
	})
	if len(missing) == 0 {
		return text, nil
	}

	var imports []string
	text = slices.Clone(text)
	for _, d := range missing {
		text = append(text, "\n"+d.spell(d.name, func(r ref) string {
			if r.path == "" {
				return r.name
			}
			imports = append(imports, r.path)
			if r.figure != nil {
				return source.Duration(r.figure(policy), func(unit string) string { return "time." + unit })
			}
			return source.ImportName(r.path) + "." + r.name
		})+"\n"...)
	}
	if file, err = parser.ParseFile(fset, FileName, text, parser.ParseComments); err != nil {
		return nil, err
	}
	for _, importPath := range imports {
		if name := source.ImportName(importPath); name != path.Base(importPath) {
			astutil.AddNamedImport(fset, file, name, importPath)
		} else {
			astutil.AddImport(fset, file, importPath)
		}
	}
	var out bytes.Buffer
	if err := format.Node(&out, fset, file); err != nil {
		return nil, err
	}
	return format.Source(out.Bytes())
}

// needed returns, in order, the declarations that some names lead to, other than those that are present.
func needed(members, selected []string, present func(*decl) bool) (missing []*decl) {
	members, selected = slices.Clone(members), slices.Clone(selected)
	for again := true; again; {
		again = false
		for _, d := range all() {
			used := slices.Contains(members, d.name)
			if d.receiver != "" {
				// A method of a type that callers cannot name is there for an interface.
				used = slices.Contains(members, d.receiver) && (slices.Contains(selected, d.name) || !ast.IsExported(d.receiver))
			}
			if !used || present(d) || slices.Contains(missing, d) {
				continue
			}
			missing, selected, again = append(missing, d), append(selected, d.selected...), true
			for _, r := range d.refs {
				if r.path == "" {
					members = append(members, r.name)
				}
			}
		}
	}
	slices.SortFunc(missing, func(a, b *decl) int { return a.order - b.order })
	return missing
}
