package source

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/token"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/settings"
)

// In returns the part of the fix that edits the file of n. For another file it
// returns nil unless the host applies such edits, that file may be edited, and
// no build has just one of the two.
func (p *Patch) In(n ast.Node, s settings.Settings) *Patch {
	whole := cmp.Or(p.whole, p)
	for _, part := range append([]*Patch{whole}, whole.parts...) {
		if part.Holds(n) {
			return part
		}
	}
	if !s.Host.EditsAcrossFiles {
		return nil
	}
	file := Open(p.Pass, n)
	if file == nil || s.Excludes(file.token.Name()) || !file.alwaysBuilt || !whole.alwaysBuilt {
		return nil
	}
	part := file.Patch()
	part.whole, whole.parts = whole, append(whole.parts, part)
	return part
}

// BaseName returns the name of a file of the package, without its folder.
func (f *File) BaseName(file *ast.File) string {
	return filepath.Base(f.Pass.Fset.File(file.Package).Name())
}

// AlwaysBuilt reports whether a file is part of its package on every platform, with tests or without.
func AlwaysBuilt(fset *token.FileSet, file *ast.File) bool {
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	name := filepath.Base(fset.File(file.Package).Name())
	matches, _ := nowhere.MatchFile("", name) // the reader cannot fail
	constrained := slices.ContainsFunc(file.Comments, func(group *ast.CommentGroup) bool {
		return slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, "//go:build") })
	})
	return matches && !constrained && !strings.HasSuffix(name, "_test.go")
}

// SharesBuilds reports whether the code at pos is in every build that has this file.
func (f *File) SharesBuilds(pos token.Pos) bool {
	other := Open(f.Pass, &ast.Ident{NamePos: pos})
	return other != nil && (other.Syntax == f.Syntax || other.alwaysBuilt)
}
