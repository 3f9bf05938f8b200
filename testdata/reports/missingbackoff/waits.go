package missingbackoff

import (
	"context"
	crand "crypto/rand"
	"errors"
	"log"
	"math"
	"math/big"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"
)

type Op func() error

func AtOnce(op Op) {
	for range 3 { // want `AtOnce retries the function passed as op at once after an error`
		err := op()
		if err == nil {
			return
		}
		log.Print(err)
	}
}

type Metrics interface{ Inc(name string) }

func CountsButDoesNotWait(op Op, m Metrics) {
	for range 3 { // want `at once`
		if op() == nil {
			return
		}
		m.Inc("retries")
	}
}

func ContinueSkipsTheWait(c *http.Client, url string) {
	for range 5 { // want `at once after an error,`
		resp, err := c.Get(url)
		if err != nil {
			continue
		}
		if resp.StatusCode < 500 {
			return
		}
		time.Sleep(rand.N(time.Second))
	}
}

func NeverReceives(op Op) {
	for i := 0; i < 5 && op() != nil; i++ { // want `at once`
		time.After(time.Second)
	}
}

func StaysZero(op Op) {
	var d time.Duration
	for i := 0; i < 5 && op() != nil; i++ { // want `at once`
		time.Sleep(d)
		d *= 2
	}
}

func Twice(op Op) {
	for i := 0; i <= 1 && op() != nil; i++ {
	}
}

func FirstRetryIsFree(op Op) {
	for i := 0; i < 5 && op() != nil; i++ {
		time.Sleep(time.Duration(i) * rand.N(time.Second))
	}
}

var ErrExpired = errors.New("expired")

func Renews(c *http.Client, url string, renew func() error) {
	for range 5 {
		resp, err := c.Get(url)
		if err != nil || resp.StatusCode != http.StatusUnauthorized || renew() != nil {
			return
		}
	}
}

func Fixed(op Op) {
	for i := 0; i < 3 && op() != nil; i++ {
		time.Sleep(2 * time.Second) // want `a fixed 2s wait and no jitter`
	}
}

func Linear(op Op, step time.Duration) {
	for i := range 5 {
		if i > 0 {
			<-time.After(time.Duration(i) * step) // want `growing waits and no jitter`
		}
		if op() == nil {
			return
		}
	}
}

func FromATable(op Op) {
	for _, d := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
		if op() == nil {
			return
		}
		time.Sleep(d) // want `no jitter`
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func InAHelper(ctx context.Context, op Op) {
	for i := 0; i < 5 && op() != nil; i++ {
		if !pause(ctx, time.Duration(math.Pow(2, float64(i)))*time.Second) { // want `no jitter`
			return
		}
	}
}

type Clock interface{ Sleep(time.Duration) }

func OnAnInjectedClock(op Op, clock Clock) {
	for i := 0; i < 3 && op() != nil; i++ {
		clock.Sleep(time.Second) // want `no jitter`
	}
}

func JitterIsThrownAway(op Op) {
	for i := 0; i < 3 && op() != nil; i++ {
		log.Print(rand.N(time.Second))
		time.Sleep(time.Second) // want `no jitter`
	}
}

func Jitters(op Op) {
	for i := 0; i < 3 && op() != nil; i++ {
		time.Sleep(time.Duration(float64(time.Second) * (0.5 + rand.Float64())))
	}
	for i := 0; i < 3 && op() != nil; i++ {
		n, _ := crand.Int(crand.Reader, big.NewInt(1000))
		time.Sleep(time.Duration(n.Int64()) * time.Millisecond)
	}
	for i := 0; i < 3 && op() != nil; i++ {
		time.Sleep(time.Second + time.Duration(time.Now().UnixNano()%1e9))
	}
	tick := time.NewTicker(time.Second)
	for range tick.C {
		if op() == nil {
			return
		}
		tick.Reset(time.Second + rand.N(time.Second))
	}
}

type Limiter interface{ Wait(context.Context) error }

func Unseen(ctx context.Context, op Op, delay func(int) time.Duration, wait func(int), l Limiter) {
	for i := 0; i < 3 && op() != nil; i++ {
		time.Sleep(delay(i))
	}
	for i := 0; i < 3 && op() != nil; i++ {
		wait(i)
	}
	for i := 0; i < 3 && l.Wait(ctx) == nil && op() != nil; i++ {
	}
}

func FromTheServer(c *http.Client, url string) {
	for range 5 {
		resp, err := c.Get(url)
		if err != nil || resp.StatusCode != http.StatusTooManyRequests {
			return
		}
		seconds, err := strconv.Atoi(resp.Header.Get("Retry-After"))
		if err != nil {
			seconds = 1
		}
		time.Sleep(time.Duration(seconds) * time.Second)
	}
}

func Loopback() {
	for range 50 {
		if _, err := net.Dial("tcp", "localhost:5432"); err == nil {
			return
		}
		time.Sleep(time.Second)
	}
}

func Doubles(op Op) {
	for d := time.Second; op() != nil; d *= 2 {
		time.Sleep(rand.N(d)) // want `grows without a ceiling`
	}
}

func Climbs(op Op, step time.Duration) {
	for i := 1; i <= 30 && op() != nil; i++ {
		time.Sleep(time.Duration(i)*step + rand.N(step)) // want `grows without a ceiling`
	}
}

func Overflows(op Op) {
	for i := 0; op() != nil; i++ {
		d := time.Second << i
		if d > time.Minute {
			d = time.Minute
		}
		time.Sleep(d + rand.N(time.Second)) // want `overflows before its ceiling applies`
	}
}

func Ceilings(op Op, longest time.Duration, attempts int) {
	for i := 0; op() != nil; i++ {
		d := time.Second << i
		if d <= 0 || d > time.Minute {
			d = time.Minute
		}
		time.Sleep(rand.N(d))
	}
	for i := 0; op() != nil; i++ {
		time.Sleep(rand.N(time.Second << min(i, 6)))
	}
	for i := 0; op() != nil; i++ {
		time.Sleep(time.Duration(min(i, 600))*time.Second + rand.N(time.Second))
	}
	for d := time.Second; op() != nil; {
		time.Sleep(rand.N(d))
		if d < longest {
			d *= 2
		}
	}
	for i := 0; op() != nil; i++ {
		time.Sleep(rand.N(time.Duration(math.Min(math.Pow(2, float64(i)), 60)) * time.Second))
	}
	for i := 0; i < 20 && op() != nil; i++ {
		time.Sleep(rand.N(min(time.Second<<i, time.Minute)))
	}
	for i := 0; i < 10 && op() != nil; i++ {
		time.Sleep(rand.N(time.Second << i))
	}
	for i := 0; i < attempts && op() != nil; i++ {
		time.Sleep(rand.N(time.Second << i))
	}
}

func Supervises(op Op) {
	for {
		if op() != nil {
			time.Sleep(time.Second) // want `without end, with a fixed 1s`
		}
	}
}

func SpinsOnlyWhenItFails(op Op) {
	for { // want `at once .* without end`
		if op() != nil {
			continue
		}
		time.Sleep(time.Minute)
	}
}

func Reconnects(addr string, serve func(net.Conn)) {
	for {
		if conn, err := net.Dial("tcp", addr); err == nil {
			serve(conn)
		}
		time.Sleep(5 * time.Second) // want `net.Dial without end, with a fixed 5s`
	}
}
