package misread

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"
)

func AfterTimeout(ask func() error) (err error) {
	for range 9 {
		var netErr net.Error
		if err = ask(); !errors.As(err, &netErr) || !netErr.Timeout() {
			break
		}
	}
	return err
}

func AfterTimeoutText(ask func() error) (err error) {
	for range 9 {
		if err = ask(); err == nil || !strings.HasSuffix(err.Error(), "i/o timeout") {
			break
		}
	}
	return err
}

func AfterDeadline(ask func() error) (err error) {
	for range 9 {
		if err = ask(); !errors.Is(err, context.DeadlineExceeded) {
			break
		}
	}
	return err
}

func AfterTimeoutOrReset(ask func() error) (err error) {
	for range 9 { // want `^no-delay`
		var netErr net.Error
		if err = ask(); !errors.As(err, &netErr) || !netErr.Timeout() && !netErr.Temporary() {
			break
		}
	}
	return err
}

func HealthCheck(check func() error, usual time.Duration, stop <-chan struct{}) {
	interval := usual
	ticker := time.NewTicker(interval)
	for {
		select {
		case <-ticker.C:
			if check() != nil {
				interval *= 2
			} else if interval > usual {
				interval = usual
				ticker.Reset(interval)
			}
		case <-stop:
			return
		}
	}
}

func UntilPresent(exists func() (bool, error)) {
	for {
		if ok, _ := exists(); ok {
			return
		}
		time.Sleep(time.Second)
	}
}

type Source interface{ ReadPacket() ([]byte, error) }

func Stream(source Source, packets chan<- []byte) {
	for {
		packet, err := source.ReadPacket()
		if err != nil {
			time.Sleep(time.Second) // want `^no-jitter`
			continue
		}
		if len(packet) == 0 {
			return
		}
		packets <- packet
	}
}

type Link struct {
	addr string
	conn net.Conn
}

func (l *Link) Open() { go l.dial() }

func (l *Link) Reconnect() {
	l.conn.Close()
	go l.dial()
}

func (l *Link) dial() {
	for {
		var err error
		if l.conn, err = net.DialTimeout("tcp", l.addr, time.Second); err == nil {
			return
		}
		time.Sleep(time.Second) // want `^no-jitter`
	}
}

var timed = &http.Client{Timeout: time.Second}

func Mirrors(getNext func() string) (err error) {
	for range 9 { // want `^note: no-delay`
		mirrorURL := getNext()
		if _, err = timed.Get(mirrorURL); err == nil {
			break
		}
	}
	return err
}

func Either(addr string, overIPv6 bool) (net.Conn, error) {
	if overIPv6 {
		return net.Dial("tcp6", addr) // want `^none`
	}
	return net.Dial("tcp4", addr)
}

type Session interface {
	Receive() (string, error)
	Authorize() error
}

func Events(s Session, open func() bool) {
	for open() {
		message, err := s.Receive()
		if err != nil || message == "bye" {
			return
		}
		if message == "auth" && s.Authorize() != nil {
			continue
		}
	}
}

func Drain(rows interface{ Next() bool }, flush func() error) {
	for rows.Next() {
		if flush() != nil {
			time.Sleep(time.Second)
		}
	}
}

func Monitor(sync func() error) {
	ticker := time.NewTicker(time.Second)
	for {
		<-ticker.C
		if sync() != nil {
			time.Sleep(10 * time.Second)
		}
	}
}

type Logger interface{ Fatalf(string, ...any) }

func Refresh(log Logger, addr string) {
	for {
		if _, err := net.DialTimeout("tcp", addr, time.Second); err != nil {
			log.Fatalf("%v", err)
			continue
		}
		return
	}
}

func SwitchesSometimes(nextHost func() string, host string, mayMove bool) (err error) {
	for range 9 { // want `^no-delay`
		if _, err = timed.Get(host); err != nil {
			if mayMove {
				nextHost()
			}
			continue
		}
		break
	}
	return err
}
