//go:build unix

package save

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestOwnerIsKept(t *testing.T) {
	const uid, gid = 1234, 5678
	dir := t.TempDir()
	if os.Chown(dir, uid, gid) != nil {
		t.Skip("only the superuser can give a file away")
	}
	name := filepath.Join(dir, "internal", "p", "p.go")
	if err := NewFile(name, []byte("old")); err != nil {
		t.Fatal(err)
	}
	if err := File(name, []byte("new")); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(name); string(text) != "new" {
		t.Errorf("the file holds %q", text)
	}
	for ; name != dir; name = filepath.Dir(name) {
		info, err := os.Stat(name)
		if err != nil {
			t.Fatal(err)
		}
		if stat := info.Sys().(*syscall.Stat_t); stat.Uid != uid || stat.Gid != gid {
			t.Errorf("%s belongs to %d:%d", name, stat.Uid, stat.Gid)
		}
	}
}
