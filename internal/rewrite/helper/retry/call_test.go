package retry

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

// slow gives n bytes, a second apart, unless its context ends.
type slow struct {
	ctx context.Context
	n   int
}

func (s *slow) Read(p []byte) (int, error) {
	if s.n--; s.n < 0 {
		return 0, io.EOF
	}
	time.Sleep(time.Second)
	return 1, s.ctx.Err()
}

// server reads a request, thinks for a while, and answers slowly.
type server struct{ thinks time.Duration }

func (s server) RoundTrip(req *http.Request) (*http.Response, error) {
	if _, err := io.Copy(io.Discard, req.Body); err != nil {
		return nil, err
	}
	SleepContext(req.Context(), s.thinks)
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(&slow{req.Context(), 60})}, nil
}

func TestAnswerTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		post := func(s server) (*http.Response, error) {
			return WithAnswerTimeout(&http.Client{Transport: s}, 10*time.Second).Post("http://a.example", "", &slow{t.Context(), 60})
		}
		resp, err := post(server{9 * time.Second})
		if err != nil {
			t.Fatalf("a moving upload was cut: %v", err)
		}
		defer resp.Body.Close()
		if n, err := io.Copy(io.Discard, resp.Body); n != 60 || err != nil {
			t.Errorf("a moving download ended after %d bytes: %v", n, err)
		}
		if _, err := post(server{time.Hour}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a silent server gave %v", err)
		}
	})
}

func TestAnswerWithin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent, _ := AnswerWithin(t.Context(), time.Second)
		prompt, answered := AnswerWithin(t.Context(), time.Second)
		answered()
		time.Sleep(time.Minute)
		if silent.Err() == nil || prompt.Err() != nil {
			t.Errorf("unanswered: %v; answered: %v", silent.Err(), prompt.Err())
		}
	})
}

func TestRewind(t *testing.T) {
	long := strings.Repeat("x", maxReplay+1)
	for name, c := range map[string]struct {
		body io.Reader
		want []string // of each attempt; "" for an error
	}{
		"in memory": {strings.NewReader("abc"), []string{"abc", "abc", "abc"}},
		"stream":    {iotest.OneByteReader(strings.NewReader("abc")), []string{"abc", "abc", "abc"}},
		"broken":    {iotest.ErrReader(io.ErrClosedPipe), []string{"", ""}},
		"too long":  {io.MultiReader(strings.NewReader(long)), []string{long, ""}},
	} {
		req, _ := http.NewRequest(http.MethodPut, "http://a.example", c.body)
		for i, want := range c.want {
			req = Rewind(req)
			got, err := io.ReadAll(req.Body)
			req.Body.Close()
			if string(got) != want || (err != nil) != (want == "") {
				t.Errorf("%s: attempt %d sent %d bytes: %v", name, i+1, len(got), err)
			}
		}
	}
	if Replay(nil)() != nil {
		t.Error("no body became one")
	}
}

func TestSetKey(t *testing.T) {
	key := func(ctx context.Context, method, body string) string {
		req, _ := http.NewRequestWithContext(ctx, method, "http://a.example", strings.NewReader(body))
		SetKey(req)
		return req.Header.Get("Idempotency-Key")
	}
	ctx := WithKey(t.Context(), NewKey())
	first := key(ctx, "POST", "a")
	if first == "" || key(WithKey(ctx, NewKey()), "POST", "a") != first {
		t.Error("an inner retry changed the key")
	}
	if key(ctx, "POST", "b") == first || key(WithKey(t.Context(), NewKey()), "POST", "a") == first {
		t.Error("two writes share a key")
	}
	if key(ctx, "GET", "")+key(t.Context(), "POST", "a") != "" {
		t.Error("a read, or a write of no operation, got a key")
	}
}

func TestMayHaveWritten(t *testing.T) {
	post := &http.Request{Method: "POST"}
	keyed := &http.Request{Method: "POST", Header: http.Header{"Idempotency-Key": {"k"}}}
	for i, c := range []struct {
		req  *http.Request
		resp *http.Response
		err  error
		want bool
	}{
		{post, nil, io.EOF, true},
		{post, &http.Response{StatusCode: 502}, nil, true},
		{post, &http.Response{StatusCode: 429}, nil, false},
		{post, nil, &net.OpError{Op: "dial"}, false},
		{keyed, nil, io.EOF, false},
		{&http.Request{Method: "PUT"}, nil, io.EOF, false},
	} {
		if got := MayHaveWritten(c.req, c.resp, c.err); got != c.want {
			t.Errorf("case %d: got %v", i, got)
		}
	}
}
