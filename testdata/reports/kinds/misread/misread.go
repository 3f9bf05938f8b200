package misread

import (
	"errors"
	"flag"
	"io"
	"log"
	"net"
	"time"
)

type Index interface {
	Put(key string, values []string)
	Lookup() (found bool, err error)
	Chunk() ([]byte, error)
}

func Batches(x Index, codes []string) bool {
	for page := 0; page*100 < len(codes); page++ {
		start := page * 100
		x.Put("codes", codes[start:min(start+100, len(codes))])
		found, err := x.Lookup()
		if err != nil {
			continue
		}
		if found {
			return true
		}
	}
	return false
}

func Arguments(x Index) bool {
	for i := 0; i < flag.NArg(); i++ {
		x.Put(flag.Arg(i), nil)
		if _, err := x.Lookup(); err == nil {
			return true
		}
	}
	return false
}

type Reader struct {
	x   Index
	buf []byte
}

func (r *Reader) Read(p []byte) (int, error) {
	for len(r.buf) < len(p) {
		chunk, err := r.x.Chunk()
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if chunk == nil && err == nil {
			break
		}
		r.buf = append(r.buf, chunk...)
	}
	return copy(p, r.buf), nil
}

func Watch(x Index, stop func()) {
	for range time.Tick(time.Minute) {
		revoked, err := x.Lookup()
		if err != nil {
			log.Print(err)
			continue
		}
		if revoked {
			stop()
			return
		}
	}
}

func ReturnsIfConnectFails(addr string, serve func(net.Conn) error) error {
	for {
		conn, err := net.DialTimeout("tcp", addr, time.Second)
		if err != nil {
			return err
		}
		if err := serve(conn); err != nil {
			log.Print(err)
			continue
		}
		time.Sleep(time.Minute)
	}
}

func Deterministic(x Index, runs int) error {
	first, firstErr := x.Lookup()
	for range runs {
		if found, err := x.Lookup(); found != first || (err == nil) != (firstErr == nil) {
			return errors.New("not deterministic")
		}
	}
	return nil
}

type Hosts interface {
	Len() int
	Next() string
}

func EachHost(hosts Hosts, ask func(host string) error) (err error) {
	for i := 0; i < hosts.Len(); i++ {
		if err = ask(hosts.Next()); err == nil {
			break
		}
	}
	return err
}

func Chunks(x Index, seek func(offset int64) bool, size, step int64) bool {
	for offset := int64(0); offset < size; offset += step {
		if !seek(offset) {
			break
		}
		if found, err := x.Lookup(); err == nil && found {
			return true
		}
	}
	return false
}

func CountsSeconds(x Index) (err error) {
	for waited := 0; waited < 60; waited += 5 { // want "no-delay"
		if _, err = x.Lookup(); err == nil {
			break
		}
		log.Print(waited, err)
	}
	return err
}

// Only bytes send it round, and a connection that keeps failing has none.
func AwaitClose(conn net.Conn) {
	buf := make([]byte, 64)
	for {
		n, err := conn.Read(buf)
		if n != 0 {
			continue
		}
		if err != nil {
			return
		}
	}
}
