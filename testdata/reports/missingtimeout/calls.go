package missingtimeout

import (
	"context"
	"crypto/tls"
	"database/sql"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/retryvet/retryvet/testdata/reports/missingtimeout/clients"
)

func Defaults(url string) {
	http.Get(url)                // want `http.Get in Defaults has no timeout and no context, so it can hang for ever`
	http.DefaultClient.Head(url) // want `no timeout and no context`
	new(http.Client).Get(url)    // want `no timeout and no context`
	clients.Bare().Get(url)      // want `no timeout and no context`
	clients.With(0).Get(url)     // want `no timeout and no context`
	clients.With(time.Second).Get(url)
	clients.Shared.Get(url)
	go http.Get(url) // want `no timeout and no context`
}

func SetLater(url string, timeout time.Duration) {
	var c http.Client
	c.Get(url) // want `no timeout and no context`
	c.Timeout = timeout
	c.Get(url)
}

func SetOnOneBranch(url string, hurry bool) {
	c := &http.Client{}
	if hurry {
		c.Timeout = time.Second
	}
	c.Get(url)
}

func Transports(url string, rt http.RoundTripper) {
	(&http.Client{Transport: rt}).Get(url)
	t := http.DefaultTransport.(*http.Transport).Clone()
	(&http.Client{Transport: t}).Get(url) // want `no timeout and no context`
	t.ResponseHeaderTimeout = time.Second
	(&http.Client{Transport: t}).Get(url)
	dials := &http.Transport{DialContext: (&net.Dialer{Timeout: time.Second}).DialContext}
	(&http.Client{Transport: dials}).Get(url) // want `no timeout and no context`
}

type signing struct{ next http.RoundTripper }

func (s signing) RoundTrip(req *http.Request) (*http.Response, error) { return s.next.RoundTrip(req) }

func OwnTransport(url string) {
	(&http.Client{Transport: signing{http.DefaultTransport}}).Get(url) // want `no timeout and no context`
	(&http.Client{Transport: signing{http.DefaultTransport}, Timeout: time.Second}).Get(url)
}

func Contexts(ctx context.Context, url string) {
	clients.Fetch(context.TODO(), url)                                // want `gets a background context`
	clients.Fetch(context.WithValue(context.Background(), 1, 2), url) // want `gets a background context`
	clients.Fetch(ctx, url)
	limited, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	clients.Fetch(limited, url)
}

func Given(c *http.Client, req *http.Request) {
	c.Get("https://example.com")
	http.DefaultClient.Do(req)
}

func send(req *http.Request) { http.DefaultClient.Do(req) }

func BuildsTheRequest(url string) {
	req, _ := http.NewRequest(http.MethodGet, url, nil)
	send(req) // want `no timeout and no context`
}

func Near(port int) {
	http.Get("http://localhost:8080/ready")
	http.Get(fmt.Sprintf("http://127.0.0.1:%d/ready", port))
	net.Dial("unix", "/run/app.sock")
	net.Dial("udp", "example.com:53")
	net.Dial("tcp", "[::1]:80")
	http.Get("http://localhost.example.com/") // want `no timeout`
}

func Events(url string) {
	req, _ := http.NewRequest(http.MethodGet, url, nil)
	req.Header.Set("Accept", "text/event-stream")
	http.DefaultClient.Do(req)
}

func Watch(base string) { http.Get(base + "/pods?watch=true") }

func Dials(ctx context.Context, addr string) {
	net.Dial("tcp", addr)      // want `net.Dial in \w+ has no timeout`
	tls.Dial("tcp", addr, nil) // want `tls.Dial in Dials has no timeout`
	net.DialTimeout("tcp", addr, time.Second)
	tls.DialWithDialer(&net.Dialer{Timeout: time.Second}, "tcp", addr, nil)
	var d net.Dialer
	d.DialContext(ctx, "tcp", addr)
	d.DialContext(context.Background(), "tcp", addr) // want `gets a background context`
}

func Databases(dsn string, unknown *sql.DB) {
	remote, _ := sql.Open("postgres", dsn)
	remote.ExecContext(context.Background(), "vacuum") // want `gets a background context`
	embedded, _ := sql.Open("sqlite3", dsn)
	embedded.ExecContext(context.Background(), "vacuum")
	unknown.ExecContext(context.Background(), "vacuum")
}

type API struct {
	bare, timed, optional, later *http.Client
	value                        http.Client
	Exported                     *http.Client
}

type Option func(*API)

func WithClient(c *http.Client) Option { return func(a *API) { a.optional = c } }

func New(options ...Option) *API {
	a := &API{bare: &http.Client{}, timed: clients.With(time.Second), optional: &http.Client{}, later: &http.Client{}, Exported: &http.Client{}}
	for _, option := range options {
		option(a)
	}
	return a
}

func (a *API) SetTimeout(d time.Duration) { a.later.Timeout = d }

func (a *API) Fields(url string) {
	a.bare.Get(url)  // want `no timeout and no context`
	a.value.Get(url) // want `no timeout and no context`
	a.timed.Get(url)
	a.optional.Get(url)
	a.later.Get(url)
	a.Exported.Get(url)
}

var bare, tuned = &http.Client{}, &http.Client{}

func init() { tuned.Timeout = time.Second }

func Variables(url string) {
	bare.Get(url) // want `no timeout and no context`
	tuned.Get(url)
}

func Proxy(url string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		req, _ := http.NewRequestWithContext(r.Context(), http.MethodGet, url, nil)
		bare.Do(req) // want `the request's context has no deadline`
		tuned.Do(req)
		clients.Fetch(r.Context(), url)
	}
}

func Retried(ctx context.Context, url string) {
	for range 3 {
		if _, err := clients.Fetch(ctx, url); err == nil { // want `has no timeout for an attempt`
			return
		}
	}
}

func RetriedUnderADeadline(ctx context.Context, url string) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for range 3 {
		if _, err := clients.Fetch(ctx, url); err == nil {
			return
		}
	}
}
