package reasons

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type Store interface {
	Read(key string) (string, error)
	Swap(value string) error
	Done() bool
	Delay() time.Duration
	Pause()
}

var errConflict = errors.New("conflict")

func get(url string) error {
	_, err := http.Get(url)
	return err
}

func NoOperation(n int) int {
	for range 3 { // want "no-operation"
		n++
	}
	return n
}

func DifferentItems(urls []string) {
	for _, url := range urls { // want "different-items"
		get(url)
	}
}

func StopsOnFailure() {
	for get("u") == nil { // want "stops-on-failure"
	}
}

func IgnoresFailure(s Store) {
	for { // want "ignores-failure"
		s.Swap("v")
		time.Sleep(time.Minute)
	}
}

func CompareAndSwap(s Store) error {
	for { // want "stops-on-failure" "compare-and-swap"
		old, _ := s.Read("k")
		if err := s.Swap(old + "!"); err != errConflict {
			return err
		}
	}
}

func Poll() error {
	for { // want "poll"
		resp, err := http.Get("u")
		if err != nil || resp.ContentLength > 0 {
			return err
		}
	}
}

func Dispatch(s Store) {
	for { // want "dispatch"
		if !s.Done() && s.Swap("v") != nil {
			println("failed")
		}
	}
}

func FixedRounds() (failed int) {
	for range 3 { // want "fixed-rounds"
		if get("u") != nil {
			failed++
		}
	}
	return failed
}

func Periodic() {
	for { // want "periodic"
		if get("u") != nil {
			println("failed")
		}
		time.Sleep(time.Minute)
	}
}

func NotHandedBack(s Store, jobs chan string) {
	for job := range jobs { // want "not-handed-back"
		if s.Swap(job) == nil {
			jobs <- "next"
		}
	}
}

func AlwaysHandedBack(s Store, jobs chan string) {
	for job := range jobs { // want "always-handed-back"
		if s.Swap(job) != nil {
			println("failed")
		}
		jobs <- job
	}
}

func Tolerated(s Store) error {
	for { // want "tolerated"
		if v, err := s.Read("k"); err != nil && err != errConflict || err == nil && v == "" {
			return err
		}
	}
}

func ReadLoop(conn net.Conn) {
	for { // want "read-loop"
		if _, err := conn.Read(nil); err != nil {
			return
		}
	}
}

func ConnectEnds(s Store) {
	for { // want "stops-on-failure" "connect-ends"
		if _, err := net.Dial("tcp", "db:1"); err != nil {
			return
		}
		if s.Swap("v") == nil {
			time.Sleep(time.Minute)
		}
	}
}

func NeverSucceeds(s Store) {
	for range 3 { // want "never-succeeds"
		if s.Swap("v") == nil {
			panic("it should have been refused")
		}
	}
}

func AllKnown() {
	for get("u") != nil {
		time.Sleep(time.Second)
	}
}

func UnclearExit(s Store) {
	for get("u") != nil && !s.Done() { // want "unclear-exit" "unseen-wait"
	}
}

func ServerWait() {
	for { // want "server-wait"
		resp, err := http.Get("u")
		if err != nil || resp.StatusCode != http.StatusTooManyRequests {
			return
		}
		time.Sleep(time.Duration(resp.ContentLength))
	}
}

func ComputedWait(s Store) {
	for get("u") != nil { // want "computed-wait"
		time.Sleep(s.Delay())
	}
}

func UnknownCallee(s Store) {
	for s.Swap("v") != nil { // want "unknown-callee"
	}
}

func UndecidedTest() {
	for { // want "undecided-test"
		if resp, err := http.Get("u"); err == nil && !strings.Contains(resp.Status, "busy") {
			return
		}
	}
}

func HiddenPolicy(policy backoff.BackOff) error {
	return backoff.Retry(func() error { return get("u") }, policy) // want "hidden-policy" "hidden-policy"
}

func Throttled(queue workqueue.TypedRateLimitingInterface[string]) {
	if url, _ := queue.Get(); get(url) != nil {
		queue.AddRateLimited(url) // want "queue-decides"
	}
}

func Reconcile(context.Context, reconcile.Request) (reconcile.Result, error) { // want "queue-decides" "queue-decides"
	var err error
	for range 2 {
		if err = get("u"); err == nil {
			break
		}
	}
	return reconcile.Result{}, err
}
