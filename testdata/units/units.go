package units

import (
	"context"
	"net"
	"net/http"
	"time"
)

const (
	bare                   = 30
	typed    time.Duration = 30
	tiny                   = 500 * time.Microsecond
	generous               = 5_000_000_000
)

var (
	_ = http.Client{Timeout: 30}              // want `Timeout is given 30 with no unit, which is 30ns`
	_ = http.Client{Timeout: 30 * 1000}       // want `which is 30µs`
	_ = http.Client{Timeout: bare}            // want `given bare`
	_ = http.Client{Timeout: typed}           // want `given typed`
	_ = net.Dialer{Timeout: time.Duration(5)} // want `which is 5ns`
	_ = http.Server{ReadHeaderTimeout: 10}    // want `ReadHeaderTimeout`

	_ = http.Client{Timeout: 0}
	_ = http.Client{Timeout: bare * time.Second}
	_ = http.Client{Timeout: time.Nanosecond}
	_ = http.Client{Timeout: tiny}
	_ = http.Client{Timeout: generous}
	_ = net.Dialer{KeepAlive: -1}
)

func arguments(ctx context.Context, client *http.Client, conn net.Conn) {
	client.Timeout = 15                  // want `Timeout is given 15`
	net.DialTimeout("tcp", "db:5432", 3) // want `DialTimeout is given 3`
	conn.SetDeadline(time.Now().Add(10)) // want `SetDeadline is given 10`
	context.WithTimeout(ctx, 5)          // want `WithTimeout is given 5`
	time.Sleep(1)
	_ = time.Now().Add(1)
}

type options struct {
	limit   time.Duration
	Timeout time.Duration // in seconds
	either  time.Duration
}

var defaults = options{
	limit:   20, // want `limit is given 20`
	Timeout: 20,
	either:  20,
}

func newClient(limit time.Duration) *http.Client { return &http.Client{Timeout: limit} }

func clients(o options) []*http.Client {
	seconds := time.Duration(5)
	seconds *= time.Second
	return []*http.Client{
		newClient(o.limit),
		newClient(7), // want `newClient is given 7`
		newClient(o.Timeout * time.Second),
		newClient(o.either),
		newClient(time.Second * o.either),
		newClient(seconds),
	}
}
