package missingbackoff

import (
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"time"
)

func afterSignal(d time.Duration) <-chan struct{} {
	ch := make(chan struct{})
	go func() {
		time.Sleep(d)
		close(ch)
	}()
	return ch
}

func OwnTimer(op Op) {
	for range 5 {
		if op() == nil {
			return
		}
		<-afterSignal(time.Second) // want `a fixed 1s`
	}
}

func doWithin(c *http.Client, req *http.Request, limit time.Duration) (resp *http.Response, err error) {
	done := make(chan struct{})
	go func() {
		resp, err = c.Do(req)
		close(done)
	}()
	select {
	case <-done:
		return resp, err
	case <-time.After(limit):
		return nil, errors.New("too slow")
	}
}

func SentByGoroutine(c *http.Client, req *http.Request) *http.Response {
	for range 5 { // want `retries doWithin\(\) at once`
		if resp, err := doWithin(c, req, time.Second); err == nil {
			return resp
		}
	}
	return nil
}

func ask(conn net.Conn, question []byte) error {
	if _, err := conn.Write(question); err != nil {
		return err
	}
	data, err := io.ReadAll(conn)
	if err != nil {
		return err
	}
	reply := &struct{ Error string }{}
	if err := json.Unmarshal(data, reply); err != nil {
		return err
	}
	if reply.Error != "" {
		return errors.New(reply.Error)
	}
	return nil
}

func ReplyOnConnection(conn net.Conn, question []byte) {
	for range 5 {
		if ask(conn, question) == nil {
			return
		}
		time.Sleep(time.Second) // want `a fixed 1s`
	}
}

// The wait can be cut short, which does not make this an event loop.
func Interruptible(op Op, kicks chan int) {
	for range 5 {
		if op() == nil {
			return
		}
		select {
		case <-time.After(time.Second): // want `a fixed 1s`
		case n := <-kicks:
			if n == 0 {
				return
			}
		}
	}
}

func fetchChecked(req *http.Request, size func() int64, want *int64) error {
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if want != nil && size() != *want {
		return errors.New("the file is damaged")
	}
	return nil
}

// A download that fails its check goes round too, yet a good one ends the loop.
func ChecksWhatItGot(req *http.Request, size func() int64, want *int64) {
	for range 5 { // want `at once`
		if fetchChecked(req, size, want) == nil {
			return
		}
	}
}

func RelaysAStream(addr string, out io.Writer) {
	for {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			io.Copy(out, conn)
			conn.Close()
		}
		time.Sleep(time.Second) // want `net.DialTimeout without end, with a fixed 1s`
	}
}

// Errors are not counted, which is the fault. The four that are counted need no ceiling.
func DoublesOnlyWhileItCounts(c *http.Client, url string) {
	for n := 0; n < 4; {
		time.Sleep(rand.N(time.Second << n))
		if resp, err := c.Get(url); err == nil && resp.StatusCode < 500 {
			return
		} else if err == nil {
			n++
		}
	}
}
