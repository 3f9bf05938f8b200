package retry

import (
	"context"
	cryptorand "crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net"
	"net/http"
)

// NewKey returns a random idempotency key.
func NewKey() string {
	var key [16]byte
	if _, err := cryptorand.Read(key[:]); err != nil {
		panic(err) // the system has no source of randomness
	}
	return hex.EncodeToString(key[:])
}

// operationKey is where a context holds the id of its operation. As an alias, it is one type in all copies of this code.
type operationKey = struct{ IdempotentOperation bool }

// WithKey names the operation that ctx is for, unless a caller has or id is empty.
func WithKey(ctx context.Context, id string) context.Context {
	if id == "" || ctx.Value(operationKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, operationKey{}, id)
}

// SetKey gives a write an Idempotency-Key, if its context names an operation.
// Writes of one operation share a key only if their URLs and bodies are equal.
func SetKey(req *http.Request) {
	id, ok := req.Context().Value(operationKey{}).(string)
	if !ok || !IsWrite(req.Method) {
		return
	}
	sum := sha256.New()
	sum.Write([]byte(id + " " + req.Method + " " + req.URL.String() + "\n"))
	if req.Body != nil && req.Body != http.NoBody {
		if req.GetBody == nil {
			return // it cannot be told from another write
		}
		body, err := req.GetBody()
		if err != nil {
			return
		}
		defer body.Close()
		if _, err := io.Copy(sum, body); err != nil {
			return
		}
	}
	req.Header.Set("Idempotency-Key", hex.EncodeToString(sum.Sum(nil)[:16]))
}

// IsWrite reports whether a request with this method may do more if it is repeated.
func IsWrite(method string) bool {
	return method == http.MethodPost || method == http.MethodPatch
}

// MayHaveWritten reports whether a retry of req could apply a write twice.
func MayHaveWritten(req *http.Request, resp *http.Response, err error) bool {
	return IsWrite(req.Method) && req.Header.Get("Idempotency-Key") == "" && MayHaveApplied(resp, err)
}

// MayHaveApplied reports whether the server may have done the work of a failed request.
func MayHaveApplied(resp *http.Response, err error) bool {
	if resp != nil {
		return resp.StatusCode >= http.StatusInternalServerError || resp.StatusCode == http.StatusRequestTimeout
	}
	var op *net.OpError
	return err != nil && !(errors.As(err, &op) && op.Op == "dial")
}
