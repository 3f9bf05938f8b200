package retrymap

import (
	"cmp"
	"encoding/json"
	"strconv"
	"time"
)

// A Figure is the most that a count or a time can be.
type Figure struct {
	State State
	// N is the figure, or the part of it that the code shows if it is not Known. A time is in seconds.
	N float64
}

// A State says whether a figure is a number.
type State uint8

// The states, from best to worst.
const (
	Known State = iota
	Unknown
	Unbounded
)

func (s State) String() string { return [...]string{"known", "unknown", "unbounded"}[s] }

func known(n float64) Figure { return Figure{Known, n} }

// length returns a duration in which zero means that it is not a constant.
func length(d time.Duration) Figure {
	if d == 0 {
		return Figure{State: Unknown}
	}
	return known(d.Seconds())
}

func (f Figure) plus(g Figure) Figure  { return Figure{max(f.State, g.State), f.N + g.N} }
func (f Figure) times(g Figure) Figure { return Figure{max(f.State, g.State), f.N * g.N} }

// atMost returns the tighter of two limits on one thing.
func (f Figure) atMost(g Figure) Figure {
	if cmp.Or(cmp.Compare(f.State, g.State), cmp.Compare(f.N, g.N)) > 0 {
		return g
	}
	return f
}

// compare ranks what is unbounded above all else, and what is unknown by its known part.
func (f Figure) compare(g Figure) int {
	return cmp.Or(cmp.Compare(f.State/Unbounded, g.State/Unbounded), cmp.Compare(f.N, g.N), cmp.Compare(f.State, g.State))
}

// MarshalJSON writes a number, "unknown" or "unbounded".
func (f Figure) MarshalJSON() ([]byte, error) {
	if f.State != Known {
		return json.Marshal(f.State.String())
	}
	return json.Marshal(f.N)
}

// Count spells a figure that is a count.
func (f Figure) Count() string {
	if f.State != Known {
		return f.State.String()
	}
	return strconv.FormatFloat(f.N, 'f', -1, 64)
}

// Time spells a figure that is a time.
func (f Figure) Time() string {
	const year = 365 * 24 * 3600
	switch {
	case f.State != Known:
		return f.State.String()
	case f.N > 100*year: // more than a Duration holds
		return "over a century"
	}
	return time.Duration(f.N * float64(time.Second)).Round(time.Millisecond).String()
}
