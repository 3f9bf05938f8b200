//go:build linux

package main

import (
	"bytes"
	"errors"
	"os"

	"golang.org/x/tools/go/packages"

	"github.com/retryvet/retryvet/internal/folder"
)

// code describes a module.
type code struct {
	module                    string
	ownLines, lines, packages int
	// popular is a file of the package that most others of the module import.
	popular, popularName string
}

// survey also downloads the dependencies, so that no measurement includes that.
func survey(dir string) (c code, err error) {
	mode := packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	roots, err := packages.Load(&packages.Config{Mode: mode, Dir: dir}, "./...")
	if err != nil {
		return c, err
	}
	importers := make(map[*packages.Package]int)
	most := -1
	for pkg := range packages.Postorder(roots) {
		if pkg.Module == nil || len(pkg.GoFiles) == 0 {
			continue
		}
		c.packages++
		for _, name := range pkg.GoFiles {
			content, err := os.ReadFile(name)
			if err != nil {
				return c, err
			}
			lines := bytes.Count(content, []byte("\n"))
			if c.lines += lines; pkg.Module.Main {
				c.ownLines += lines
			}
		}
	}
	for _, pkg := range roots {
		for _, imported := range pkg.Imports {
			importers[imported]++
		}
	}
	for _, pkg := range roots {
		if importers[pkg] > most && len(pkg.GoFiles) > 0 {
			most, c.popular, c.module = importers[pkg], pkg.GoFiles[0], pkg.Module.Path
		}
	}
	if c.popular == "" {
		return c, errors.New("the folder holds no package")
	}
	c.popularName, _ = folder.Below(dir, c.popular)
	return c, nil
}

// edit adds to the popular package's API, which its importers cannot ignore.
func (c code) edit() error {
	content, err := os.ReadFile(c.popular)
	if err != nil {
		return err
	}
	return os.WriteFile(c.popular, append(content, "\nfunc AddedByBench() {}\n"...), 0o666)
}
