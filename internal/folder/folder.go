// Package folder finds the folders that paths are relative to. It takes and returns absolute names.
package folder

import (
	"os"
	"path/filepath"
)

// Nearest returns the first file with one of the names in dir or a folder above it, or "".
func Nearest(dir string, names ...string) string {
	for {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return filepath.Join(dir, name)
			}
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// Module returns the root of the module or workspace that dir is in, or else dir.
func Module(dir string) string {
	if file := Nearest(dir, "go.mod", "go.work"); file != "" {
		return filepath.Dir(file)
	}
	return dir
}

// Checkout returns the root of the git checkout that dir is in, or else that of its workspace or module.
func Checkout(dir string) string {
	for _, marker := range []string{".git", "go.work"} {
		if file := Nearest(dir, marker); file != "" {
			return filepath.Dir(file)
		}
	}
	return Module(dir)
}

// Below returns name relative to dir, if it is dir or lies in it, or else name as it is.
func Below(dir, name string) (_ string, inside bool) {
	if rel, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(rel) {
		return rel, true
	}
	return name, false
}
