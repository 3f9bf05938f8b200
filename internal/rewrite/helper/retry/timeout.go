package retry

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"
)

// AnswerWithin returns a context that ends after d, unless answered is called first.
// It limits a call whose result may then be read for as long as that takes.
func AnswerWithin(parent context.Context, d time.Duration) (ctx context.Context, answered func()) {
	ctx, cancel := context.WithCancel(parent)
	timer := time.AfterFunc(d, cancel)
	return ctx, func() { timer.Stop() }
}

// WithAnswerTimeout returns a copy of c that waits at most d for an answer.
func WithAnswerTimeout(c *http.Client, d time.Duration) *http.Client {
	limited := *c
	limited.Transport = AnswerTimeout(c.Transport, d)
	return &limited
}

// AnswerTimeout makes a transport, or the default one if next is nil, wait at
// most d for an answer. Unlike Client.Timeout, it never cuts a body that is moving.
func AnswerTimeout(next http.RoundTripper, d time.Duration) http.RoundTripper {
	return &answerTransport{next, d}
}

// answerTransport cancels a request that goes unanswered.
type answerTransport struct {
	next  http.RoundTripper
	limit time.Duration
}

func (t *answerTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	next := t.next
	if next == nil {
		next = http.DefaultTransport
	}
	ctx, cancel := context.WithCancel(req.Context())
	timer := time.AfterFunc(t.limit, cancel)
	answered := make(chan struct{})
	out := req.WithContext(ctx)
	if req.Body != nil && req.Body != http.NoBody {
		out.Body = &sentBody{req.Body, timer, t.limit, answered}
	}
	resp, err := next.RoundTrip(out)
	close(answered)
	timer.Stop()
	if err != nil {
		if ctx.Err() != nil && req.Context().Err() == nil {
			err = context.DeadlineExceeded // it must not pass for the caller's cancellation
		}
		cancel()
		return nil, err
	}
	if resp.Body != nil && resp.StatusCode != http.StatusSwitchingProtocols {
		resp.Body = &receivedBody{resp.Body, cancel}
	}
	return resp, nil
}

// sentBody is a request body that starts the wait afresh with each piece of it.
type sentBody struct {
	io.ReadCloser
	timer    *time.Timer
	limit    time.Duration
	answered <-chan struct{}
}

func (b *sentBody) Read(p []byte) (int, error) {
	b.timer.Stop()
	n, err := b.ReadCloser.Read(p)
	b.timer.Reset(b.limit)
	select {
	case <-b.answered:
		b.timer.Stop()
	default:
	}
	return n, err
}

// receivedBody is a response body that releases its context when it is closed.
type receivedBody struct {
	io.ReadCloser
	cancel func()
}

func (b *receivedBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}

// DialTCPTimeout is net.DialTCP with a timeout.
func DialTCPTimeout(network string, local, remote *net.TCPAddr, d time.Duration) (*net.TCPConn, error) {
	dialer := net.Dialer{Timeout: d}
	if local != nil {
		dialer.LocalAddr = local
	}
	conn, err := dialer.Dial(network, remote.String())
	tcp, _ := conn.(*net.TCPConn)
	return tcp, err
}
