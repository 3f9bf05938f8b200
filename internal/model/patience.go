package model

import (
	"cmp"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
)

// Patience estimates the outage that the retry's own waits ride out, and the
// longest that the retries beneath it do. A figure that is not a constant counts as a typical one.
func (s *Site) Patience() (own, beneath time.Duration) {
	both := ask(s, "patience", func(runs []*classification) [2]time.Duration {
		for _, c := range runs {
			own = max(own, c.patience())
			for _, cycle := range c.op.Within(c.cycle) {
				if inner := s.model.classify(cycle, c.op); inner.kind == retry {
					beneath = max(beneath, inner.patience())
				}
			}
		}
		return [2]time.Duration{own, beneath}
	})
	return both[0], both[1]
}

// typicalWaits is how many waits count where the code gives no cap.
const typicalWaits = 3

func (s *classification) patience() time.Duration {
	var longest float64
	for _, schedule := range s.followed() {
		waits, total := schedule.Waits, 0.0
		if schedule.Attempts == 0 {
			waits = waits[:min(len(waits), typicalWaits)]
		}
		for _, wait := range waits {
			total += wait.High
		}
		longest = max(longest, total, schedule.Total)
	}
	if use := s.cycle.Use; use != nil && !use.OwnDelay {
		longest += policyPatience(use.Policy)
	}
	return time.Duration(min(longest, float64(24*time.Hour)))
}

func policyPatience(p catalog.Policy) (total float64) {
	if p.Attempts.Off() && p.Budget.On() {
		return p.Budget.Number
	}
	wait, waits := p.Base.Number, typicalWaits
	if p.Stock.On() || p.Base.State == catalog.Variable {
		wait = cmp.Or(wait, float64(time.Second))
	}
	if p.Attempts.State == catalog.Constant && p.Attempts.On() {
		waits = min(int(p.Attempts.Number)-1, 1000)
	}
	for range waits {
		if p.Ceiling.Number > 0 {
			wait = min(wait, p.Ceiling.Number)
		}
		total, wait = total+wait, wait*max(p.Factor.Number, 1)
	}
	return total
}
