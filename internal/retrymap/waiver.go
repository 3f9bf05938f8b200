package retrymap

import (
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/directive"
)

// A team that has accepted one of these reports has accepted what it leads to on the map.
var (
	endlessChecks = []string{"unboundedretry/endless", "unboundedretry/cancel-only", "layeredretry/redelivery"}
	nestedChecks  = []string{"layeredretry/nested", "layeredretry/redelivery"}
	singleChecks  = []string{"missingbudget/attempts"}
)

// A waiver is a directive or a line of the baseline that lies on a path.
type waiver struct{ check, by string }

// silencedAt returns the checks that bear on the map, and the map's own name, that directives cover at pos.
func silencedAt(pos token.Pos, directives []*directive.Directive) (checks []string) {
	for _, d := range directives {
		for _, check := range slices.Concat([]string{Name}, endlessChecks, nestedChecks, singleChecks) {
			// A //nolint answers a linter's report, not this gate.
			meant := check != Name || slices.Contains(d.Names, Name)
			if meant && d.Silences(check, pos, pos) && !slices.Contains(checks, check) {
				checks = append(checks, check)
			}
		}
	}
	return checks
}

func (j *joiner) waivers(s segment) (found []waiver) {
	places := append([]place{s.Entry}, s.Calls...)
	for _, stage := range s.Stages {
		places = append(places, stage.At)
	}
	for _, at := range places {
		for _, check := range j.silenced[at.Key] {
			found = append(found, waiver{check, "//retryvet:ignore " + check})
		}
	}
	for _, e := range j.Baseline {
		fn := e.Package + "." + e.Function
		// One function may wire many paths, so there the operation must agree too.
		wired := fn == s.Root && e.Operation == s.Callee
		if wired || slices.ContainsFunc(places, func(at place) bool { return at.function() == fn }) {
			found = append(found, waiver{e.Check, "the baseline"})
		}
	}
	return found
}

func (p *Path) waivedBy(checks ...string) string {
	if i := slices.IndexFunc(p.waivers, func(w waiver) bool { return slices.Contains(checks, w.check) }); i >= 0 {
		return p.waivers[i].by
	}
	return ""
}

// ignored reports whether a directive takes the path out of both gates.
func (p *Path) ignored() bool { return p.waivedBy(Name) != "" }

// acceptedBy says what takes the path out of the limit on requests, if anything does.
func (p *Path) acceptedBy() string {
	switch {
	case p.ignored():
		return p.waivedBy(Name)
	case p.Requests.State == Unbounded:
		return p.waivedBy(endlessChecks...)
	case p.uncounted() != "": // no report says that, so none accepts it
		return ""
	case p.Nested():
		return p.waivedBy(nestedChecks...)
	}
	return p.waivedBy(singleChecks...)
}
