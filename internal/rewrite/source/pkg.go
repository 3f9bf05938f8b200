package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/analysis"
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
func (f *File) Occurrences(name string) int { return f.index.names[name] }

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

// Unexported returns a name with its first word in lower case: "urlFor" for "URLFor".
func Unexported(name string) string {
	letters := []rune(name)
	for i := 0; i < len(letters) && unicode.IsUpper(letters[i]); i++ {
		if i > 0 && i+1 < len(letters) && unicode.IsLower(letters[i+1]) {
			break
		}
		letters[i] = unicode.ToLower(letters[i])
	}
	return string(letters)
}

// Published reports whether other people's code may import a package, and so depend on how it behaves.
func Published(pass *analysis.Pass) bool {
	host, _, _ := strings.Cut(pass.Pkg.Path(), "/")
	fetchable := strings.Contains(host, ".") && !slices.Contains(strings.Split(host, "."), "example")
	return fetchable && pass.Pkg.Name() != "main" && !strings.Contains(pass.Pkg.Path()+"/", "/internal/")
}

// IsSDK reports whether a package is what its module is published for: it lies at the root, or has the module's name.
func IsSDK(pass *analysis.Pass) bool {
	return Published(pass) && pass.Module != nil &&
		(pass.Pkg.Path() == pass.Module.Path || slices.Contains(strings.Split(baseName(pass.Module.Path), "-"), pass.Pkg.Name()))
}
