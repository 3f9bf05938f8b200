package longlived

import (
	"io"
	"math/rand/v2"
	"net"
	"time"
)

func EveryHostForEver(hosts []string) (net.Conn, error) {
	for n := 0; ; n++ { // want "^endless"
		if conn, err := net.DialTimeout("tcp", hosts[n%len(hosts)], time.Second); err == nil {
			return conn, nil
		}
		time.Sleep(rand.N(time.Second))
	}
}

func WaitCreepsUp(addr string) {
	wait := time.Second
	for {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			io.Copy(io.Discard, conn)
		}
		time.Sleep(wait + rand.N(wait))
		wait = min(2*wait, time.Minute) // want "^stale-state"
	}
}

func WaitStartsAgain(addr string) {
	wait := time.Second
	for {
		start := time.Now()
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			io.Copy(io.Discard, conn)
		}
		if time.Since(start) > time.Minute {
			wait = time.Second
		}
		time.Sleep(wait + rand.N(wait))
		wait = min(2*wait, time.Minute)
	}
}

type Inbox interface{ Receive() (string, error) }

type Observer interface {
	OnError(error)
	Log(...any) error
	Handle(error)
}

func OnlyTellsOfFailure(inbox Inbox, o Observer) {
	for { // want "^no-delay"
		if _, err := inbox.Receive(); err != nil {
			o.OnError(err)
			o.Log("failed", err)
		}
	}
}

func HandlerMayWait(inbox Inbox, o Observer) {
	for {
		if _, err := inbox.Receive(); err != nil {
			o.Handle(err)
		}
	}
}

func TimerNeverFires(addr string) (net.Conn, error) {
	for { // want "^endless"
		select {
		case <-time.After(time.Minute):
			return nil, io.EOF
		default:
		}
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			return conn, nil
		}
		time.Sleep(rand.N(time.Second))
	}
}

type Health interface{ MarkDown(error) }

func OnlyKeepsBooks(inbox Inbox, h Health) {
	for tries := 0; tries < 10; tries++ { // want "^no-delay"
		_, err := inbox.Receive()
		if err == nil {
			return
		}
		h.MarkDown(err)
	}
}

type Peers interface{ LastTried() time.Time }

func WaitsOutAnInterval(peers Peers, addr string, interval time.Duration) {
	for {
		time.Sleep(interval - time.Since(peers.LastTried())) // want "^no-jitter"
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			io.Copy(io.Discard, conn)
		}
	}
}

// Each outage calls this anew.
func EndsOnceConnected(addr string, open func(net.Conn) bool) {
	wait := time.Second
	for {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil && open(conn) {
			return
		}
		time.Sleep(wait + rand.N(wait))
		wait = min(2*wait, time.Minute)
	}
}

func CapCanBeOff(call func() error, most int) {
	for n := 0; most <= 0 || n < most; n++ {
		if call() == nil {
			return
		}
		time.Sleep(min(time.Second<<n, time.Minute) + rand.N(time.Second)) // want "^no-ceiling"
	}
}

func CapIsAlwaysOn(call func() error, most int) {
	for n := 0; n < most; n++ {
		if call() == nil {
			return
		}
		time.Sleep(min(time.Second<<n, time.Minute) + rand.N(time.Second))
	}
}

func ReconnectsUntilClosed(addr string, closed func() bool) net.Conn {
	for n := 0; !closed(); n++ {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			return conn
		}
		time.Sleep(min(time.Second<<n, time.Minute) + rand.N(time.Second)) // want "^no-ceiling"
	}
	return nil
}
