package faults

import (
	"log"
	"strings"
	"testing"
	"time"
)

// TriesFourTimes checks that lasting failure gets the attempts of the default policy.
func (s Subject) TriesFourTimes(t *testing.T) {
	s.eachFailure(t, "tries four times", func(t *testing.T, fail Step) {
		if attempts, _, err := s.play(t.Context(), t, fail); len(attempts) != 4 || err == nil {
			t.Errorf("%d attempts and the error %v, want 4 and an error", len(attempts), err)
		}
	})
}

// KeepsBudget checks that slow failures end within 30 seconds of the first.
func (s Subject) KeepsBudget(t *testing.T) {
	s.eachFailure(t, "keeps its budget", func(t *testing.T, fail Step) {
		fail.Delay = 20 * time.Second
		attempts, _, err := s.play(t.Context(), t, fail)
		if len(attempts) < 2 || len(attempts) > 3 || err == nil {
			t.Errorf("%d attempts and the error %v, want 2 or 3 and an error", len(attempts), err)
		}
	})
}

// Logs checks that a failure which is repeated is logged once, with its cause, and that a success is not.
func (s Subject) Logs(t *testing.T) {
	s.eachFailure(t, "logs", func(t *testing.T, fail Step) {
		var text strings.Builder
		log.SetOutput(&text) // which also receives the default logger of slog
		s.succeed(t, fail, s.OK)
		if strings.Count(text.String(), "\n") != 1 || !strings.Contains(text.String(), fail.String()) {
			t.Errorf("one failure is logged as %q", text.String())
		}
	})
}

// Breaks checks that a breaker opens on the sixth failed call, then fails at
// once without an attempt, and closes when the dependency has recovered.
func (s Subject) Breaks(t *testing.T) {
	Run(t, "breaks", func(t *testing.T) {
		for call := 1; call <= 8; call++ {
			start := time.Now()
			attempts, _, err := s.play(t.Context(), t, Down)
			if open := call > 6; err == nil || open != (len(attempts) == 0) || open && time.Since(start) > 0 {
				t.Errorf("call %d: %v after %d attempts and %v", call, err, len(attempts), time.Since(start))
			}
		}
		time.Sleep(time.Minute + time.Second)
		for range 10 {
			s.succeed(t, s.OK)
		}
		if attempts, _, _ := s.play(t.Context(), t, Down); len(attempts) == 0 {
			t.Error("the breaker has not closed")
		}
	})
}
