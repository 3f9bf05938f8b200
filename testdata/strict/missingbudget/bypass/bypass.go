package bypass

import (
	"net"
	"time"
)

// Do is the team's helper.
func Do(op func() error) error { return repeat(3, op) }

func repeat(attempts int, op func() error) (err error) {
	for range attempts {
		if err = op(); err == nil {
			break
		}
	}
	return err
}

func ThroughIt(addr string) error {
	return Do(func() error { _, err := net.Dial("tcp", addr); return err })
}

func WrittenOut(addr string) (err error) {
	for range 3 { // want `WrittenOut retries net.Dial without Do, so the team's limits and waits do not apply to it`
		if _, err = net.Dial("tcp", addr); err == nil {
			break
		}
	}
	return err
}

func Supervises(addr string, serve func(net.Conn)) {
	for {
		if conn, err := net.Dial("tcp", addr); err == nil {
			serve(conn)
		}
		time.Sleep(time.Second)
	}
}
