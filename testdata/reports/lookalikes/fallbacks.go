package lookalikes

import (
	"errors"
	"math/rand/v2"
	"net"
	"strings"
	"time"
)

// The pages stop on an error. The second call is written out, and is no retry.
func PagesWithSecondCall(url string) error {
	for {
		page, err := get(url)
		if err != nil {
			time.Sleep(time.Second)
			page, err = get(url)
		}
		if err != nil || len(page) == 0 {
			return err
		}
		url = string(page)
	}
}

func listens(addr string) (bool, error) {
	conn, err := net.DialTimeout("tcp6", addr, time.Second)
	if err != nil {
		conn, err = net.DialTimeout("tcp4", addr, time.Second)
	}
	if err != nil {
		return false, err
	}
	defer conn.Close()
	n, err := conn.Read(make([]byte, 1))
	return n > 0, err
}

func PollWithFallback(addr string) error {
	for {
		if ready, err := listens(addr); ready || err != nil {
			return err
		}
		time.Sleep(time.Second)
	}
}

type Zones interface {
	Lookup(query []byte) (string, error)
	Names() ([]string, error)
}

var encode func(string) []byte

func Suffixes(z Zones, name string, dots []int) string {
	for _, dot := range dots {
		if zone, err := z.Lookup(encode(name[dot:])); err == nil {
			return zone
		}
	}
	return ""
}

func Wildcards(z Zones, labels []string) string {
	for i := range labels {
		labels[i] = "*"
		if zone, err := z.Lookup([]byte(strings.Join(labels, "."))); err == nil {
			return zone
		}
	}
	return ""
}

func knownNames(z Zones) []string {
	names, err := z.Names()
	if err != nil {
		return nil
	}
	return names
}

// Nothing tells this loop of a failure.
func UntilThereAreNames(z Zones) []string {
	for {
		if names := knownNames(z); len(names) > 0 {
			return names
		}
	}
}

// One round for each host is a failover, whatever picks the host.
func OncePerHost(hosts []string, next func() string) (err error) {
	for i := 0; i < len(hosts); i++ {
		if _, err = get(next()); err == nil {
			break
		}
	}
	for range hosts {
		if _, err = get(next()); err == nil {
			break
		}
	}
	return err
}

var errGone = errors.New("gone")

func pull(url string, current func() bool) error {
	if _, err := get(url); err != nil {
		return err
	}
	if !current() {
		return errGone
	}
	return nil
}

// A good answer goes round as a failure does. Only one that is rejected ends the loop.
func PullsUntilOutdated(url string, current func() bool) {
	for !errors.Is(pull(url, current), errGone) {
		time.Sleep(time.Second)
	}
}

func Commands(next func() ([]string, error), run func() error) error {
	for {
		words, err := next()
		if err != nil {
			return err
		}
		for _, word := range words {
			if word == "quit" {
				return nil
			}
			if err := run(); err != nil {
				println(err)
			}
		}
	}
}

func FromARandomHostOn(hosts []string) (err error) {
	n, start := len(hosts), rand.Int()
	for i := 0; i < n; i++ {
		host := hosts[(start+i)%n]
		if _, err = get(host); err == nil {
			break
		}
	}
	return err
}
