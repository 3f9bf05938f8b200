package catalog

import "math"

// LongestWait returns the most that a library waits before retry number n, which
// counts from 0, unless the server asks for more. It reports whether the policy shows that.
func (p Policy) LongestWait(n int) (nanoseconds float64, known bool) {
	known = true
	for _, s := range []Setting{p.Base, p.Factor, p.Ceiling, p.Spread} {
		known = known && s.State <= Constant
	}
	wait := p.Base.Number * math.Pow(max(p.Factor.Number, 1), float64(n))
	if p.Fibonacci {
		wait *= 2 / p.Factor.Number // the second wait, twice the first, is furthest above the curve
	}
	if p.Ceiling.Number > 0 {
		wait = min(wait, p.Ceiling.Number)
	}
	// Libraries give jitter as a flag, a factor, a percentage or a duration.
	switch jitter := max(p.Spread.Number, 0); {
	case jitter == 1 && p.Factor.Is(1) && p.Ceiling.On(): // a multiple of anything up to the ceiling
		return p.Ceiling.Number * float64(n+1), known
	case jitter < 5:
		return wait * (1 + jitter), known
	case jitter <= 100:
		return wait * (1 + jitter/100), known
	default:
		return wait + jitter, known
	}
}

// NeverResets reports whether a library goes on with a policy from where the last retry left it.
func NeverResets(lib *Library) bool { return lib == Sethvargo }
