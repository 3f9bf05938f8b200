package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/retryvet/retryvet/internal/folder"
)

// The names of a settings file.
const (
	shortName = ".retryvet.yml"
	longName  = ".retryvet.yaml"
)

// Find returns the settings that apply in dir: the defaults, under the first
// .retryvet.yml from the root of dir's module upwards.
func Find(dir string) (Settings, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Default(), err
	}
	file := FileFor(dir)
	if file == "" {
		return Default(), nil
	}
	if other := filepath.Join(filepath.Dir(file), longName); other != file {
		if second, err := os.Stat(other); err == nil && !isFile(file, second) {
			return Default(), fmt.Errorf("both %s and %s exist, and only one can apply; merge them", file, longName)
		}
	}
	return Load(file, dir)
}

// FileFor returns the settings file that applies in the absolute folder dir, or "".
func FileFor(dir string) string {
	return folder.Nearest(folder.Module(dir), shortName, longName)
}

// isFile reports whether name is the file that info describes, or a link to it.
func isFile(name string, info os.FileInfo) bool {
	own, err := os.Stat(name)
	return err == nil && os.SameFile(own, info)
}

// Load returns the defaults under the named file, for use in dir. Its paths are
// relative to its folder or, if dir is not in that folder, to dir's module.
func Load(file, dir string) (Settings, error) {
	s := Default()
	content, err := os.ReadFile(file)
	if err != nil {
		return s, err
	}
	base, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return s, err
	}
	if _, inside := folder.Below(base, dir); !inside {
		base = folder.Module(dir)
	}
	err = s.Decode(content, base)
	if at, ok := errors.AsType[*Error](err); ok {
		return s, fmt.Errorf("%s:%d: %w", file, at.Line, at.Err)
	} else if err != nil {
		return s, fmt.Errorf("%s: %w", file, err)
	}
	return s, nil
}
