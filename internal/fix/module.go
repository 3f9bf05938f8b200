package fix

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/retryvet/retryvet/internal/folder"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/settings"
)

// Modules is what fixes need to know of the user's modules, beyond what one package shows.
type Modules struct {
	settings settings.Settings
	all      []*module
	// imports holds those of each package, on any platform and in its own tests.
	imports  map[string][]string
	packages map[string]string // import paths, by folder
	dirs     map[string]string // the other way round
	// candidates holds the packages that have a function shaped like a retry helper.
	candidates []string
	targets    []settings.Target
}

// A module is one that the user has the source of.
type module struct {
	path, dir string
	requires  []string
	vendored  bool
	// helperFile is where its helpers are, or go. It is "" if they cannot be shared.
	helperFile string
	// copiedInParts reports that a Dockerfile builds it from a list of files that a new package would not be on.
	copiedInParts bool
}

// Survey reads the main modules as seen from the current folder dir, those below it, and those that they replace by a folder.
func Survey(ctx context.Context, dir string, s settings.Settings) *Modules {
	m := &Modules{settings: s, imports: make(map[string][]string), packages: make(map[string]string), dirs: make(map[string]string)}
	// Outside a module this lists nothing, and the analysis explains any other failure.
	out, _ := exec.CommandContext(ctx, "go", "list", "-m", "-f={{.Dir}}").Output()
	for main := range strings.Lines(string(out)) {
		m.read(strings.TrimRight(main, "\r\n"))
	}
	for _, nested := range folder.Modules(dir, s.Excludes) {
		m.read(nested)
	}
	return m
}

func (m *Modules) read(dir string) {
	name := filepath.Join(dir, "go.mod")
	text, _ := os.ReadFile(name) // then it declares no module
	file, err := modfile.Parse(name, text, nil)
	if err != nil || file.Module == nil || slices.ContainsFunc(m.all, func(mod *module) bool { return mod.dir == dir }) {
		return
	}
	mod := &module{path: file.Module.Mod.Path, dir: dir, vendored: exists(dir, "vendor")}
	m.all = append(m.all, mod)
	m.scan(mod)
	mod.placeHelpers()
	for _, r := range file.Require {
		if !r.Indirect {
			mod.requires = append(mod.requires, r.Mod.Path)
		}
	}
	for _, r := range file.Replace {
		if sibling := r.New.Path; filepath.IsAbs(sibling) {
			m.read(sibling)
		} else if modfile.IsDirectoryPath(sibling) {
			m.read(filepath.Join(dir, sibling))
		}
	}
}

func exists(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// scan visits the Go files of a module. It passes over the folders that the go command does, and what it cannot read.
func (m *Modules) scan(mod *module) {
	_ = filepath.WalkDir(mod.dir+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Clean(name) == mod.dir {
			return nil
		}
		base := entry.Name()
		hidden := base[0] == '.' || base[0] == '_'
		switch {
		case entry.IsDir() && (hidden || base == "testdata" || base == "vendor" || base == "node_modules" || exists(name, "go.mod")):
			return filepath.SkipDir
		case !entry.IsDir() && !hidden && filepath.Ext(base) == ".go":
			m.scanFile(mod, name)
		case !entry.IsDir() && dockerfile.MatchString(base):
			mod.copiedInParts = mod.copiedInParts || copiesParts(name)
		}
		return nil
	})
}

func (m *Modules) scanFile(mod *module, name string) {
	text, _ := os.ReadFile(name) // then it does not parse
	mode := parser.ImportsOnly
	if helper.MayHoldTarget(text) && !strings.HasSuffix(name, "_test.go") {
		mode = parser.SkipObjectResolution
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, append([]byte{}, text...), mode)
	if err != nil || strings.HasSuffix(file.Name.Name, "_test") {
		return
	}
	pkg := mod.importPath(filepath.Dir(name))
	imports := m.imports[pkg]
	for _, spec := range file.Imports {
		if imported := pathOf(spec); !slices.Contains(imports, imported) {
			imports = append(imports, imported)
		}
	}
	m.imports[pkg], m.packages[filepath.Dir(name)], m.dirs[pkg] = imports, pkg, filepath.Dir(name)
	if file.Name.Name == "main" {
		return
	}
	if slices.ContainsFunc(file.Decls, helper.MayBeTarget) && !slices.Contains(m.candidates, pkg) {
		m.candidates = append(m.candidates, pkg)
	}
	if filepath.Base(name) == helper.FileName && file.Name.Name == helper.PackageName {
		mod.helperFile = name
	}
}

func pathOf(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // it was parsed
	return path
}

func (mod *module) importPath(dir string) string {
	rel, _ := filepath.Rel(mod.dir, dir) // both are absolute
	return path.Join(mod.path, filepath.ToSlash(rel))
}

// Env returns what the analyzers are to know.
func (m *Modules) Env() settings.Env {
	env := settings.Env{Targets: m.targets}
	for _, mod := range m.all {
		described := settings.Module{Path: mod.path, Barred: make(map[string][]string)}
		if mod.helperFile != "" {
			described.Helpers = mod.importPath(filepath.Dir(mod.helperFile))
		}
		if !mod.vendored { // which may lack any package of a module
			described.Requires = mod.requires
		}
		for _, target := range m.targets {
			if pkg := target.Package(); m.canImport(mod, pkg) {
				described.Barred[pkg] = m.reached(pkg)
			}
		}
		env.Modules = append(env.Modules, described)
	}
	return env
}

// canImport reports whether a module can import a package with no change to go.mod or to vendor.
func (m *Modules) canImport(mod *module, pkg string) bool {
	holder := "" // the module with the longest path that the package is under
	paths := slices.Clone(mod.requires)
	for _, known := range m.all {
		paths = append(paths, known.path)
	}
	for _, path := range paths {
		if strings.HasPrefix(pkg+"/", path+"/") && len(path) > len(holder) {
			holder = path
		}
	}
	available := !mod.vendored || exists(mod.dir, filepath.Join("vendor", pkg))
	return holder == mod.path || slices.Contains(mod.requires, holder) && available
}

// reached returns the user's packages that one imports, even indirectly.
func (m *Modules) reached(pkg string) []string {
	seen := make(map[string]bool)
	for queue := []string{pkg}; len(queue) > 0; queue = queue[1:] {
		for _, imported := range m.imports[queue[0]] {
			if _, own := m.imports[imported]; own && !seen[imported] {
				seen[imported], queue = true, append(queue, imported)
			}
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// holds reports whether a package is, or would be, in one of the modules.
func (m *Modules) holds(pkg string) bool {
	return slices.ContainsFunc(m.all, func(mod *module) bool { return strings.HasPrefix(pkg+"/", mod.path+"/") })
}
