// Package save writes the user's files.
package save

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// File swaps a file's contents in one step. It keeps the file's mode and owner, and a link stays a link.
func File(name string, content []byte) error {
	target, err := filepath.EvalSymlinks(name)
	if errors.Is(err, fs.ErrNotExist) {
		return os.WriteFile(name, content, 0o666) // there is nothing to lose
	} else if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(target), "."+filepath.Base(target))
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(content)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if copyOwner(info, temp.Name()) != nil {
		// Only the superuser can give a file away. Writing in place keeps it its owner's.
		return os.WriteFile(target, content, 0o666)
	}
	if err := os.Chmod(temp.Name(), info.Mode()); err != nil {
		return err
	}
	return atomic.ReplaceFile(temp.Name(), target)
}

// NewFile creates a file and the folders above it. Where it may, it gives each to the owner of the folder around it.
func NewFile(name string, content []byte) error {
	if err := makeFolder(filepath.Dir(name)); err != nil {
		return err
	}
	defer adopt(name)
	return os.WriteFile(name, content, 0o666)
}

func makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	defer adopt(dir)
	return os.Mkdir(dir, 0o777)
}

func adopt(name string) {
	if parent, err := os.Stat(filepath.Dir(name)); err == nil {
		_ = copyOwner(parent, name) // otherwise it stays its maker's
	}
}
