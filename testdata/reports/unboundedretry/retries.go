package unboundedretry

import (
	"bufio"
	"context"
	"errors"
	"iter"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/retryvet/retryvet/testdata/reports/unboundedretry/pace"
)

type Op func() error

var ErrBusy = errors.New("busy")

func Forever(op Op) {
	for op() != nil { // want `Forever retries the function passed as op with no attempt cap or time budget, so it runs as long as the outage`
	}
}

func Flag(op Op) {
	for done := false; !done; { // want `as long as the outage`
		done = op() == nil
	}
}

func Primed(op Op) {
	err := op()
	for err != nil { // want `as long as the outage`
		err = op()
	}
}

func Jump(op Op) {
again: // want `as long as the outage`
	if op() != nil {
		goto again
	}
}

func Recur(op Op) error { // want `as long as the outage`
	if op() != nil {
		return Recur(op)
	}
	return nil
}

func RecurInLiteral(op Op) {
	var try func()
	try = func() { // want `as long as the outage`
		if op() != nil {
			try()
		}
	}
	try()
}

func Mutual(op Op) { // want `as long as the outage`
	if op() != nil {
		later(op)
	}
}

func later(op Op) {
	time.Sleep(time.Second)
	Mutual(op)
}

func Generic[T any](op func() (T, error)) T {
	for { // want `as long as the outage`
		if v, err := op(); err == nil {
			return v
		}
	}
}

func UsesGeneric(op func() (int, error)) int { return Generic(op) }

func InGoroutine(op Op) {
	go func() {
		for op() != nil { // want `as long as the outage`
		}
	}()
}

func OnTicker(op Op) {
	for range time.Tick(time.Second) { // want `as long as the outage`
		if op() == nil {
			return
		}
	}
}

func CountsOnlyToLog(op Op) {
	for n := 1; op() != nil; n++ { // want `as long as the outage`
		if n%10 == 0 || n > 100 {
			log.Print("still failing")
		}
	}
}

func ResetsItsCounter(op Op) {
	for n := 0; n < 5; n++ { // want `as long as the outage`
		if op() == nil {
			return
		}
		if n == 3 {
			n = 0
		}
	}
}

func NeverCounts(op Op, most int) {
	for n := 0; n < most; { // want `as long as the outage`
		if op() == nil {
			return
		}
	}
}

func SkipsTheCounter(c *http.Client, url string) {
	for n := 0; n < 3; { // want `does not count an attempt that ends in 429`
		resp, err := c.Get(url)
		if err == nil && resp.StatusCode == http.StatusTooManyRequests {
			continue
		}
		if err == nil {
			return
		}
		n++
	}
}

func TakesItBack(op Op) {
	for n := 0; n < 3; n++ { // want `does not count an attempt`
		err := op()
		if err == nil {
			return
		}
		if errors.Is(err, ErrBusy) {
			n--
		}
	}
}

func RecursWithTheSameCount(op Op, left int) error { // want `as long as the outage`
	err := op()
	if err != nil && left > 0 {
		return RecursWithTheSameCount(op, left)
	}
	return err
}

func NewTimerEachRound(op Op) {
	for op() != nil { // want `as long as the outage`
		select {
		case <-time.After(time.Minute):
			return
		case <-time.After(time.Second):
		}
	}
}

func DeadlineForEachAttempt(op func(context.Context) error) {
	for { // want `as long as the outage`
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		err := op(ctx)
		cancel()
		if err == nil {
			return
		}
	}
}

func BackgroundNeverEnds(op Op) {
	ctx := context.Background()
	for op() != nil && ctx.Err() == nil { // want `as long as the outage`
	}
}

func OnlySuccessAdvances(send func(string) error, items []string) {
	for i := 0; i < len(items); { // want `as long as the outage`
		if send(items[i]) == nil {
			i++
		}
	}
}

func EachItemForever(send func(string) error, items []string) {
	for _, item := range items {
		for send(item) != nil { // want `as long as the outage`
		}
	}
}

func UntilCancelled(ctx context.Context, op Op) {
	for op() != nil { // want `only a success or a cancellation ends it`
		if pace.Sleep(ctx, time.Second) != nil {
			return
		}
	}
}

func UntilStopped(stop chan struct{}, op Op) {
	for op() != nil { // want `only a success or a cancellation ends it`
		select {
		case <-stop:
			return
		default:
		}
	}
}

func OneCallerSetsNoDeadline(ctx context.Context, op Op) {
	shared(ctx, op)
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	shared(ctx, op)
}

func shared(ctx context.Context, op Op) {
	for op() != nil && ctx.Err() == nil { // want `only a success or a cancellation ends it`
	}
}

func DeadlineTwoCallsUp(ctx context.Context, op Op) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	middle(ctx, op)
}

func middle(ctx context.Context, op Op) { covered(ctx, op) }

func covered(ctx context.Context, op Op) {
	for op() != nil && ctx.Err() == nil {
	}
}

func CountsDown(op Op, left int) {
	for ; left > 0 && op() != nil; left-- {
	}
}

func ZeroMeansNoCap(op Op, most int) {
	for n := 0; op() != nil; n++ {
		if most > 0 && n >= most {
			return
		}
	}
}

func LargeCap(op Op) {
	for n := 0; n < 100_000 && op() != nil; n++ {
	}
}

func CapInAnotherPackage(op Op) {
	for c := (&pace.Counter{Max: 5}); c.Next() && op() != nil; {
	}
}

func CapOnTheDelay(op Op) {
	for d := time.Second; d < time.Minute && op() != nil; d *= 2 {
		time.Sleep(d)
	}
}

func CapOnTheErrors(op Op) {
	var errs []error
	for len(errs) < 10 {
		err := op()
		if err == nil {
			return
		}
		errs = append(errs, err)
	}
}

func CapInAMap(op Op, tries map[string]int, key string) {
	for op() != nil {
		if tries[key]++; tries[key] > 5 {
			return
		}
	}
}

func AtomicCap(op Op, tries *atomic.Int32) {
	for op() != nil && tries.Add(1) < 5 {
	}
}

func UsesUpItsDelays(op Op, delays []time.Duration) {
	for op() != nil && len(delays) > 0 {
		time.Sleep(delays[0])
		delays = delays[1:]
	}
}

func Once(op Op) {
	for retried := false; op() != nil && !retried; retried = true {
	}
}

func Elapsed(op Op) {
	for start := time.Now(); op() != nil && time.Since(start) < time.Minute; {
	}
}

func Before(op Op, deadline time.Time) {
	for op() != nil && time.Now().Before(deadline) {
	}
}

func SinceTheFirstFailure(op Op) {
	var first time.Time
	for op() != nil {
		if first.IsZero() {
			first = time.Now()
		} else if time.Since(first) > time.Minute {
			return
		}
	}
}

func Timer(op Op) {
	giveUp := time.After(time.Minute)
	for op() != nil {
		select {
		case <-giveUp:
			return
		case <-time.After(time.Second):
		}
	}
}

func CancelledByATimer(op Op) {
	ctx, cancel := context.WithCancel(context.Background())
	time.AfterFunc(time.Minute, cancel)
	for op() != nil && ctx.Err() == nil {
	}
}

func StopsOnItsDeadline(op func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for {
		if err := op(ctx); err == nil || errors.Is(err, context.DeadlineExceeded) {
			return
		}
	}
}

type Policy interface{ Again(error) bool }

func AsksAPolicy(op Op, p Policy) {
	for {
		if err := op(); err == nil || !p.Again(err) {
			return
		}
	}
}

func UnknownIterator(op Op, attempts iter.Seq[int]) {
	for range attempts {
		if op() == nil {
			return
		}
	}
}

func BoundedIterator(op Op) {
	three := func(yield func(int) bool) {
		for i := 0; i < 3 && yield(i); i++ {
		}
	}
	for range three {
		if op() == nil {
			return
		}
	}
}

func ResetsAfterProgress(read func() (int, error)) {
	for failures := 0; failures < 3; failures++ {
		n, err := read()
		if err == nil {
			return
		}
		if n > 0 {
			failures = 0
		}
	}
}

func Supervisor(addr string) {
	for {
		conn, err := net.Dial("tcp", addr)
		if err != nil {
			continue
		}
		for lines := bufio.NewScanner(conn); lines.Scan(); {
		}
	}
}

func RedialsWhenLost(addr string, messages chan []byte) {
	var conn net.Conn
	for {
		if conn == nil {
			var err error
			if conn, err = net.Dial("tcp", addr); err != nil {
				time.Sleep(time.Second)
				continue
			}
		}
		if _, err := conn.Write(<-messages); err != nil {
			conn = nil
		}
	}
}

type Link struct {
	addr string
	conn net.Conn
}

func (l *Link) Read() {
	for {
		if _, err := l.conn.Read(nil); err != nil {
			l.redial()
		}
	}
}

func (l *Link) redial() {
	for err := ErrBusy; err != nil; {
		l.conn, err = net.Dial("tcp", l.addr)
	}
}

func (l *Link) Open() {
	for err := ErrBusy; err != nil; { // want `Link.Open retries net.Dial with no attempt cap`
		l.conn, err = net.Dial("tcp", l.addr)
	}
}
