package fix

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/retryvet/retryvet/internal/rewrite/helper"
)

// placeHelpers chooses the file for the helpers, unless an earlier run has.
func (mod *module) placeHelpers() {
	if mod.helperFile == "" {
		// A package of that name is the user's own, and could declare or import anything.
		for _, dir := range []string{"internal", filepath.Join("internal", "retryvet")} {
			if dir = filepath.Join(mod.dir, dir); !exists(dir, helper.PackageName, "go.mod") {
				mod.helperFile = filepath.Join(dir, helper.PackageName, helper.FileName)
				break
			}
		}
		// Neither Bazel nor such a Dockerfile would build a package that it does not list.
		if mod.copiedInParts || exists(mod.dir, "MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel") {
			mod.helperFile = ""
		}
	}
	if isReadOnly(mod.helperFile) {
		mod.helperFile = ""
	}
}

var (
	dockerfile = regexp.MustCompile(`(?i)(docker|container)file`)
	goBuild    = regexp.MustCompile(`\b(go (build|install)|make)\b`)
	copiesAll  = regexp.MustCompile(`(?im)^\s*(COPY|ADD)\s+(\S+[ \t]+)*(\.|\./|(\./)?internal/?)[ \t]+\S`)
)

// copiesParts reports whether a Dockerfile builds code, but copies neither the whole module nor its internal folder.
func copiesParts(name string) bool {
	text, _ := os.ReadFile(name) // then it builds nothing
	return goBuild.Match(text) && !copiesAll.Match(text)
}

// helperFiles returns the changes that give each module the helpers which the changed files call.
func (m *Modules) helperFiles(changes map[string]*Change) (files []*Change, err error) {
	for _, mod := range m.all {
		if mod.helperFile == "" {
			continue
		}
		var members, selected []string
		for _, change := range changes {
			own, all := selections(change.New, mod.importPath(filepath.Dir(mod.helperFile)))
			members, selected = append(members, own...), append(selected, all...)
		}
		if len(members) == 0 {
			continue
		}
		file := Change{File: mod.helperFile, Helpers: true}
		if changed := changes[file.File]; changed != nil {
			file = *changed
		} else if file.Old, err = os.ReadFile(file.File); err == nil {
			file.New = file.Old
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if file.New, err = helper.Source(file.New, members, selected, m.settings.Policy); err != nil {
			return nil, fmt.Errorf("adding to %s: %w", file.File, err)
		}
		if file.New = keepAsSaved(file.Old, file.New); !bytes.Equal(file.New, file.Old) {
			files = append(files, &file)
		}
	}
	return files, nil
}

// selections returns the names that a file which imports a package selects: from that package, and from anything.
func selections(src []byte, pkg string) (members, all []string) {
	if !bytes.Contains(src, []byte(pkg)) {
		return nil, nil
	}
	file, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution) // it was just formatted
	var names []string
	for _, spec := range file.Imports {
		if pathOf(spec) == pkg {
			names = append(names, cmp.Or(spec.Name, ast.NewIdent(helper.PackageName)).Name)
		}
	}
	for n := range ast.Preorder(file) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			all = append(all, selector.Sel.Name)
			if x, ok := selector.X.(*ast.Ident); ok && slices.Contains(names, x.Name) {
				members = append(members, selector.Sel.Name)
			}
		}
	}
	return members, all
}

// fewLines is the length of the longest file of helpers that is not worth a package.
const fewLines = 45

// KeepLocal has each module do without the package of helpers that the plan would make, if that
// is short and serves only one other. It reports whether any does, so that the plan must be made anew.
func (p *Plan) KeepLocal() (changed bool) {
	for _, mod := range p.modules.all {
		i := slices.IndexFunc(p.helpers, func(c *Change) bool { return c.File == mod.helperFile })
		if i < 0 || p.helpers[i].Old != nil {
			continue
		}
		// A type would bring all its methods, since no later fix could add one.
		if text := p.helpers[i].New; bytes.Count(text, []byte("\n")) > fewLines || bytes.Contains(text, []byte("\ntype ")) {
			continue
		}
		users := make(map[string]bool)
		for name, change := range p.changes {
			if members, _ := selections(change.New, mod.importPath(filepath.Dir(mod.helperFile))); len(members) > 0 {
				users[filepath.Dir(name)] = true
			}
		}
		if len(users) == 1 {
			mod.helperFile, changed = "", true
		}
	}
	return changed
}
