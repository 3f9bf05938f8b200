package retrymap

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
)

// A package is analysed without its importers, though they often hold the defaults of its
// fields: a library's builder hands its figure down to the client that retries. So where a cap
// is a field or a variable that no wiring showed, the map looks at all that the packages assign to
// it, in any order and to any object, and has the paths worked out again with the largest.

// findDefaults returns those of the caps that are unknown, and the packages whose paths they settle.
func findDefaults(packages map[string]*PackagePaths) (defaults map[string]estimate, settled []string) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(packages)), func(name string) bool { return packages[name].ForTests })
	all := make(inflows)
	for _, name := range names {
		for key, terms := range packages[name].Inflows {
			all[key] = append(all[key], terms...)
		}
	}
	defaults = make(map[string]estimate)
	for _, name := range names {
		for _, symbol := range packages[name].unknownCaps() {
			// A zero stands for "not set" as often as for "no retries".
			if e := (&estimator{inflows: all, visiting: make(map[string]bool)}).place(symbol, nil); e.most > 0 && !e.varies {
				defaults[symbol], settled = e, append(settled, name)
			}
		}
	}
	return defaults, slices.Compact(settled)
}

func withDefaults(values map[string]string, defaults map[string]estimate) map[string]string {
	all := make(map[string]string)
	for symbol, e := range defaults {
		// The user's value of a flag also holds for the field that it is copied to.
		all[symbol] = cmp.Or(values[e.flag], values[strings.TrimPrefix(e.flag, "-")], strconv.FormatFloat(e.most, 'f', -1, 64))
	}
	maps.Copy(all, values)
	return all
}

func (p *PackagePaths) unknownCaps() (symbols []string) {
	for _, s := range p.Segments {
		for _, stage := range s.Stages {
			if stage.Kind.Retries() && stage.Bound.Attempts == 0 && stage.Source.Symbol != "" {
				symbols = append(symbols, stage.Source.Symbol)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(symbols)))
}

// An estimate is what the constants in the code can make of an integer.
type estimate struct {
	found, several bool
	most           float64
	flag           string // whose default most is
	// varies reports that the constants say nothing: it is counted, computed, or negative for "no limit".
	varies bool
}

func (e estimate) or(f estimate) estimate {
	several := e.several || f.several || e.most > 0 && f.most > 0 && e.most != f.most
	varies := e.varies || f.varies
	if !e.found || f.found && f.most > e.most || f.most == e.most && e.flag == "" && f.found {
		e = f
	}
	e.several, e.varies = several, varies
	return e
}

// An estimator follows inflows backwards.
type estimator struct {
	inflows
	visiting map[string]bool
	steps    int
}

// A binding holds the arguments of the call that is being followed, so
// that a helper such as envInt(name, fallback) does not mix up its callers.
type binding struct {
	args  []term
	outer *binding
}

func (s *estimator) place(name string, call *binding) (e estimate) {
	const mostSteps = 10_000
	if s.visiting[name] {
		return e
	}
	if s.steps++; s.steps > mostSteps {
		return estimate{varies: true}
	}
	s.visiting[name] = true
	defer delete(s.visiting, name)
	for _, t := range s.inflows[name] {
		e = e.or(s.term(t, call))
	}
	if strings.HasPrefix(name, flagKey("")) {
		e.flag = name
	}
	return e
}

func (s *estimator) term(t term, call *binding) (e estimate) {
	switch t.Kind {
	case dataTerm:
		e.varies = true
	case constantTerm:
		e = estimate{found: true, most: t.N, varies: t.N < 0}
	case sharedTerm:
		e = s.place(t.Name, nil)
	case localTerm:
		e = s.place(t.Name, call)
	case paramTerm:
		if call == nil || int(t.N) >= len(call.args) {
			return s.place(t.Name, nil)
		}
		e = s.term(call.args[int(t.N)], call.outer)
	case resultTerm:
		e = s.place(t.Name, &binding{t.Args, call})
	case eitherTerm:
		for _, arg := range t.Args {
			e = e.or(s.term(arg, call))
		}
	case sumTerm, productTerm:
		x, y := s.term(t.Args[0], call), s.term(t.Args[1], call)
		e = estimate{found: true, several: x.several || y.several, most: x.most + y.most}
		e.varies = !x.found || !y.found || x.varies || y.varies && t.Args[1].Kind != constantTerm
		if t.Kind == productTerm {
			e.most = x.most * y.most
		}
	}
	return e
}

// source words that of a figure again if its value came from findDefaults.
func (j *joiner) source(s model.Source) model.Source {
	e, found := j.defaults[s.Symbol]
	name, _ := strings.CutSuffix(s.Text, model.AsSet)
	flag := strings.TrimPrefix(e.flag, "-")
	switch {
	case !found:
	case e.flag != "" && cmp.Or(j.Settings.Values[flag], j.Settings.Values[e.flag]) != "":
		s.Text, s.Setting = "flag "+e.flag+model.AsSet, flag
	case e.several:
		s.Text = "largest default of " + name
	case e.flag != "":
		s.Text, s.Setting = "default of flag "+e.flag, flag
	default:
		s.Text = "default of " + name
	}
	return s
}

func (b *Builder) untaken(values map[string]string) []string {
	taken := make(map[string]bool)
	for _, p := range b.packages {
		for _, name := range p.Taken {
			taken[name] = true
		}
	}
	for _, e := range b.defaults {
		taken[strings.TrimPrefix(e.flag, "-")] = true
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool { return taken[strings.TrimLeft(name, "-")] })
}
