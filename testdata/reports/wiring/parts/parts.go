// Package parts holds code that has no fault until it is wired.
package parts

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"
)

type Reader struct{ http *http.Client }

func NewReader(c *http.Client) *Reader { return &Reader{c} }

func (r *Reader) Run() error {
	resp, err := r.http.Get("https://stock/items")
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

type Scale struct{ http *http.Client }

type Option func(*Scale)

func WithClient(c *http.Client) Option { return func(s *Scale) { s.http = c } }

func NewScale(options ...Option) *Scale {
	s := &Scale{http: http.DefaultClient}
	for _, option := range options {
		option(s)
	}
	return s
}

func (s *Scale) Run() error {
	resp, err := s.http.Get("https://scale/weight")
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

type Config struct {
	URL     string
	Timeout time.Duration
}

func FromConfig(c Config) *Reader { return NewReader(&http.Client{Timeout: c.Timeout}) }

type Poller struct {
	ctx  context.Context
	http *http.Client
}

func NewPoller(ctx context.Context, c *http.Client) *Poller { return &Poller{ctx, c} }

func (p *Poller) Run() error {
	req, _ := http.NewRequestWithContext(p.ctx, "GET", "https://news/latest", nil)
	resp, err := p.http.Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

var timed = &http.Client{Timeout: time.Second}

type Mailer struct{ Key string }

func (m Mailer) Run() error {
	req, _ := http.NewRequest("POST", "https://mail/messages", strings.NewReader("hello"))
	if m.Key != "" {
		req.Header.Set("Idempotency-Key", m.Key)
	}
	resp, err := timed.Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

type Strict struct{}

func (Strict) Run() error {
	resp, err := timed.Get("https://stock/items")
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return errors.New(resp.Status)
	}
	return nil
}

type Task interface{ Run() error }

// A Traced only embeds the method.
type Traced struct{ Task }

// A Retrier has no cap if its attempts are zero.
type Retrier struct {
	task     Task
	attempts int
	pause    time.Duration
}

func Retry(task Task, attempts int) *Retrier { return &Retrier{task, attempts, time.Second} }

func (r *Retrier) SetPause(d time.Duration) { r.pause = d }

func (r *Retrier) Run() error {
	for n := 1; ; n++ {
		err := r.task.Run()
		if err == nil || r.attempts > 0 && n >= r.attempts {
			return err
		}
		if r.pause > 0 {
			time.Sleep(r.pause + rand.N(time.Second))
		}
	}
}

type Handler struct{ task Task }

func NewHandler(task Task) *Handler { return &Handler{task} }

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.task.Run() != nil {
		w.WriteHeader(http.StatusBadGateway)
	}
}

func Timed() *Reader { return NewReader(timed) }
