package faults

import (
	"bytes"
	"cmp"
	"encoding/json"
	"log"
	"log/slog"
	"slices"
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

// KeepsBudget checks that no attempt begins after 30 seconds of slow failures.
func (s Subject) KeepsBudget(t *testing.T) {
	s.eachFailure(t, "keeps its budget", func(t *testing.T, fail Step) {
		fail.Delay = 20 * time.Second
		attempts, _, err := s.play(t.Context(), t, fail)
		if len(attempts) != 2 || err == nil {
			t.Errorf("%d attempts and the error %v, want 2 and an error", len(attempts), err)
		}
	})
}

// A Record holds the fields of one line of the log.
type Record map[string]any

// Logged returns what goes to the default logger of slog during a call.
func Logged(call func()) (records []Record) {
	var text bytes.Buffer
	defer log.SetFlags(log.Flags())
	defer log.SetOutput(log.Writer())
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewJSONHandler(&text, nil)))
	call()
	for line := range bytes.Lines(text.Bytes()) {
		var r Record
		if json.Unmarshal(line, &r) == nil && r["decision"] != nil {
			records = append(records, r)
		}
	}
	return records
}

// Logs checks that each failed attempt is logged once, with its number, its
// cause and what follows, and that a success is not.
func (s Subject) Logs(t *testing.T) { s.logs(t, true) }

// LogsNoDelay is Logs for a library that does not tell its delays, which must not be made up.
func (s Subject) LogsNoDelay(t *testing.T) { s.logs(t, false) }

func (s Subject) logs(t *testing.T, delays bool) {
	s.eachFailure(t, "logs", func(t *testing.T, fail Step) {
		if records := Logged(func() { s.succeed(t, fail, s.OK) }); len(records) != 1 || records[0]["decision"] != "retry" {
			t.Errorf("one failure is logged as %v", records)
		}
		var attempts []Attempt
		records := Logged(func() { attempts, _, _ = s.play(t.Context(), t, fail) })
		if len(records) != len(attempts) {
			t.Errorf("%d attempts are logged as %v", len(attempts), records)
			return
		}
		for i, r := range records {
			want := Record{"attempt": float64(i + 1), "decision": "escalate", "delayMs": 0.0}
			if i+1 < len(attempts) {
				want["decision"], want["delayMs"] = "retry", float64(gaps(attempts)[i].Milliseconds())
			}
			if !delays {
				want["delayMs"] = nil
			}
			if attempts[i].Err == nil {
				want["status"] = float64(fail.Status)
			}
			for name, value := range want {
				if r[name] != value {
					t.Errorf("%s is not %v in %v", name, value, r)
				}
			}
			absent := func(name string) bool { return cmp.Or(r[name], "") == "" }
			if slices.ContainsFunc([]string{"dependency", "timeoutMs", "totalBudgetMs", "reason"}, absent) {
				t.Errorf("a field is missing in %v", r)
			}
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
