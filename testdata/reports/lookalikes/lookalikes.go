// Package lookalikes holds loops that are not retries. No rule may report anything here.
package lookalikes

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

var client = &http.Client{Timeout: time.Second}

func get(url string) ([]byte, error) {
	resp, err := client.Get(url)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, errors.New(resp.Status)
	}
	return io.ReadAll(resp.Body)
}

func post(url string, body []byte) error {
	resp, err := client.Post(url, "text/plain", bytes.NewReader(body))
	if err != nil {
		return err
	}
	resp.Body.Close()
	if resp.StatusCode >= 300 {
		return errors.New(resp.Status)
	}
	return nil
}

func EachItem(urls []string) {
	for _, url := range urls {
		if _, err := get(url); err != nil {
			time.Sleep(time.Second)
			continue
		}
	}
}

func EachItemByIndex(url string, bodies [][]byte) {
	for i := 0; i < len(bodies); i++ {
		if err := post(url, bodies[i]); err != nil {
			time.Sleep(time.Second)
			continue
		}
	}
}

func FirstItemAccepted(url string, bodies [][]byte) bool {
	for i := range bodies {
		if post(url, bodies[i]) == nil {
			return true
		}
	}
	return false
}

func Failover(hosts []string) (page []byte, err error) {
	for i := range hosts {
		if page, err = get(hosts[i] + "/page"); err == nil {
			break
		}
	}
	return page, err
}

func RoundRobin(hosts []string) []byte {
	for n := 0; ; n++ {
		if page, err := get(hosts[n%len(hosts)]); err == nil || n == 2*len(hosts) {
			return page
		}
	}
}

func ShrinkingList(hosts []string) []byte {
	for len(hosts) > 0 {
		page, err := get(hosts[0])
		if err == nil {
			return page
		}
		hosts = hosts[1:]
	}
	return nil
}

type Ring struct {
	hosts []string
	at    int
}

func (r *Ring) next() string {
	r.at++
	return r.hosts[r.at%len(r.hosts)]
}

func (r *Ring) Any() []byte {
	for range len(r.hosts) {
		if page, err := get(r.next()); err == nil {
			return page
		}
	}
	return nil
}

func FreePort(host string) net.Conn {
	for port := 8000; port < 8100; port++ {
		if conn, err := net.DialTimeout("tcp", net.JoinHostPort(host, strconv.Itoa(port)), time.Second); err == nil {
			return conn
		}
	}
	return nil
}

func Pages(base string) (all []byte, err error) {
	for page := 1; ; page++ {
		body, err := get(fmt.Sprintf("%s?page=%d", base, page))
		if err != nil {
			return nil, err
		}
		if len(body) == 0 {
			return all, nil
		}
		all = append(all, body...)
	}
}

func SkipBadPages(base string) (all []byte) {
	for page := 1; ; page++ {
		body, err := get(fmt.Sprintf("%s?page=%d", base, page))
		if err != nil {
			continue
		}
		if len(body) == 0 {
			return all
		}
		all = append(all, body...)
	}
}

func Poll(url string) error {
	for {
		body, err := get(url)
		if err != nil {
			return err
		}
		if string(body) == "done" {
			return nil
		}
		time.Sleep(time.Second)
	}
}

func PollWhileAccepted(url string) error {
	for {
		resp, err := client.Get(url)
		if err != nil {
			return err
		}
		resp.Body.Close()
		if resp.StatusCode != http.StatusAccepted {
			return nil
		}
		time.Sleep(time.Second)
	}
}

func PollWithoutReadingTheStatus(url string) error {
	for {
		resp, err := client.Get(url)
		if err != nil {
			return err
		}
		var job struct{ State string }
		err = json.NewDecoder(resp.Body).Decode(&job)
		resp.Body.Close()
		if err != nil || job.State == "done" {
			return err
		}
		time.Sleep(time.Second)
	}
}

func Redirects(url string) (*http.Response, error) {
	for {
		resp, err := client.Get(url)
		if err != nil || resp.StatusCode/100 != 3 {
			return resp, err
		}
		resp.Body.Close()
		url = resp.Header.Get("Location")
	}
}

func Periodic(url string) {
	for {
		if err := post(url, nil); err != nil {
			log.Print(err)
		}
		time.Sleep(time.Minute)
	}
}

func PeriodicOnBothBranches(url string, every time.Duration) {
	for {
		if err := post(url, nil); err != nil {
			time.Sleep(every)
			continue
		}
		time.Sleep(every)
	}
}

func Heartbeat(ctx context.Context, url string) {
	tick := time.NewTicker(time.Second)
	for misses := 0; misses < 3; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if misses++; post(url, nil) == nil {
			misses = 0
		}
	}
}

func Probe(addr string, stopped *atomic.Bool) {
	for !stopped.Load() {
		if conn, err := net.DialTimeout("tcp", addr, time.Second); err == nil {
			conn.Close()
		}
		time.Sleep(time.Minute)
	}
}

func Worker(url string, jobs chan []byte) {
	for {
		job, ok := <-jobs
		if !ok {
			return
		}
		if err := post(url, job); err != nil {
			time.Sleep(time.Second)
		}
	}
}

func Load(url string, n int) (failed int) {
	for range n {
		if _, err := get(url); err != nil {
			failed++
		}
	}
	return failed
}

func Lines(conn net.Conn) {
	r := bufio.NewReader(conn)
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			continue
		}
		if line == "bye\n" {
			return
		}
	}
}

type Store interface {
	Get(key string) (value string, version int, err error)
	Swap(key, value string, version int) error
	Create(name string) error
}

var (
	ErrConflict = errors.New("conflict")
	ErrExists   = errors.New("exists")
)

func CompareAndSwap(s Store, key string) error {
	for {
		value, version, err := s.Get(key)
		if err != nil {
			return err
		}
		if err = s.Swap(key, value+"!", version); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

func Unique(s Store) (string, error) {
	for {
		name := fmt.Sprint("tmp", rand.Int())
		if err := s.Create(name); !errors.Is(err, ErrExists) {
			return name, err
		}
	}
}

func Interrupted(call func() error) error {
	for {
		if err := call(); err != syscall.EINTR {
			return err
		}
	}
}

func Prompt(check func(string) error) string {
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() {
		if answer := in.Text(); check(answer) == nil {
			return answer
		}
	}
	return ""
}

func AskAgain(ask func() (string, error)) (string, error) {
	for {
		answer, err := ask()
		if err != nil || answer != "" {
			return answer, err
		}
	}
}

func LockFile(path string) *os.File {
	for {
		if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			return f
		}
		time.Sleep(time.Second)
	}
}

func Subprocess() {
	for exec.Command("sync").Run() != nil {
		time.Sleep(time.Second)
	}
}

func Flush(w io.Writer, b []byte) {
	for {
		if _, err := w.Write(b); err == nil {
			return
		}
	}
}

func RestartAfterPanic(work func()) {
	for {
		func() {
			defer func() { recover() }()
			work()
		}()
	}
}

func Twice(url string) ([]byte, error) {
	if page, err := get(url); err == nil {
		return page, nil
	}
	return get(url)
}

func Fallback(url, mirror string) ([]byte, error) {
	page, err := get(url)
	if err != nil && mirror != "" {
		return Fallback(mirror, "")
	}
	return page, err
}

type Node struct {
	URL      string
	Children []*Node
}

func Walk(n *Node) {
	if _, err := get(n.URL); err != nil {
		log.Print(err)
	}
	for _, child := range n.Children {
		Walk(child)
	}
}

func Halve(url string, items [][]byte) error {
	err := post(url, bytes.Join(items, nil))
	if err == nil || len(items) == 1 {
		return err
	}
	return errors.Join(Halve(url, items[:len(items)/2]), Halve(url, items[len(items)/2:]))
}
