package retry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestJitterOnlyAdds(t *testing.T) {
	seen := make(map[time.Duration]bool)
	for range 100 {
		d := Jitter(time.Second)
		if seen[d] = true; d < time.Second || d > 1500*time.Millisecond {
			t.Fatalf("Jitter(1s) = %v", d)
		}
	}
	if len(seen) < 50 {
		t.Errorf("only %d different delays", len(seen))
	}
	for _, d := range []time.Duration{-1, 0, 1} {
		if got := Jitter(d); got != d {
			t.Errorf("Jitter(%d) = %d", d, got)
		}
	}
}

func TestCapDelaySurvivesOverflow(t *testing.T) {
	for n := range 100 {
		if got, want := CapDelay(time.Second<<n, time.Minute), min(time.Second<<min(n, 6), time.Minute); got != want {
			t.Errorf("after %d failures: %v, want %v", n, got, want)
		}
	}
}

func TestSleepContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		start := time.Now()
		for _, want := range []time.Duration{2 * time.Second, 3 * time.Second} {
			if SleepContext(ctx, 2*time.Second); time.Since(start) != want {
				t.Errorf("woke after %v, want %v", time.Since(start), want)
			}
		}
	})
}

func TestRetrierGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, test := range []struct {
			r    *Retrier
			want int
		}{{&Retrier{Attempts: 4, Budget: time.Hour}, 4}, {&Retrier{Budget: time.Minute}, 7}, {&Retrier{}, 100}} {
			for range 2 {
				time.Sleep(time.Hour) // a slow first attempt costs no budget
				attempts := 1
				for ; attempts < 100 && !test.r.Exhausted(); attempts++ {
					time.Sleep(10 * time.Second)
				}
				if test.r.Reset(); attempts != test.want {
					t.Errorf("%d attempts, want %d", attempts, test.want)
				}
			}
		}
	})
}

func TestRetrierDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := Retrier{MaxDelay: 4 * time.Second}
		expect := func(least time.Duration, seconds ...time.Duration) {
			t.Helper()
			for _, want := range seconds {
				d := r.Delay(least)
				if want *= time.Second; d < want || d > want*3/2 {
					t.Errorf("waits %v, want %v with jitter", d, want)
				}
				time.Sleep(d)
			}
		}
		expect(time.Second, 1, 2, 4, 4)
		r.Reset()
		expect(time.Second, 1, 2)
		time.Sleep(time.Minute)
		expect(time.Second, 1)
		expect(time.Minute, 60, 60)
	})
}

func answer(status int, retryAfter string) *http.Response {
	return &http.Response{StatusCode: status, Status: fmt.Sprint(status), Header: http.Header{"Retry-After": {retryAfter}}}
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		date := time.Now().Add(7 * time.Second).UTC().Format(http.TimeFormat)
		for value, want := range map[string]time.Duration{"5": 5, date: 7, "86400": 30, "1": 2, "": 2, "-3": 2, "soon": 2} {
			if got := RetryAfter(answer(429, value), 2*time.Second); got != want*time.Second {
				t.Errorf("%q: %v, want %d s", value, got, want)
			}
		}
		if got := RetryAfter(nil, time.Hour); got != time.Hour {
			t.Errorf("no response: %v", got)
		}
	})
}

func TestIsPermanent(t *testing.T) {
	for resp, want := range map[*http.Response]bool{
		nil: false, answer(200, ""): false, answer(404, ""): true, answer(403, "60"): false, answer(429, ""): false, answer(503, ""): false,
	} {
		if IsPermanent(resp) != want {
			t.Errorf("%+v: want %v", resp, want)
		}
	}
}

func TestErrorsKeepTheirCause(t *testing.T) {
	resp := answer(404, "")
	err := fmt.Errorf("get: %w", WithResponse(io.EOF, resp))
	if ResponseOf(err) != resp || !errors.Is(err, io.EOF) || err.Error() != "get: EOF" {
		t.Errorf("%v has lost something", err)
	}
	if WithResponse(nil, resp) != nil || ResponseOf(io.EOF) != nil {
		t.Error("something came of nothing")
	}
	if AttemptError(nil, io.EOF) != io.EOF || AttemptError(resp, nil).Error() != "404" {
		t.Error("AttemptError hides the failure")
	}
}

func TestBackoff(t *testing.T) {
	for failures, least := range map[int]time.Duration{0: 0, 1: time.Second, 3: 4 * time.Second, 5: 8 * time.Second, 64: 8 * time.Second} {
		if got := Backoff(failures, time.Second, 8*time.Second); got < least || got > least*3/2 {
			t.Errorf("after %d failures the wait is %v, want %v and at most half more", failures, got, least)
		}
	}
}

func TestFinal(t *testing.T) {
	var final Final
	last, kept := errors.New("last"), errors.New("kept")
	if got := final.Or(last); got != last {
		t.Errorf("got %v, want the retry's own error", got)
	}
	if got := final.Or(final.Stop(kept)); got != kept {
		t.Errorf("got %v, want the error that stopped the retry", got)
	}
}

func TestCountAttempt(t *testing.T) {
	ctx, first := CountAttempt(t.Context())
	if _, second := CountAttempt(ctx); first != 1 || second != 2 {
		t.Errorf("counted %d and %d", first, second)
	}
}
