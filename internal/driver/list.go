package driver

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// An answer is what "go list" says to a query.
type answer struct {
	listings []listing
	// needCgo holds the files that are left out because cgo is off.
	needCgo []string
	stderr  string
	err     error
}

func (r *run) ask(ctx context.Context, q *query) (a answer) {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	a.listings, a.stderr, a.err = goList[listing](ctx, r, q, nil, "-deps", fmt.Sprint("-test=", r.Tests))
	if a.err == nil && r.env.CGO_ENABLED == "0" {
		a.needCgo, a.err = r.needCgo(ctx, q, a.listings)
	}
	return a
}

var noMatch = regexp.MustCompile(`^go: warning: "(.*)" matched no packages`)

// list returns the requested packages and all they import, imports first, and a
// failure for each module that cannot be listed and each pattern that matches nothing.
func (r *run) list(ctx context.Context) (units []*unit, failures []Failure, err error) {
	queries, parts, err := r.queries()
	if err != nil {
		return nil, nil, err
	}
	answers := make([]answer, len(queries))
	var wg sync.WaitGroup
	for i, q := range queries {
		wg.Go(func() { answers[i] = r.ask(ctx, q) })
	}
	wg.Wait()

	var unmatched, needCgo []string
	earlier := make(map[string][]*unit)
	for i, a := range answers {
		if a.err != nil && len(queries) == 1 {
			return nil, nil, a.err
		} else if a.err != nil {
			failures = append(failures, Failure{Package: queries[i].name(), Message: a.err.Error()})
		}
		for line := range strings.Lines(a.stderr) {
			if m := noMatch.FindStringSubmatch(line); m != nil {
				unmatched = append(unmatched, m[1])
			} else {
				fmt.Fprint(r.Log, line)
			}
		}
		units, needCgo = append(units, newUnits(queries[i], a.listings, earlier)...), append(needCgo, a.needCgo...)
	}
	r.warnOfCgo(needCgo)
	for _, pattern := range r.whole(unmatched, parts) {
		failures = append(failures, Failure{Package: pattern, Message: "matches no packages"})
	}
	return units, failures, nil
}

// whole replaces the unmatched parts of each pattern by the pattern if they are all of it, or else by nothing.
func (r *run) whole(unmatched []string, parts map[string][]string) []string {
	patterns := slices.Clone(unmatched)
	for _, pattern := range r.Patterns {
		patterns = slices.DeleteFunc(patterns, func(p string) bool { return slices.Contains(parts[pattern], p) })
		matched := slices.ContainsFunc(parts[pattern], func(part string) bool { return !slices.Contains(unmatched, part) })
		if len(parts[pattern]) > 0 && !matched {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// newUnits returns a unit for each listed package that no earlier query has, and adds it to those.
func newUnits(q *query, listings []listing, earlier map[string][]*unit) (units []*unit) {
	byID := make(map[string]*unit)
	for _, l := range listings {
		if l.Error == nil && !l.hasCode() {
			continue
		}
		if l.Error != nil && l.Error.Pos != "" && q.dir != "" {
			l.Error.Pos = absolute(q.dir, l.Error.Pos)
		}
		u := &unit{listing: l, query: q, done: make(chan struct{})}
		u.err = u.link(byID)
		if i := slices.IndexFunc(earlier[u.ImportPath], u.same); i >= 0 {
			u = earlier[u.ImportPath][i]
		} else {
			units, earlier[u.ImportPath] = append(units, u), append(earlier[u.ImportPath], u)
		}
		byID[u.ImportPath] = u
	}
	return units
}

// same reports whether two modules build a package alike, so that it need be analysed only once.
func (u *unit) same(v *unit) bool {
	return u.err == nil && v.err == nil && u.Dir == v.Dir && u.asked() == v.asked() && u.module() == v.module() && slices.Equal(u.deps, v.deps)
}

// link finds the unit's imports among those listed before it. One that comes
// later is part of a cycle, so no unit ever waits for itself.
func (u *unit) link(earlier map[string]*unit) error {
	if u.Error != nil {
		return u.Error
	}
	for _, id := range u.Imports {
		switch dep := earlier[id]; {
		case dep != nil:
			u.deps = append(u.deps, dep)
		case id == "C":
			// The code that cgo writes has imports of its own.
			for _, id := range []string{"runtime/cgo", "syscall"} {
				if dep := earlier[id]; dep != nil && !slices.Contains(u.Imports, id) {
					u.deps = append(u.deps, dep)
				}
			}
		case id != "unsafe":
			return brokenImport(id)
		}
	}
	return nil
}

// patterns returns the arguments by which the go command knows the unit's package. A
// folder says which module is meant, where an import path may stand for several.
func (u *unit) patterns() []string {
	path := u.path()
	if u.asked() {
		path = cmp.Or(u.ForTest, path)
	}
	switch {
	case path == "command-line-arguments":
		return u.query.patterns // a list of files
	case u.Module != nil && u.Module.Main:
		return []string{filepath.Clean(u.Dir)}
	}
	return []string{path}
}
