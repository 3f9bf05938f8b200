package retry

import (
	cryptorand "crypto/rand"
	"encoding/hex"
)

// NewKey returns a random idempotency key.
func NewKey() string {
	var key [16]byte
	if _, err := cryptorand.Read(key[:]); err != nil {
		panic(err) // the system has no source of randomness
	}
	return hex.EncodeToString(key[:])
}
