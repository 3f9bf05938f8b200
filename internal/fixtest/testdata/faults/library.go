package faults

import (
	"strings"
	"testing"
	"time"
)

// OnlyAdds checks that the first waits vary, and lie between the author's, given as "1s,2s", and twice those.
func (s Subject) OnlyAdds(t *testing.T, waits string) {
	s.eachFailure(t, "only adds", func(t *testing.T, fail Step) {
		seen := map[time.Duration]bool{}
		for range 50 {
			attempts, _, _ := s.play(t.Context(), t, fail)
			for i, text := range strings.Split(waits, ",") {
				least, _ := time.ParseDuration(text)
				if wait := gaps(attempts)[i]; wait < least || wait > 2*least {
					t.Errorf("wait %d is %v, want %v to %v", i+1, wait, least, 2*least)
					return
				}
			}
			seen[attempts[1].At] = true
		}
		if len(seen) < 10 {
			t.Errorf("no jitter: the first wait had %d lengths", len(seen))
		}
	})
}

// Ends checks that lasting failure ends in an error, where a library does not keep the cause.
func (s Subject) Ends(t *testing.T) {
	s.eachFailure(t, "ends", func(t *testing.T, fail Step) {
		if attempts, _, err := s.play(t.Context(), t, fail); len(attempts) < minAttempts || err == nil {
			t.Errorf("%d attempts and the error %v, want several and an error", len(attempts), err)
		}
	})
}
