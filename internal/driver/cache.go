package driver

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/rogpeppe/go-internal/cache"
	"github.com/rogpeppe/go-internal/lockedfile"
)

// A store is the cache of results. It only ever saves time: an entry that is
// damaged is a miss, and one that cannot be written is a warning.
type store struct {
	dir  string
	disk *cache.Cache // nil if there is none
	// tool identifies the executable, whose every change may change results.
	tool digest
	log  io.Writer
	once sync.Once
}

func openStore(dir, executable string, log io.Writer) (*store, error) {
	tool, err := cache.FileHash(executable)
	if err != nil {
		return nil, err
	}
	s := &store{dir: dir, tool: tool, log: log}
	if dir == "" {
		return s, nil
	}
	if err = os.MkdirAll(dir, 0o777); err == nil {
		s.disk, err = cache.Open(dir)
	}
	s.check(err)
	return s, nil
}

func (s *store) check(err error) {
	if err != nil {
		s.once.Do(func() { fmt.Fprintf(s.log, "retryvet: warning: results will not be cached: %v\n", err) })
	}
}

// get returns an entry's contents, checked against their hash, and the file that holds them.
func (s *store) get(key cache.ActionID) ([]byte, artifact, bool) {
	if s.disk == nil {
		return nil, artifact{}, false
	}
	data, entry, err := s.disk.GetBytes(key)
	if err != nil {
		return nil, artifact{}, false
	}
	return data, artifact{s.disk.OutputFile(entry.OutputID), entry.OutputID}, true
}

func (s *store) put(key cache.ActionID, data []byte) {
	if s.disk != nil {
		s.check(s.disk.PutBytes(key, data))
	}
}

// lock waits for any other run that is working on an entry, so that runs which share the cache share the work.
func (s *store) lock(key cache.ActionID) (unlock func()) {
	if s.disk == nil {
		return func() {}
	}
	name := filepath.Join(s.dir, fmt.Sprintf("%x.lock", key))
	release, err := lockedfile.MutexAt(name).Lock()
	if err != nil {
		return func() {} // not every file system has locks; then the work may be done twice
	}
	return func() {
		release()
		os.Remove(name) // a run that still waits on it will find the entry
	}
}

// trim removes, once a day, the entries that have not been used for five.
func (s *store) trim() {
	if s.disk != nil {
		s.check(s.disk.Trim())
	}
}

// key hashes everything that the named kind of result depends on.
func (r *run) key(kind string, u *unit) cache.ActionID {
	h := sha256.New()
	fmt.Fprintf(h, "%x %s %s %s\n", r.cache.tool, kind, r.env.GOARCH, r.env.GOVERSION)
	if len(u.CgoFiles) > 0 {
		fmt.Fprintf(h, "cgo %q %q %q %q %q\n", r.env.CC, r.env.CGO_CFLAGS, r.env.CGO_CPPFLAGS, u.CgoCFLAGS, u.CgoCPPFLAGS)
	}
	fmt.Fprintf(h, "%q %q %q\n", u.ImportPath, u.goVersion(), u.ImportMap)
	fmt.Fprintf(h, "module %s\n", u.module())
	for _, name := range u.files(u.GoFiles, u.CgoFiles, u.HFiles) {
		fmt.Fprintf(h, "file %q %x\n", r.source(name), u.digests[name])
	}
	for _, dep := range u.deps {
		fmt.Fprintf(h, "import %q %x\n", dep.ImportPath, dep.vetx.sum)
	}
	return cache.ActionID(h.Sum(nil))
}

// reportsKey adds what only reports depend on: the settings, and the folder's
// tests and files for other platforms, which a fix reads so as not to break them.
func (r *run) reportsKey(facts cache.ActionID, u *unit) cache.ActionID {
	h := sha256.New()
	fmt.Fprintf(h, "%x reports %q\n", facts, r.Settings)
	for name, content := range goFiles(u.Dir) {
		fmt.Fprintf(h, "%q %x\n", name, sha256.Sum256(content))
	}
	return cache.ActionID(h.Sum(nil))
}
