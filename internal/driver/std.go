package driver

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/tools/go/gcexportdata"
)

// A stdChecker supplies the types of the standard library, which has no facts.
// It needs no worker and reads no function body.
type stdChecker struct {
	run  *run
	fset *token.FileSet
	// packages type-checks each package on first use.
	packages map[*unit]func() (*types.Package, error)
	// wanted holds the packages that some worker imports.
	wanted map[*unit]bool
}

func newStdChecker(r *run, units []*unit) *stdChecker {
	s := &stdChecker{r, token.NewFileSet(), make(map[*unit]func() (*types.Package, error)), make(map[*unit]bool)}
	for _, u := range units {
		if u.typesOnly() {
			s.packages[u] = sync.OnceValues(func() (*types.Package, error) { return s.check(u) })
		}
		if u.asked() || !u.typesOnly() {
			for _, dep := range u.deps {
				s.wanted[dep] = true
			}
		}
	}
	return s
}

// describe gives the unit the artifact that its importers read.
func (s *stdChecker) describe(u *unit) error {
	// The key stands in for the hash of a file that may never be written.
	key := s.run.key("types", u)
	u.vetx.sum = key
	if !s.wanted[u] {
		return nil
	}
	if _, cached, ok := s.run.cache.get(key); ok {
		u.vetx.file = cached.file
		return nil
	}
	pkg, err := s.packages[u]()
	if err != nil {
		return err
	}
	data, err := encodeVetx(s.fset, pkg)
	if err != nil {
		return err
	}
	s.run.cache.put(key, data)
	u.vetx.file = filepath.Join(s.run.scratch, fmt.Sprintf("%x.vetx", key))
	return os.WriteFile(u.vetx.file, data, 0o600)
}

func (s *stdChecker) check(u *unit) (*types.Package, error) {
	var files []*ast.File
	for _, name := range u.files(u.GoFiles, u.CgoFiles) {
		file, err := parser.ParseFile(s.fset, name, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	paths := u.importPaths()
	config := types.Config{
		IgnoreFuncBodies: true,
		// No C type is part of the standard library's API.
		FakeImportC: true,
		Sizes:       types.SizesFor("gc", s.run.env.GOARCH),
		Importer: importer(func(spelt string) (*types.Package, error) {
			if i := slices.IndexFunc(u.deps, func(dep *unit) bool { return dep.ImportPath == paths[spelt] }); i >= 0 {
				return s.packages[u.deps[i]]()
			}
			return types.Unsafe, nil // the one import that has no unit
		}),
	}
	return config.Check(u.ImportPath, s.fset, files, nil)
}

type importer func(path string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

// encodeVetx writes a package's types, and no facts, as unitchecker reads them:
// a magic word, the lengths of the two sections, then the sections.
func encodeVetx(fset *token.FileSet, pkg *types.Package) ([]byte, error) {
	var export bytes.Buffer
	if err := gcexportdata.Write(&export, fset, pkg); err != nil {
		return nil, err
	}
	section := export.Bytes()[1:] // without the byte that names the format
	header := binary.LittleEndian.AppendUint32([]byte("vetx"), uint32(len(section)))
	return slices.Concat(binary.LittleEndian.AppendUint32(header, 0), section), nil
}
