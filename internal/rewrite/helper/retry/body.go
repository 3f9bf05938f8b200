package retry

import (
	"bytes"
	"errors"
	"io"
	"net/http"
)

// maxReplay is the size from which a body is not kept in memory, and so can be sent only once.
const maxReplay = 32 << 20

// Replay reads r, which may be nil, and returns a function that gives each attempt a reader of it.
// Like a request, it closes r if it can.
func Replay(r io.Reader) func() io.Reader {
	if r == nil {
		return func() io.Reader { return nil }
	}
	var kept bytes.Buffer
	_, err := kept.ReadFrom(io.LimitReader(r, maxReplay))
	tooLong := err == nil && kept.Len() == maxReplay
	if closer, ok := r.(io.Closer); ok && !tooLong {
		closer.Close()
	}
	return func() io.Reader {
		if err != nil {
			return &attemptBody{err: err}
		}
		if tooLong {
			err = errors.New("the body is too long to be sent again")
			return &attemptBody{data: io.MultiReader(&kept, r), source: r}
		}
		return bytes.NewReader(kept.Bytes())
	}
}

// Rewind returns a copy of req that has its whole body. Call it before each attempt, on its last result.
func Rewind(req *http.Request) *http.Request {
	if req.Body == nil || req.Body == http.NoBody {
		return req
	}
	next := req.WithContext(req.Context())
	if _, sent := req.Body.(*attemptBody); !sent && req.GetBody != nil {
		next.Body = &attemptBody{data: req.Body, source: req.Body}
		return next
	}
	if req.GetBody == nil {
		read := Replay(req.Body)
		next.GetBody = func() (io.ReadCloser, error) {
			data := read()
			return &attemptBody{data: data, source: data}, nil
		}
	}
	data, err := next.GetBody()
	next.Body = &attemptBody{data: data, source: data, err: err}
	return next
}

// attemptBody is the body of one attempt. If it has an error, sending it fails with that.
type attemptBody struct {
	data, source io.Reader
	err          error
}

func (b *attemptBody) Read(p []byte) (int, error) {
	if b.err != nil {
		return 0, b.err
	}
	return b.data.Read(p)
}

func (b *attemptBody) Close() error {
	if closer, ok := b.source.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
