package spell

import (
	"fmt"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// RandomKey spells a new idempotency key.
func (s Speller) RandomKey(at source.Scope) string {
	const uuid = "github.com/google/uuid"
	switch {
	case s.AtLeast("go1.24"):
		return at.Call("crypto/rand.Text")
	case s.Imports(uuid):
		return at.Call(uuid+".New") + ".String()"
	}
	return s.declare(newKey) + "()"
}

var newKey = helper{
	slot:  4,
	names: []string{"newIdempotencyKey", "randomKey"},
	doc:   "returns 128 random bits as text.",
	needs: func(a *model.Attempt) bool { return !a.Writes.Empty() },
	code: func(at source.Scope, name string) string {
		return fmt.Sprintf(`func %s() string {
	var key [16]byte
	if _, err := %s(key[:]); err != nil {
		panic(err) // the system has no source of randomness
	}
	return %s(key[:])
}`, name, at.Ref("crypto/rand.Read"), at.Ref("encoding/hex.EncodeToString"))
	},
}
