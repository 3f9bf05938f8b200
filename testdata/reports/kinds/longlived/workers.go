package longlived

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"time"
)

var client = &http.Client{Timeout: time.Minute}

type Queue interface {
	Next(context.Context) (string, error)
	Step() error
	Consume(context.Context) error
	Reset()
	Down() bool
	Paused() bool
}

var ErrEmpty = errors.New("empty")

func Spins(ctx context.Context, q Queue, out chan<- string) {
	for ctx.Err() == nil { // want "no-delay"
		job, err := q.Next(ctx)
		if err != nil {
			log.Print(err)
			continue
		}
		out <- job
	}
}

func Waits(ctx context.Context, q Queue, out chan<- string) {
	for ctx.Err() == nil {
		job, err := q.Next(ctx)
		if err != nil {
			time.Sleep(time.Second + rand.N(time.Second))
			continue
		}
		out <- job
	}
}

func OnlyWhenEmpty(ctx context.Context, q Queue, out chan<- string) error {
	for {
		job, err := q.Next(ctx)
		if errors.Is(err, ErrEmpty) {
			continue
		} else if err != nil {
			return err
		}
		out <- job
	}
}

func GivesUp(ctx context.Context, q Queue, out chan<- string) {
	failures := 0
	for {
		job, err := q.Next(ctx)
		if err != nil {
			if failures++; failures > 3 {
				return
			}
			continue
		}
		failures = 0
		out <- job
	}
}

func WholeJob(q Queue) {
	for {
		if err := q.Step(); err != nil {
			log.Print(err)
		}
	}
}

func IdleWaitIsNoBackoff(ctx context.Context, q Queue, out chan<- string) {
	for { // want "no-delay"
		if q.Paused() {
			time.Sleep(time.Second)
			continue
		}
		job, err := q.Next(ctx)
		if err != nil {
			log.Print(err)
			continue
		}
		out <- job
	}
}

func FailureLeadsToIdleWait(ctx context.Context, q Queue, out chan<- string) {
	for {
		if q.Down() {
			time.Sleep(time.Second)
			continue
		}
		job, err := q.Next(ctx)
		if err != nil {
			q.Reset()
			continue
		}
		out <- job
	}
}

func fetch(url string, out chan<- int) {
	resp, err := client.Get(url)
	if err != nil {
		time.Sleep(time.Second + rand.N(time.Second))
		return
	}
	defer resp.Body.Close()
	var n int
	if err := json.NewDecoder(resp.Body).Decode(&n); err != nil {
		log.Print(err)
		return
	}
	out <- n
}

func Undecoded(url string, out chan<- int) {
	for { // want "no-delay"
		fetch(url, out)
	}
}

func StatusFirst(url string, out chan<- int) {
	for {
		resp, err := client.Get(url)
		if err == nil && resp.StatusCode != http.StatusOK {
			resp.Body.Close()
		}
		if err != nil || resp.StatusCode != http.StatusOK {
			time.Sleep(time.Second + rand.N(time.Second))
			continue
		}
		var n int
		err = json.NewDecoder(resp.Body).Decode(&n)
		resp.Body.Close()
		if err == nil {
			out <- n
		}
	}
}

func Accepts(l net.Listener, serve func(net.Conn)) {
	for {
		conn, err := l.Accept()
		if err != nil {
			log.Print(err)
			continue
		}
		go serve(conn)
	}
}

func ReadsPastTheEnd(conn net.Conn, out chan<- int) {
	buf := make([]byte, 64)
	for { // want "no-delay"
		n, err := conn.Read(buf)
		if err == io.EOF {
			return
		} else if err != nil {
			continue
		}
		out <- n
	}
}

func ReadsUntilTimeout(conn net.Conn, out chan<- int) {
	buf := make([]byte, 64)
	for {
		n, err := conn.Read(buf)
		if timeout, ok := err.(net.Error); ok && timeout.Timeout() {
			continue
		} else if err != nil {
			return
		}
		out <- n
	}
}

func CancelsItself(ctx context.Context, conn net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for {
		if ctx.Err() != nil {
			return
		}
		if _, err := conn.Read(nil); err != nil {
			cancel()
		}
	}
}

func Datagrams(conn net.PacketConn, out chan<- int) {
	for {
		if n, _, err := conn.ReadFrom(nil); err == nil {
			out <- n
		}
	}
}

func reconnect(addr string, done chan struct{}) net.Conn {
	for {
		conn, err := net.DialTimeout("tcp", addr, time.Second)
		if err == nil {
			return conn
		}
		select {
		case <-done:
			return nil
		case <-time.After(time.Second): // want "no-jitter"
		}
	}
}

func Consumes(ctx context.Context, q Queue) {
	for ctx.Err() == nil { // want "no-delay"
		if err := q.Consume(ctx); err != nil {
			log.Print(err)
		}
	}
}

func RestOfTheInterval(addr string) {
	for {
		start := time.Now()
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			io.Copy(io.Discard, conn)
		}
		time.Sleep(5*time.Second - time.Since(start)) // want "no-jitter"
	}
}

func JitterFromTheClock(addr string) {
	for {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			io.Copy(io.Discard, conn)
		}
		time.Sleep(time.Second + time.Duration(time.Now().UnixNano()%1e9))
	}
}
