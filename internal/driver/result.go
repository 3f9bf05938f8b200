package driver

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Result is what one run found.
type Result struct {
	// Reports are sorted by position.
	Reports []Report
	// Silenced holds the reports that directives cover.
	Silenced []Report
	// Data holds, by the name of the analyzer, the results of [Tool.Data] that are not nil.
	Data     map[string][]Data
	Failures []Failure
	// Files holds, by name, the files that a fix may change: those of the
	// user's own packages, among the ones asked for and analysed.
	Files map[string]File

	analysed map[string]bool   // by import path
	modules  map[string]string // the folders of the main modules, by path
}

// Covers reports whether the result holds all the reports of the package with
// that import path: it was analysed, or it is gone from the user's module.
func (r *Result) Covers(pkg string) bool {
	if r.analysed[pkg] {
		return true
	}
	for module := pkg; module != "." && module != "/"; module = path.Dir(module) {
		if root, ok := r.modules[module]; ok {
			// An external test lives in the folder of its package.
			dir := filepath.Join(root, strings.TrimPrefix(strings.TrimSuffix(pkg, "_test"), module))
			for range goFiles(dir) {
				return false
			}
			return true
		}
	}
	return false
}

// A Failure is a package that could not be analysed, or a pattern that names none.
type Failure struct {
	Package string
	Message string
	// Indirect is set if the fault lies in an import, which has a Failure of its own.
	Indirect bool
	// Overlaid lists the overlaid files of the package or, if it has none, of all it imports.
	Overlaid []string
}

// A File is a source file as it was analysed.
type File struct {
	// Package is the argument by which the go command knows the file's package.
	Package []string
	// ImportNames maps import paths, as the source spells them, to the names of their packages.
	ImportNames map[string]string
	sum         digest
}

// Holds reports whether content is what was analysed.
func (f File) Holds(content []byte) bool { return sha256.Sum256(content) == f.sum }

// Fixable reports whether the report has a fix that changes only files that may be changed.
func (r *Result) Fixable(report Report) bool {
	return len(report.Fixes) > 0 && !slices.ContainsFunc(report.Fixes[0].Edits, func(e Edit) bool {
		_, editable := r.Files[e.File]
		return !editable
	})
}

func (r *run) collect(units []*unit) *Result {
	result := &Result{Data: make(map[string][]Data), Files: make(map[string]File), analysed: make(map[string]bool), modules: make(map[string]string)}
	realNames := r.realNames()
	for _, u := range units {
		r.notify(realNames.Replace(u.notices))
		var out output
		err := u.err
		if err == nil && u.asked() {
			out, err = decodeOutput(u.tree, realNames)
		}
		indirect := errors.Is(err, errImport)
		switch {
		case err == nil && u.asked():
			result.add(u, out)
			r.addFiles(result, u)
		case err != nil && (u.asked() || !indirect):
			result.fail(Failure{u.ImportPath, realNames.Replace(err.Error()), indirect, r.overlaid(u)})
		}
	}
	slices.SortFunc(result.Reports, compareReports)
	slices.SortStableFunc(result.Failures, func(a, b Failure) int { return cmp.Compare(a.Package, b.Package) })
	return result
}

// notify logs each line once, however many variants and runs say it.
func (d *Driver) notify(notices string) {
	for line := range strings.Lines(notices) {
		if !slices.Contains(d.notified, line) {
			d.notified = append(d.notified, line)
			fmt.Fprint(d.Log, line)
		}
	}
}

// add takes from a test variant only what is said of test files, so that
// asking for tests neither repeats nor changes the reports on other files.
func (r *Result) add(u *unit, out output) {
	r.analysed[u.path()] = true
	if u.Module != nil && u.Module.Main {
		r.modules[u.Module.Path] = u.Module.Dir
	}
	for _, report := range out.reports {
		switch {
		case u.ForTest != "" && !strings.HasSuffix(report.Posn.File, "_test.go"):
		case report.Silenced:
			r.Silenced = append(r.Silenced, report)
		default:
			r.Reports = append(r.Reports, report)
		}
	}
	for analyzer, data := range out.data {
		r.Data[analyzer] = append(r.Data[analyzer], Data{u.ImportPath, data})
	}
}

// fail records a failure, unless another variant of the package failed alike.
func (r *Result) fail(f Failure) {
	if !slices.ContainsFunc(r.Failures, func(g Failure) bool {
		return packagePath(f.Package) == packagePath(g.Package) && f.Message == g.Message
	}) {
		r.Failures = append(r.Failures, f)
	}
}

func (r *run) addFiles(result *Result, u *unit) {
	if !u.editable(r.env.GOMODCACHE) {
		return
	}
	names := make(map[string]string)
	for _, dep := range u.deps {
		names[dep.path()] = dep.Name
	}
	for spelt, id := range u.ImportMap {
		names[spelt] = names[packagePath(id)]
	}
	for _, name := range u.files(u.GoFiles) {
		result.Files[name] = File{u.patterns(), names, u.digests[name]}
	}
}

func (r *run) overlaid(u *unit) []string {
	own := func(u *unit) []string {
		return slices.DeleteFunc(u.files(u.GoFiles), func(name string) bool { return r.standIns[name] == "" })
	}
	files := own(u)
	if len(files) > 0 || len(r.standIns) == 0 {
		return files
	}
	seen := make(map[*unit]bool)
	for queue := slices.Clone(u.deps); len(queue) > 0; queue = queue[1:] {
		if dep := queue[0]; !seen[dep] {
			seen[dep] = true
			files = append(files, own(dep)...)
			queue = append(queue, dep.deps...)
		}
	}
	return files
}

// ModuleDirs returns the folders of the main modules that the run came upon.
func (r *Result) ModuleDirs() []string { return slices.Sorted(maps.Values(r.modules)) }
