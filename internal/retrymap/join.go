package retrymap

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
)

// An Atlas joins the sheets of several packages.
type Atlas struct {
	packages map[string]bool
	routes   map[string][]route // by their entry
	spans    map[string]Span
	quiet    map[string][]string
	joined   map[string][]route

	// These are only of the packages that were asked for.
	entered map[string][]string
	skipped []Span
}

// NewAtlas returns an empty atlas.
func NewAtlas() *Atlas {
	return &Atlas{
		packages: make(map[string]bool), routes: make(map[string][]route), spans: make(map[string]Span),
		quiet: make(map[string][]string), entered: make(map[string][]string),
	}
}

// Add adds a sheet, as the analyzer reported it. Unless its package was asked for, it gives no entry points.
func (a *Atlas) Add(report string, asked bool) error {
	var s Sheet
	if err := json.Unmarshal([]byte(report), &s); err != nil {
		return fmt.Errorf("reading a package's part of the map: %w", err)
	}
	a.packages[s.Package], a.joined = true, make(map[string][]route)
	maps.Copy(a.spans, s.Spans)
	maps.Copy(a.quiet, s.Quiet)
	for _, r := range s.Routes {
		if a.routes[r.Func] = append(a.routes[r.Func], r); s.Entered[r.Func] == nil {
			s.Entered[r.Func] = []string{}
		}
	}
	if asked && !s.ForTests {
		maps.Copy(a.entered, s.Entered)
		a.skipped = append(a.skipped, s.Skipped...)
	}
	return nil
}

// Missing returns the packages that the paths run through within their own modules,
// and that have no sheet yet. It names each only once.
func (a *Atlas) Missing() []string {
	var missing []string
	for _, routes := range a.routes {
		for _, r := range routes {
			for _, pkg := range r.Packages {
				if pkg != "" && !a.packages[pkg] {
					a.packages[pkg], missing = true, append(missing, pkg)
				}
			}
		}
	}
	slices.Sort(missing)
	return missing
}

// entries returns the handlers, consumers and mains, and then, from the top down, the functions that none of those run.
func (a *Atlas) entries() []string {
	var entries []string
	covered, walked := make(map[string]bool), make(map[string]bool)
	var walk func(fn string)
	walk = func(fn string) {
		if walked[fn] {
			return
		}
		walked[fn], covered[fn] = true, true
		for _, callee := range a.entered[fn] {
			covered[callee] = true
		}
		for _, r := range a.routes[fn] {
			if r.Beyond != "" {
				walk(r.Beyond)
			}
		}
	}
	pending := slices.Sorted(maps.Keys(a.entered))
	next := slices.DeleteFunc(slices.Clone(pending), func(fn string) bool {
		return len(a.routes[fn]) == 0 || a.routes[fn][0].Kind == model.Exported || a.routes[fn][0].Kind == model.Function
	})
	for {
		for _, fn := range next {
			entries = append(entries, fn)
			walk(fn)
		}
		if pending = slices.DeleteFunc(pending, func(fn string) bool { return covered[fn] }); len(pending) == 0 {
			return entries
		}
		called := make(map[string]bool)
		for _, fn := range pending {
			for _, callee := range a.entered[fn] {
				called[callee] = called[callee] || callee != fn
			}
			for _, r := range a.routes[fn] {
				called[r.Beyond] = called[r.Beyond] || r.Beyond != fn
			}
		}
		if next = slices.DeleteFunc(slices.Clone(pending), func(fn string) bool { return called[fn] }); len(next) == 0 {
			next = []string{pending[0]} // they call each other
		}
	}
}

// from returns the routes of a function through a retry, each carried on through the function that it stopped at.
func (a *Atlas) from(fn string) []route {
	if routes, ok := a.joined[fn]; ok {
		return routes
	}
	a.joined[fn] = nil // ends a recursion
	var routes []route
	seen := make(map[string]bool)
	for _, r := range a.routes[fn] {
		whole := []route{r}
		if rest := a.from(r.Beyond); len(rest) > 0 {
			whole = make([]route, len(rest))
			for i, inner := range rest {
				whole[i] = r.then(inner)
			}
		}
		for _, r := range whole {
			if shape := r.shape(); r.retried() && !seen[shape] && !a.silent(r.Beyond, make(map[string]bool)) {
				seen[shape], routes = true, append(routes, r)
			}
		}
	}
	a.joined[fn] = routes
	return routes
}

// silent reports whether a function only seemed to send, as do all that it calls.
func (a *Atlas) silent(fn string, asked map[string]bool) bool {
	if asked[fn] {
		return true
	}
	asked[fn] = true
	callees, quiet := a.quiet[fn]
	return quiet && !slices.ContainsFunc(callees, func(callee string) bool { return !a.silent(callee, asked) })
}

// then returns the route that goes on from the end of r.
func (r route) then(inner route) route {
	outer := slices.Clone(r.Stages)
	if inner.Context != model.Inherited {
		outer = slices.DeleteFunc(outer, func(s stage) bool { return s.Kind == model.TimeLimit })
	} else if r.Context != model.Deadline {
		inner.Context = r.Context
	}
	inner.Func, inner.Entry, inner.Name, inner.Kind = r.Func, r.Entry, r.Name, r.Kind
	inner.Stages, inner.Guards, inner.Via = append(outer, inner.Stages...), slices.Concat(r.Guards, inner.Guards), slices.Concat(r.Via, inner.Via)
	return inner
}

// shape is the same for routes of one entry that differ only in the plain calls on the way.
func (r route) shape() string {
	var b strings.Builder
	fmt.Fprint(&b, r.Call, r.Method, r.Timeout, r.Stages, r.Guards)
	return b.String()
}

func (a *Atlas) locate(p place) Span {
	if span, ok := a.spans[p.Key]; ok {
		return span
	}
	return a.spans[p.Departure]
}
