package driver

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// writeOverlay puts the overlay on disk, since workers and the go command read only files.
func (r *run) writeOverlay() (err error) {
	r.standIns = make(map[string]string)
	copies := make(map[string]string) // of folders
	for name, content := range r.Overlay {
		dir := filepath.Dir(name)
		if copies[dir] == "" {
			if copies[dir], err = r.copyGoFiles(dir); err != nil {
				return err
			}
		}
		r.standIns[name] = filepath.Join(copies[dir], filepath.Base(name))
		if err := os.WriteFile(r.standIns[name], content, 0o600); err != nil {
			return err
		}
	}
	return writeJSON(r.overlayFile(), struct{ Replace map[string]string }{r.standIns})
}

// copyGoFiles gives stand-ins the neighbours that analyzers may look for.
func (r *run) copyGoFiles(dir string) (string, error) {
	copied, err := os.MkdirTemp(r.scratch, "overlay-")
	if err != nil {
		return "", err
	}
	for name, content := range goFiles(dir) {
		if err := os.WriteFile(filepath.Join(copied, name), content, 0o600); err != nil {
			return "", err
		}
	}
	return copied, nil
}

// goFiles yields the readable Go files of a folder, whatever their build constraints, sorted by name.
func goFiles(dir string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".go" {
				continue
			}
			if content, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil && !yield(entry.Name(), content) {
				return
			}
		}
	}
}

func (r *run) overlayFile() string { return filepath.Join(r.scratch, "overlay.json") }

// source returns the file that holds the contents of the named one.
func (r *run) source(name string) string { return cmp.Or(r.standIns[name], name) }

// realNames undoes source in what workers say.
func (r *run) realNames() *strings.Replacer {
	var pairs []string
	for name, standIn := range r.standIns {
		// By folder, since a //line comment names a file relative to it.
		pairs = append(pairs, filepath.Dir(standIn)+string(filepath.Separator), filepath.Dir(name)+string(filepath.Separator))
	}
	return strings.NewReplacer(pairs...)
}

func (r *run) digestSources(u *unit) (map[string]digest, error) {
	digests := make(map[string]digest)
	for _, name := range u.files(u.GoFiles, u.CgoFiles, u.HFiles) {
		content, err := os.ReadFile(r.source(name))
		if err != nil {
			return nil, err
		}
		digests[name] = sha256.Sum256(content)
	}
	return digests, nil
}

func writeJSON[T any](name string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o600)
}

// neighbours returns the Go files of the unit's folder that are not built with it:
// its tests and those for other platforms, which a fix must not break.
func (r *run) neighbours(u *unit) (names []string) {
	if !u.asked() {
		return nil
	}
	entries, _ := os.ReadDir(u.Dir) // a package that exists only in the overlay has no folder
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) == ".go" && !slices.Contains(u.GoFiles, name) && !slices.Contains(u.CgoFiles, name) {
			names = append(names, r.source(filepath.Join(u.Dir, name)))
		}
	}
	return names
}
