package retrymap

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/save"
)

const (
	storedHeader  = "# retryvet map, version "
	storedVersion = "1"
	storedLegend  = "# package | entry point | dependency | requests | seconds"
)

// A Stored map holds the worst figures from each entry point to each dependency.
// It has no positions, and its file has a line for each, so that git merges it well.
type Stored map[Link]Cost

// A Link is an entry point and a dependency.
type Link struct{ Package, Entry, Dependency string }

// A Cost is what a link takes while its dependency fails.
type Cost struct{ Requests, Seconds Figure }

func (l Link) compare(k Link) int {
	return cmp.Or(cmp.Compare(l.Package, k.Package), cmp.Compare(l.Entry, k.Entry), cmp.Compare(l.Dependency, k.Dependency))
}

func newLink(e Entry, dependency string) Link {
	field := func(text string) string { return strings.Join(strings.Fields(strings.ReplaceAll(text, "|", " ")), " ") }
	name := e.Name
	if strings.HasPrefix(name, literalPrefix) { // one function may hold many handlers
		name += " " + e.Route
	}
	return Link{e.Package, field(name), field(dependency)}
}

func (s Stored) add(l Link, c Cost) {
	if c.Seconds.N = math.Round(c.Seconds.N*1000) / 1000; c.Seconds.State != Known {
		c.Seconds.N = 0
	}
	if old, ok := s[l]; ok {
		c = old.worst(c)
	}
	s[l] = c
}

func (c Cost) worst(d Cost) Cost {
	most := func(f, g Figure) Figure { return Figure{max(f.State, g.State), max(f.N, g.N)} }
	return Cost{most(c.Requests, d.Requests), most(c.Seconds, d.Seconds)}
}

// Stored returns the map as the gate sees it.
func (m *Map) Stored() Stored {
	s := make(Stored)
	for _, p := range m.Paths {
		if !p.ignored() {
			s.add(newLink(p.Entry, cmp.Or(p.Target, p.Dependency.Name+" in "+p.Via[len(p.Via)-1])), Cost{p.Requests, p.Seconds})
		}
	}
	for _, fn := range m.Skipped {
		if !fn.ignored {
			s.add(newLink(fn.Entry, "(too large to follow)"), Cost{Figure{Unknown, 1}, Figure{State: Unknown}})
		}
	}
	return s
}

// Split returns the links of the packages that are covered, and the rest.
func (s Stored) Split(covers func(pkg string) bool) (covered, rest Stored) {
	covered, rest = maps.Clone(s), maps.Clone(s)
	maps.DeleteFunc(covered, func(l Link, _ Cost) bool { return !covers(l.Package) })
	maps.DeleteFunc(rest, func(l Link, _ Cost) bool { return covers(l.Package) })
	return covered, rest
}

func (s Stored) links() []Link { return slices.SortedFunc(maps.Keys(s), Link.compare) }

// Write saves the stored map in one step.
func (s Stored) Write(file string) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s%s\n%s\n", storedHeader, storedVersion, storedLegend)
	for _, l := range s.links() {
		fmt.Fprintln(&out, strings.Join([]string{l.Package, l.Entry, l.Dependency, s[l].Requests.stored(), s[l].Seconds.stored()}, " | "))
	}
	return save.File(file, out.Bytes())
}

// ErrEmpty is the error for a stored map's file with nothing in it.
var ErrEmpty = errors.New("the file is empty, so it is no stored map")

// ReadStored reads what [Stored.Write] wrote.
func ReadStored(file string) (Stored, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	s, versioned := make(Stored), false
	for i, line := range strings.Split(strings.TrimPrefix(string(content), "\uFEFF"), "\n") {
		line = strings.TrimSpace(line)
		version, isHeader := strings.CutPrefix(line, storedHeader)
		switch {
		case isHeader && version != storedVersion:
			err = fmt.Errorf("this retryvet reads stored maps of version %s, not %q", storedVersion, version)
		case isHeader:
			versioned = true
		case line == "" || line[0] == '#':
		case strings.HasPrefix(line, "<<<<<<<"):
			err = errors.New("the stored map has a merge conflict; keep the lines of either side, and write it again")
		case !versioned:
			err = errors.New("this is no stored map; -write-map writes one")
		default:
			err = s.parse(line)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
		}
	}
	if !versioned {
		return nil, fmt.Errorf("%s: %w", file, ErrEmpty)
	}
	return s, nil
}

func (s Stored) parse(line string) error {
	fields := strings.Split(line, "|")
	if len(fields) != 5 {
		return errors.New("want" + strings.TrimPrefix(storedLegend, "#"))
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	requests, err := parseFigure(fields[3])
	seconds, err2 := parseFigure(fields[4])
	s.add(Link{fields[0], fields[1], fields[2]}, Cost{requests, seconds})
	return cmp.Or(err, err2)
}

// stored spells a figure as "45", "unknown" or, with the part that is known, "3 x unbounded".
func (f Figure) stored() string {
	if f.State != Known && f.N > 1 {
		return known(f.N).Count() + " x " + f.Count()
	}
	return f.Count()
}

func parseFigure(text string) (Figure, error) {
	f, number := Figure{N: 1}, text
	for _, state := range []State{Unknown, Unbounded} {
		if text == state.String() {
			return Figure{state, 1}, nil
		}
		if part, ok := strings.CutSuffix(text, " x "+state.String()); ok {
			f.State, number = state, part
		}
	}
	var err error
	if f.N, err = strconv.ParseFloat(number, 64); err != nil || !(f.N >= 0) || math.IsInf(f.N, 0) {
		return f, fmt.Errorf("%q is not a number, unknown or unbounded", text)
	}
	return f, nil
}
