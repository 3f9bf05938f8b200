// Package save writes the user's files.
package save

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// File swaps a file's contents in one step. It keeps the file's mode, and a link stays a link.
func File(name string, content []byte) error {
	target, err := filepath.EvalSymlinks(name)
	if errors.Is(err, fs.ErrNotExist) {
		return os.WriteFile(name, content, 0o666) // there is nothing to lose
	} else if err != nil {
		return err
	}
	return atomic.WriteFile(target, bytes.NewReader(content))
}
