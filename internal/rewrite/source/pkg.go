package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FreshInPackage returns the first of the wanted names that no file of the
// package uses in any way, or else the first with a number.
func (f *File) FreshInPackage(wanted ...string) string {
	return firstFree(wanted, func(name string) bool {
		return !token.IsKeyword(name) && types.Universe.Lookup(name) == nil && f.Occurrences(name) == 0
	})
}

// Occurrences counts the identifiers called name in the package's folder. That
// includes tests and files for other platforms: they are not in the pass, but a
// fix must not break them, and must be the same whether they are or not.
func (f *File) Occurrences(name string) (count int) {
	var parsed []string
	for _, file := range f.Pass.Files {
		parsed = append(parsed, filepath.Base(f.Pass.Fset.Position(file.Package).Filename))
	}
	count = f.index.names[name]
	dir := filepath.Dir(f.token.Name())
	entries, _ := os.ReadDir(dir) // an editor's unsaved file may have no folder
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".go" || slices.Contains(parsed, entry.Name()) {
			continue
		}
		if text, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil && strings.Contains(string(text), name) {
			scan(string(text), func(_ int, tok token.Token, literal string) {
				if tok == token.IDENT && literal == name {
					count++
				}
			})
		}
	}
	return count
}

// JumpsOver reports whether a goto would jump over a variable that is declared just before stmt.
func (f *File) JumpsOver(stmt ast.Stmt) bool {
	block := f.Parent(stmt)
	for jump := range All[*ast.BranchStmt](block) {
		if jump.Tok != token.GOTO || jump.Pos() >= stmt.Pos() {
			continue
		}
		label := f.Info.Uses[jump.Label].Pos()
		if label >= stmt.Pos() && slices.ContainsFunc(List(block), func(s ast.Stmt) bool { return s.Pos() == label }) {
			return true
		}
	}
	return false
}
