package retrymap

import (
	"fmt"
	"slices"

	"github.com/retryvet/retryvet/internal/model"
)

// Unknowns says what would settle each figure of the path that is unknown.
func (p *Path) Unknowns() []string {
	all := p.unknownCounts()
	if p.Seconds.State == Unknown && all == nil {
		all = p.unknownTimes()
	}
	return slices.Compact(all)
}

func (p *Path) unknownCounts() (all []string) {
	for _, l := range p.factors() {
		if l.Times.State == Unknown {
			all = append(all, l.unknownCount())
		}
	}
	return all
}

func (l Layer) unknownCount() string {
	subject := l.phrase()
	switch {
	case l.Source.Setting != "":
		return fmt.Sprintf("%s is capped by %s; give it with -set %s=N", subject, l.Source.Text, l.Source.Setting)
	case l.Source == model.DependencySource:
		return fmt.Sprintf("%s retries by itself; say how often with //retryvet:retries N on a function around it", l.Library)
	case l.Kind == Mesh:
		return l.Name + " leaves the count to the proxy; write its attempts"
	case l.FansOut():
		return subject + " has as many items as the data; only a constant limit would settle it"
	case l.limit == model.Budgeted:
		return subject + " ends by time, not by count; cap its attempts"
	case l.limit == model.Capped:
		return subject + " has a cap that is passed in or computed; make it a constant or a flag, or map the package that passes it"
	}
	return subject + " has an exit that could not be understood; a plain cap on its attempts would settle it"
}

func (p *Path) unknownTimes() (all []string) {
	limit := func(subject string, source model.Source) string {
		if source.Setting != "" {
			return fmt.Sprintf("%s comes from %s; give it with -set %s=DURATION", subject, source.Text, source.Setting)
		}
		return subject + " cannot be seen; map the package that sets it too, or add a deadline"
	}
	if p.Timeout.State == Unknown {
		all = append(all, limit("the timeout of "+p.Dependency.Name, p.TimeoutSource))
	}
	for _, l := range p.Layers {
		switch {
		case l.Kind == model.TimeLimit && l.At == p.Dependency.At: // the same timeout
		case l.Kind == model.TimeLimit && l.Budget.State == Unknown:
			all = append(all, limit(l.phrase(), l.Source))
		case l.Waits.State == Unknown, l.Budget.State == Unknown:
			all = append(all, "the waits of "+l.phrase()+" are not constants, or come from the server; a deadline around it would bound them")
		}
	}
	return all
}
