package driver

import (
	"go/build"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/retryvet/retryvet/internal/folder"
)

// A root is where the go command must run to see a module as its authors do.
// The zero root is the current folder, as the user's go command would run there.
type root struct {
	dir string
	// alone turns off a workspace that does not use the module.
	alone bool
}

// A query is one run of "go list".
type query struct {
	root
	patterns []string
}

// name returns what a user would type for the query.
func (q *query) name() string {
	cwd, _ := os.Getwd() // then the names stay absolute
	names := slices.Clone(q.patterns)
	for i, pattern := range names {
		if rel, inside := folder.Below(cwd, pattern); inside {
			names[i] = "./" + filepath.ToSlash(rel)
		}
	}
	return strings.Join(names, " ")
}

// queries sorts the request's patterns by the root that knows them. The go command stops a pattern
// such as ./... at each nested module, and a gate would pass those unseen. So it is split into one
// for each module, and parts holds those by the pattern that they came from.
func (r *run) queries() (queries []*query, parts map[string][]string, err error) {
	if r.env.GOMOD == "" || len(r.Patterns) == 0 { // modules are off
		return []*query{{patterns: r.Patterns}}, nil, nil
	}
	cwd, err := os.Getwd()
	if err != nil {
		return nil, nil, err
	}
	add := func(at root, pattern string) {
		i := slices.IndexFunc(queries, func(q *query) bool { return q.root == at })
		if i < 0 {
			i, queries = len(queries), append(queries, &query{root: at})
		}
		queries[i].patterns = append(queries[i].patterns, pattern)
	}
	parts = make(map[string][]string)
	for _, pattern := range r.Patterns {
		name, isTree := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
		if !build.IsLocalImport(name) && !filepath.IsAbs(name) && path.Ext(name) != ".go" {
			add(r.rootOfImport(cwd, name), pattern)
			continue
		}
		name = absolute(cwd, name)
		if isTree {
			if dirs := r.split(name); dirs != nil {
				for _, dir := range dirs {
					add(r.rootOf(dir), filepath.Join(dir, "..."))
					parts[pattern] = append(parts[pattern], filepath.Join(dir, "..."))
				}
				continue
			}
		}
		if at := r.rootOf(name); at == (root{}) {
			add(at, pattern)
		} else {
			add(at, absolute(cwd, pattern))
		}
	}
	return queries, parts, nil
}

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// split returns the folder at which each module's part of a tree begins, or nil if no module is below it.
func (r *run) split(tree string) []string {
	dirs := r.modulesBelow(tree)
	if len(dirs) > 0 && folder.Nearest(tree, "go.mod") != "" {
		return slices.Insert(dirs, 0, tree)
	}
	return dirs
}

func (r *run) modulesBelow(tree string) []string {
	return folder.Modules(tree, func(dir string) bool {
		return dir == r.env.GOMODCACHE || r.excludes(dir) // CI often keeps the cache in the checkout
	})
}

// rootOf returns the root for a file or folder.
func (r *run) rootOf(name string) root {
	goMod := folder.Nearest(name, "go.mod")
	if goMod == "" {
		return root{}
	}
	module := filepath.Dir(goMod)
	r.modules[folder.ModulePath(module)] = module

	workspace := r.env.GOWORK
	if workspace != "off" && os.Getenv("GOWORK") == "" {
		workspace = folder.Nearest(module, "go.work")
	}
	noWorkspace := r.env.GOWORK == "" || r.env.GOWORK == "off"
	switch used := workspace != "" && workspace != "off" && uses(workspace, module); {
	case used && workspace == r.env.GOWORK, !used && noWorkspace && goMod == r.env.GOMOD:
		return root{}
	case used:
		return root{dir: filepath.Dir(workspace)}
	}
	return root{dir: module, alone: true}
}

// rootOfImport returns the root of the user's module that holds a package, or else the current folder.
func (r *run) rootOfImport(cwd, pkg string) root {
	if !r.searched {
		r.searched = true
		for _, dir := range append(r.modulesBelow(cwd), folder.Module(cwd)) {
			r.modules[folder.ModulePath(dir)] = dir
		}
	}
	for module := pkg; module != "." && module != "/"; module = path.Dir(module) {
		if dir, ok := r.modules[module]; ok {
			if _, err := os.Stat(filepath.Join(dir, strings.TrimPrefix(pkg, module))); err == nil {
				return r.rootOf(dir)
			}
		}
	}
	return root{}
}

// uses reports whether a go.work file lists a module. One that cannot be read
// is taken to, so that the go command says what is wrong with it.
func uses(workspace, module string) bool {
	text, err := os.ReadFile(workspace)
	if err != nil {
		return true
	}
	file, err := modfile.ParseWork(workspace, text, nil)
	return err != nil || slices.ContainsFunc(file.Use, func(u *modfile.Use) bool {
		return absolute(filepath.Dir(workspace), u.Path) == module
	})
}
