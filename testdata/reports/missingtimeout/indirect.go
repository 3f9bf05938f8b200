package missingtimeout

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

var (
	lazyBare    = sync.OnceValue(func() *http.Client { return &http.Client{} })
	lazyLimited = sync.OnceValue(func() *http.Client { return &http.Client{Timeout: time.Second} })
)

func MadeOnce(url string) {
	lazyBare().Get(url) // want `no timeout and no context`
	lazyLimited().Get(url)
}

type doer interface {
	Do(*http.Request) (*http.Response, error)
}

func BehindAnInterface(url string) {
	var d doer = http.DefaultClient
	req, _ := http.NewRequest(http.MethodGet, url, nil)
	d.Do(req) // want `no timeout and no context`
}

func knock(addr string) { net.Dial("tcp", addr) }

func knockAnywhere(addr string) {
	net.Dial("tcp", addr) // want `net.Dial in \w+ has no timeout`
}

func Sidecars(port, remote string) {
	knock("127.0.0.1:" + port)
	knock("localhost:9000")
	knockAnywhere("localhost:9000")
	knockAnywhere(remote)
}

func StaysOpen(base string) {
	http.Get(base + "/changes?wait=60s")
}

func StaysOpenByItsHeader(url string) {
	req, _ := http.NewRequest(http.MethodGet, url, nil)
	req.Header = http.Header{"Accept": {"text/event-stream"}}
	http.DefaultClient.Do(req)
}

func OwnDialers(url, socket string) {
	var d net.Dialer
	via := func(dial func(context.Context, string, string) (net.Conn, error)) *http.Client {
		return &http.Client{Transport: &http.Transport{DialContext: dial}}
	}
	plain := via(func(ctx context.Context, _, addr string) (net.Conn, error) { return d.DialContext(ctx, "tcp4", addr) })
	plain.Get(url) // want `no timeout and no context`

	local := via(func(ctx context.Context, _, _ string) (net.Conn, error) { return d.DialContext(ctx, "unix", socket) })
	local.Get(url)

	limited := via(func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := d.DialContext(ctx, network, addr)
		if err == nil {
			err = conn.SetDeadline(time.Now().Add(time.Minute))
		}
		return conn, err
	})
	limited.Get(url)
}

func sendIn(ctx context.Context, url string) {
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	http.DefaultClient.Do(req)
}

func CancelledOnlyAfterwards(url string) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	sendIn(ctx, url) // want `gets a background context`
}

func CancelledWhileItWaits(url string, onStop func(func())) {
	ctx, cancel := context.WithCancel(context.Background())
	onStop(cancel)
	sendIn(ctx, url)
}

func CancelledWhenItsStarterReturns(url string, stop chan struct{}) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go sendIn(ctx, url)
	<-stop
}
