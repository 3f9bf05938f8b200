package hosts

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// assemble writes to dir a copy of the host's module that links source.
func (h Host) assemble(dir string, module fs.FS, source Source) error {
	additions, err := fs.Sub(glue, "_glue/"+h.Name)
	if err != nil {
		return err
	}
	for _, files := range []fs.FS{module, additions} {
		if err := os.CopyFS(dir, files); err != nil {
			return err
		}
	}
	for _, p := range h.patches {
		if err := rewrite(filepath.Join(dir, p.file), p.apply); err != nil {
			return err
		}
	}
	return rewrite(filepath.Join(dir, "go.mod"), func(data []byte) ([]byte, error) { return h.require(data, source) })
}

func rewrite(name string, change func([]byte) ([]byte, error)) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	if data, err = change(data); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o666)
}

func (p patch) apply(data []byte) ([]byte, error) {
	text := string(data)
	if n := strings.Count(text, p.old); n != 1 {
		return nil, fmt.Errorf("%s has %q %d times, want once", p.file, p.old, n)
	}
	return []byte(strings.Replace(text, p.old, p.new, 1)), nil
}

// require adds source to the host's go.mod.
func (h Host) require(data []byte, source Source) ([]byte, error) {
	mod, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, err
	}
	for _, r := range mod.Require {
		if slices.Contains(h.pins, r.Mod.Path) {
			if err := mod.AddReplace(r.Mod.Path, "", r.Mod.Path, r.Mod.Version); err != nil {
				return nil, err
			}
		}
	}
	mod.AddNewRequire(retryvet, source.Version, false)
	if source.Dir != "" {
		if err := mod.AddReplace(retryvet, "", source.Dir, ""); err != nil {
			return nil, err
		}
	}
	return mod.Format()
}
