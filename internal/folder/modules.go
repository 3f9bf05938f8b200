package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Modules returns the folders of the modules below dir, without dir itself. It passes
// over those for which skip is true, and over the folders that the go command does.
func Modules(dir string, skip func(dir string) bool) (modules []string) {
	ignored := ignoredBy(Module(dir))
	// The separator makes it follow dir if that is a link.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		if name = filepath.Clean(name); err != nil || !entry.IsDir() || name == dir {
			return nil // go list names a folder that cannot be read
		}
		if isForeign(entry.Name()) || skip(name) || slices.ContainsFunc(ignored, func(i ignore) bool { return i.matches(name) }) {
			return filepath.SkipDir
		}
		// A go.mod with no module line only keeps the go command out of a folder.
		if ModulePath(name) != "" {
			modules, ignored = append(modules, name), append(ignored, ignoredBy(name)...)
		}
		return nil
	})
	return modules
}

// ModulePath returns the path of the module whose root is dir, or "".
func ModulePath(dir string) string {
	text, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // then it declares none
	return modfile.ModulePath(text)
}

func isForeign(base string) bool {
	return base[0] == '.' || base[0] == '_' || base == "testdata" || base == "vendor" || base == "node_modules"
}

// An ignore is an ignore directive in the go.mod of a folder.
type ignore struct{ module, path string }

func ignoredBy(module string) (all []ignore) {
	text, _ := os.ReadFile(filepath.Join(module, "go.mod"))
	if file, err := modfile.ParseLax("go.mod", text, nil); err == nil { // else go list says what is wrong
		for _, directive := range file.Ignore {
			all = append(all, ignore{module, strings.TrimSuffix(directive.Path, "/")})
		}
	}
	return all
}

func (i ignore) matches(dir string) bool {
	rel, inside := Below(i.module, dir)
	rel = filepath.ToSlash(rel)
	return inside && ("./"+rel == i.path || strings.HasSuffix("/"+rel, "/"+i.path))
}
