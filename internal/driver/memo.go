package driver

import (
	"crypto/sha256"
	"fmt"

	"github.com/rogpeppe/go-internal/cache"
)

// A Memo is the part of the cache in which the workers of one package leave each other notes.
// Unlike a result, it outlives edits: whoever reads an entry must check that it still holds.
type Memo struct {
	disk *cache.Cache // nil if it could not be opened, of which the driver has warned
	salt digest
}

// A memoPlace tells a worker where its memo is.
type memoPlace struct {
	Dir  string
	Salt digest
}

func (r *run) memoOf(u *unit) *memoPlace {
	if r.cache.disk == nil {
		return nil
	}
	return &memoPlace{r.cache.dir, sha256.Sum256(fmt.Appendf(nil, "%x %s %q", r.cache.tool, r.env.GOARCH, u.ImportPath))}
}

func (p *memoPlace) open() *Memo {
	disk, _ := cache.Open(p.Dir)
	return &Memo{disk, p.Salt}
}

func (m *Memo) id(key string) cache.ActionID { return sha256.Sum256(append(m.salt[:], key...)) }

// Get returns the latest data of a key, or nil.
func (m *Memo) Get(key string) (data []byte) {
	if m.disk != nil {
		data, _, _ = m.disk.GetBytes(m.id(key))
	}
	return data
}

// Put replaces the data of a key, if it can.
func (m *Memo) Put(key string, data []byte) {
	if m.disk != nil {
		_ = m.disk.PutBytes(m.id(key), data) // losing it only costs time
	}
}
