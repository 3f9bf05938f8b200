package retrymap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
)

// A Builder joins the paths of several packages.
type Builder struct {
	packages  map[string]*PackagePaths
	defaults  map[string]estimate  // by symbol
	segments  map[string][]segment // by their entry
	funcs     map[string]function
	consumes  map[string][]catalog.Topic
	spans     map[string]Span
	silenced  map[string][]string
	quiet     map[string][]string
	continued map[string][]segment // what from has worked out

	// These are only of the packages that were asked for.
	entered   map[string][]string
	endpoints map[string][]model.Endpoint // by package
	skipped   map[string]string           // the package of each function that was too large
}

// An Analysis returns the results of the map's analyzer on some packages, under the values of some settings.
type Analysis func(patterns []string, values map[string]string) ([]*PackagePaths, error)

// Survey analyses some packages, and then those of their modules that their paths run through, which give no entry points.
func Survey(analyze Analysis, patterns []string, values map[string]string) (*Builder, error) {
	packages, asked := make(map[string]*PackagePaths), make(map[string]bool)
	read := func(patterns []string, values map[string]string) error {
		found, err := analyze(patterns, values)
		for _, p := range found {
			packages[p.Package] = p
		}
		return err
	}
	if err := read(patterns, values); err != nil {
		return nil, err
	}
	for name := range packages {
		asked[name] = true
	}
	tried := maps.Clone(asked)
	for more := missing(packages, tried); len(more) > 0; more = missing(packages, tried) {
		if err := read(more, values); err != nil {
			return nil, err
		}
	}
	defaults, again := findDefaults(packages)
	if len(again) > 0 {
		if err := read(again, withDefaults(values, defaults)); err != nil {
			return nil, err
		}
	}

	b := &Builder{
		packages: packages, defaults: defaults, segments: make(map[string][]segment), funcs: make(map[string]function),
		consumes: make(map[string][]catalog.Topic), spans: make(map[string]Span), silenced: make(map[string][]string),
		quiet: make(map[string][]string), continued: make(map[string][]segment),
		entered: make(map[string][]string), endpoints: make(map[string][]model.Endpoint), skipped: make(map[string]string),
	}
	for _, p := range packages {
		maps.Copy(b.funcs, p.Funcs)
	}
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		b.add(packages[name], asked[name])
	}
	return b, nil
}

// missing returns the packages that the paths run through and that have not been tried, and marks them as tried.
func missing(packages map[string]*PackagePaths, tried map[string]bool) (names []string) {
	for _, p := range packages {
		for _, s := range p.Segments {
			for _, name := range s.Packages {
				if name != "" && !tried[name] && !p.ForTests {
					tried[name], names = true, append(names, name)
				}
			}
		}
	}
	slices.Sort(names)
	return names
}

func (b *Builder) add(p *PackagePaths, asked bool) {
	maps.Copy(b.spans, p.Spans)
	maps.Copy(b.quiet, p.Quiet)
	maps.Copy(b.silenced, p.Silenced)
	if p.ForTests {
		return
	}
	for fn, topics := range p.Consumes {
		b.consumes[fn] = append(b.consumes[fn], topics...)
	}
	for _, s := range p.Segments {
		s = b.fromConsumer(s)
		b.segments[s.Func] = append(b.segments[s.Func], s)
		if _, listed := b.entered[s.Func]; asked && !listed {
			b.entered[s.Func] = nil
		}
	}
	if asked {
		for fn, callees := range p.Entered {
			b.entered[fn] = append(b.entered[fn], callees...)
		}
		for _, fn := range p.Skipped {
			b.skipped[fn] = p.Package
		}
		b.endpoints[p.Package] = p.Endpoints
	}
}

// fromConsumer starts a segment at the consumer that it runs through, if it does. What starts that only wires it.
func (b *Builder) fromConsumer(s segment) segment {
	for i, stage := range slices.Backward(s.Stages) {
		fn := stage.At.function()
		call := slices.IndexFunc(s.Calls, func(p place) bool { return p.function() == fn })
		if stage.Kind == model.Service && b.funcs[fn].Kind == model.Consumer && call > 0 {
			s.Func, s.Package, s.Name, s.Entry = fn, b.funcs[fn].Package, stage.Name, wholeFunction(fn)
			s.Stages, s.Calls, s.Via = s.Stages[i:], s.Calls[call:], s.Via[max(slices.Index(s.Via, stage.Name), 0):]
			break
		}
	}
	return s
}

func (b *Builder) kind(fn string) model.EntryKind {
	if b.consumes[fn] != nil {
		return model.Consumer
	}
	return cmp.Or(b.funcs[fn].Kind, model.Function)
}

// own returns the segments of an entry as the outermost code that wires it shows them.
func (b *Builder) own(fn string) []segment {
	roots := make(map[string]bool)
	for _, s := range b.segments[fn] {
		roots[s.Root] = true
	}
	runs := func(caller, callee string) bool { return slices.Contains(b.entered[caller], callee) }
	superseded := make(map[string]bool)
	for root := range roots {
		for other := range roots {
			superseded[root] = superseded[root] || other != root && (root == declaration(fn) || runs(other, root) && !runs(root, other))
		}
	}
	return slices.DeleteFunc(slices.Clone(b.segments[fn]), func(s segment) bool { return superseded[s.Root] })
}

// entries returns the handlers, consumers and mains, and then, from the top down, the functions that none of those run.
func (b *Builder) entries() []string {
	var entries []string
	covered, walked := make(map[string]bool), make(map[string]bool)
	var walk func(fn string)
	walk = func(fn string) {
		if walked[fn] {
			return
		}
		walked[fn], covered[fn] = true, true
		for _, callee := range b.entered[fn] {
			covered[callee] = true
		}
		for _, s := range b.segments[fn] {
			if s.Beyond != "" {
				walk(s.Beyond)
			}
		}
	}
	pending := slices.Sorted(maps.Keys(b.entered))
	next := slices.DeleteFunc(slices.Clone(pending), func(fn string) bool {
		return len(b.segments[fn]) == 0 || b.kind(fn) == model.Exported || b.kind(fn) == model.Function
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
			for _, callee := range b.entered[fn] {
				called[callee] = called[callee] || callee != fn
			}
			for _, s := range b.segments[fn] {
				called[s.Beyond] = called[s.Beyond] || s.Beyond != fn
			}
		}
		if next = slices.DeleteFunc(slices.Clone(pending), func(fn string) bool { return called[fn] }); len(next) == 0 {
			next = []string{pending[0]} // they call each other
		}
	}
}

// from returns the segments of a function, each carried on through the function that it stopped at.
func (b *Builder) from(fn string) []segment {
	if segments, ok := b.continued[fn]; ok {
		return segments
	}
	b.continued[fn] = nil // ends a recursion
	var segments []segment
	seen := make(map[string]bool)
	for _, s := range b.own(fn) {
		whole := []segment{s}
		if rest := b.from(s.Beyond); len(rest) > 0 {
			whole = make([]segment, len(rest))
			for i, inner := range rest {
				whole[i] = s.then(inner)
			}
		}
		for _, s := range whole {
			if shape := s.shape(); !seen[shape] && !b.silent(s.Beyond, make(map[string]bool)) {
				seen[shape], segments = true, append(segments, s)
			}
		}
	}
	b.continued[fn] = segments
	return segments
}

// silent reports whether a function only seemed to send, as do all that it calls.
func (b *Builder) silent(fn string, asked map[string]bool) bool {
	if asked[fn] {
		return true
	}
	asked[fn] = true
	callees, quiet := b.quiet[fn]
	return quiet && !slices.ContainsFunc(callees, func(callee string) bool { return !b.silent(callee, asked) })
}

// then returns the segment that goes on from the end of s.
func (s segment) then(inner segment) segment {
	outer := slices.Clone(s.Stages)
	if inner.Context != model.Inherited {
		outer = slices.DeleteFunc(outer, func(s stage) bool { return s.Kind == model.TimeLimit })
	} else if s.Context != model.Deadline {
		inner.Context = s.Context
	}
	if inner.Consumes == nil {
		inner.Consumes = s.Consumes
	}
	inner.Func, inner.Package, inner.Entry, inner.Name, inner.Root = s.Func, s.Package, s.Entry, s.Name, s.Root
	inner.Stages, inner.Guards = append(outer, inner.Stages...), slices.Concat(s.Guards, inner.Guards)
	inner.Via, inner.Calls = slices.Concat(s.Via, inner.Via), slices.Concat(s.Calls, inner.Calls)
	return inner
}

// shape is the same for segments of one entry that differ only in the plain calls on the way.
// Of those with no retry it keeps only the factors, or every loop in a large program would make another.
func (s segment) shape() string {
	call := fmt.Sprint(s.call(), s.Method, s.Host, s.URLPath, s.Publishes, s.Consumes, s.Timeout)
	if s.retried() {
		return call + fmt.Sprint(s.Stages, s.Guards)
	}
	factor := 1
	for _, stage := range s.Stages {
		if stage.Kind == model.FanOut || stage.Kind == model.Sequence {
			factor *= stage.Bound.Attempts
		}
	}
	return fmt.Sprint(call, factor)
}

func (b *Builder) locate(p place) Span {
	if span, ok := b.spans[p.Key]; ok {
		return span
	}
	return b.spans[p.Departure]
}
