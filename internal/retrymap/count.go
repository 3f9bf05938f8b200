package retrymap

import (
	"slices"

	"github.com/retryvet/retryvet/internal/model"
)

// An Overrun is a retry that needs more time than a limit around it allows.
type Overrun struct {
	Retry, Limit   Layer
	Needs, Allowed Figure
}

// count works out the figures of a path from its layers.
func (p *Path) count() *Path {
	// The figures are those of one round of a loop that serves for good, and a producer's retries end with the message sent.
	for i, l := range p.Layers {
		for outer := range p.Layers[:i] {
			if l.Kind == model.Service || l.Kind == Queue && p.Layers[outer].Retries() {
				p.Layers[outer].Idle = true
			}
		}
	}
	p.Requests = known(1)
	for _, l := range p.factors() {
		p.Requests = p.Requests.times(l.Times)
	}
	p.Seconds, p.Overruns = seconds(p.Layers, p.Timeout)
	return p
}

// seconds works outwards from one request. Time in requests is kept apart from
// time in waits, because a deadline ends the first but may not end the second.
func seconds(layers []Layer, timeout Figure) (total Figure, overruns []Overrun) {
	total, busy, waiting := timeout, timeout, known(0)
	stops := known(0) // the deadline that all the layers so far are seen to obey
	var retry *Layer  // the outermost so far that has a cap, and that no limit has cut short yet
	check := func(limit Layer, allowed Figure) {
		if retry != nil && allowed.State == Known && total.State != Unknown && total.compare(allowed) > 0 {
			overruns, retry = append(overruns, Overrun{*retry, limit, total, allowed}), nil
		}
	}
	for _, l := range slices.Backward(layers) {
		switch {
		case l.Kind == model.Service, l.Kind == Queue:
			return total, overruns
		case l.hidden, l.unheard && !l.remote:
			continue
		case l.remote:
			check(l, l.PerTry)
			if total = total.atMost(l.PerTry); !l.unheard {
				total = total.times(l.Times).plus(l.Waits)
			}
			if l.Multiplies() {
				retry = &l
			}
			check(l, l.Budget)
			total = total.atMost(l.Budget)
			busy, waiting, stops = total, known(0), known(0)
		case l.Kind == model.TimeLimit:
			check(l, l.Budget)
			busy = busy.atMost(l.Budget)
			if total = total.atMost(busy.plus(waiting)); stops.compare(l.Budget) <= 0 && stops.State <= l.Budget.State {
				total = total.atMost(l.Budget)
			}
		default:
			times := l.Times
			if l.Parallel {
				times = known(1)
			}
			// A budget is looked at between attempts, so one more may begin just before it ends.
			overrun := l.Budget.plus(l.longest)
			total = total.times(times).plus(l.Waits).atMost(overrun.plus(total))
			waiting = waiting.times(times).plus(l.Waits).atMost(overrun.plus(waiting))
			busy = busy.times(times)
			switch {
			case l.uncancellable:
				stops = noLimit
			case l.Library != "" && l.Budget.State == Unbounded: // a client's waits end with its request's context
			case l.Waits != known(0) && l.Budget.compare(stops) > 0:
				stops = l.Budget
			}
			if l.Times.State != Known {
				retry = nil // a deadline is how such a retry is meant to end
			} else if l.Retries() && !l.Idle {
				retry = &l
			}
		}
		busy, waiting = busy.atMost(total), waiting.atMost(total)
	}
	return total, overruns
}
