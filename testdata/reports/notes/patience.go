package notes

import (
	"log"
	"math/rand/v2"
	"net"
	"time"
)

func Thrice(addr string) (err error) {
	for range 3 { // want `^note: .* at once .* one brief outage can use up all its attempts.*; only a note, since it is capped`
		if _, err = net.DialTimeout("tcp", addr, time.Second); err == nil {
			break
		}
	}
	return err
}

func Often(addr string) (err error) {
	for range 9 { // want `^Often retries net.DialTimeout at once after an error, up to 9 times`
		if _, err = net.DialTimeout("tcp", addr, time.Second); err == nil {
			break
		}
	}
	return err
}

func WaitForNetwork(probe func() error) {
	for probe() != nil { // want `^note: .* no attempt cap.* it waits for something to start$`
		log.Print("no network yet")
		time.Sleep(rand.N(time.Second))
	}
}

func WaitInSilence(probe func() error) {
	for probe() != nil { // want `^WaitInSilence .* no attempt cap`
		time.Sleep(rand.N(time.Second))
	}
}

type Agent struct {
	addr string
	conn net.Conn
}

func (a *Agent) Open() { go a.dial() }

func (a *Agent) dial() {
	for { // want `^note: .* no attempt cap.* it has no caller to tell`
		var err error
		if a.conn, err = net.DialTimeout("tcp", a.addr, time.Second); err == nil {
			return
		}
		time.Sleep(rand.N(time.Second))
	}
}

func Renew(op func() error) error {
	for attempt := 1; ; attempt++ {
		if err := op(); err == nil || attempt == 20 {
			return err
		}
		time.Sleep(time.Hour) // want `^note: .* no jitter.* its attempts are far apart$`
	}
}
