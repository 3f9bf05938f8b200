package driver

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// A listing is what "go list" says of a package.
type listing struct {
	// ImportPath has a suffix such as " [p.test]" if the package is built for a test.
	ImportPath string
	Name       string
	Dir        string
	ForTest    string
	Standard   bool
	DepOnly    bool
	Module     *analysis.Module

	GoFiles, CgoFiles, HFiles []string
	CgoCFLAGS, CgoCPPFLAGS    []string

	Imports   []string
	ImportMap map[string]string
	Error     *listError
}

type listError struct{ Pos, Err string }

func (e *listError) Error() string {
	return strings.TrimSpace(strings.TrimPrefix(e.Pos+": "+e.Err, ": "))
}

// A digest is the hash of some content.
type digest = [sha256.Size]byte

// A unit is a package on its way through a run.
type unit struct {
	listing
	query *query // that listed it
	deps  []*unit

	// The fields below may be read once done is closed.
	done    chan struct{}
	err     error
	digests map[string]digest // of the source files, by name
	vetx    artifact          // the types and facts that importers read
	tree    []byte            // the diagnostics, in JSON
	notices string            // what else its worker said, if it was asked for
}

// An artifact is a file that workers read.
type artifact struct {
	file string
	sum  digest
}

// packagePath strips the test suffix from the ID of a package.
func packagePath(id string) string {
	path, _, _ := strings.Cut(id, " [")
	return path
}

func brokenImport(id string) error {
	return fmt.Errorf("%w, because it imports %s", errImport, packagePath(id))
}

func (l *listing) path() string { return packagePath(l.ImportPath) }

// asked reports whether the package's diagnostics are wanted.
func (l *listing) asked() bool {
	return !l.DepOnly && (l.ForTest == "" || l.path() == l.ForTest || l.path() == l.ForTest+"_test")
}

// typesOnly reports whether importers need the package's types but no facts.
// The go command also calls its own sources, under cmd, standard.
func (l *listing) typesOnly() bool {
	return l.Standard && l.ForTest == "" && !strings.HasPrefix(l.ImportPath, "cmd/")
}

// hasCode is false for unsafe, for a folder that holds only tests, and for
// the main package that the go command writes to run tests.
func (l *listing) hasCode() bool {
	testMain := l.Name == "main" && strings.HasSuffix(l.ImportPath, ".test") && slices.Contains(l.Imports, "testing/internal/testdeps")
	return l.ImportPath != "unsafe" && !testMain && len(l.GoFiles)+len(l.CgoFiles) > 0
}

// files joins the lists, making each name absolute.
func (l *listing) files(lists ...[]string) []string {
	names := slices.Concat(lists...)
	for i, name := range names {
		names[i] = filepath.Join(l.Dir, name)
	}
	return names
}

// goVersion returns the language version, or "" for the newest.
func (l *listing) goVersion() string {
	switch {
	case l.Module == nil:
		return ""
	case l.Module.GoVersion == "":
		return "go1.16" // what the go command assumes without a go line
	}
	return "go" + l.Module.GoVersion
}

// module describes the package's module, as far as an analyzer can tell it from others.
func (l *listing) module() string {
	if l.Module == nil {
		return ""
	}
	inFolder := l.Module.Replace != nil && l.Module.Replace.Version == ""
	return fmt.Sprintf("%q %q %t %t", l.Module.Path, l.Module.Version, l.Module.Main, inFolder)
}

// importPaths maps each import, as the source spells it, to the path of its package.
func (u *unit) importPaths() map[string]string {
	paths := map[string]string{"unsafe": "unsafe"}
	for _, dep := range u.deps {
		paths[dep.path()] = dep.path()
	}
	for spelt, id := range u.ImportMap {
		paths[spelt] = packagePath(id)
	}
	return paths
}

// editable reports whether the package is the user's own code.
func (l *listing) editable(modCache string) bool {
	if l.Standard || modCache != "" && strings.HasPrefix(l.Dir, modCache+string(filepath.Separator)) {
		return false
	}
	if l.Module != nil {
		return l.Module.Main
	}
	return !slices.Contains(strings.Split(l.Dir, string(filepath.Separator)), "vendor")
}
