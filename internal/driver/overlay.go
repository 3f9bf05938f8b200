package driver

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

// writeOverlay puts the overlay on disk, since workers and the go command read only files.
func (r *run) writeOverlay() error {
	r.standIns = make(map[string]string)
	for name, content := range r.Overlay {
		dir, err := os.MkdirTemp(r.scratch, "overlay-")
		if err != nil {
			return err
		}
		// The base name tells analyzers whether it is a test file.
		r.standIns[name] = filepath.Join(dir, filepath.Base(name))
		if err := os.WriteFile(r.standIns[name], content, 0o600); err != nil {
			return err
		}
	}
	return writeJSON(r.overlayFile(), struct{ Replace map[string]string }{r.standIns})
}

func (r *run) overlayFile() string { return filepath.Join(r.scratch, "overlay.json") }

// source returns the file that holds the contents of the named one.
func (r *run) source(name string) string { return cmp.Or(r.standIns[name], name) }

// realNames undoes source in what workers say.
func (r *run) realNames() *strings.Replacer {
	var pairs []string
	for name, standIn := range r.standIns {
		pairs = append(pairs, standIn, name)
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
