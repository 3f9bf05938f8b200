package retrymap

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/folder"
	"github.com/retryvet/retryvet/internal/mesh"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A joiner makes paths of segments, through proxies and queues into other services.
type joiner struct {
	*directory
	Inputs

	paths     map[string][]*Path // by their entry
	consuming []place            // the calls of the consumers that are being followed
	unjoined  []Unjoined
}

func (j *joiner) shorten(span Span) Span {
	span.File, _ = folder.Below(j.Dir, span.File)
	return span
}

func (j *joiner) span(p place) Span { return j.shorten(j.locate(p)) }

func (j *joiner) meshSpan(s mesh.Source) Span {
	return j.shorten(Span{s.File, s.Line, s.Column, s.Line})
}

func (j *joiner) proxyLayers(r *mesh.Route) []Layer {
	if r == nil {
		return nil
	}
	return proxyLayers(r, j.meshSpan(r.Source))
}

// fromOutside returns the paths of an entry point, with the gateways in front of it.
func (j *joiner) fromOutside(fn string) (paths []*Path) {
	if !j.kind(fn).Serves() {
		return j.from(fn)
	}
	var routes []*mesh.Route
	for _, e := range j.endpointsOf(fn) {
		routes = append(routes, j.Mesh.Inbound(func(host mesh.Host) bool { return slices.Contains(j.named(host), e.service) }, e.request())...)
	}
	for _, inner := range j.from(fn) {
		for _, route := range orNone(routes) {
			p, front := *inner, j.proxyLayers(route)
			markIdle(front, j.answers(fn, inner, front))
			p.Layers = slices.Concat(outsideLayers("inbound-retries", j.Settings.InboundRetries, false), front, inner.Layers)
			paths = append(paths, p.count())
		}
	}
	return paths
}

func orNone(routes []*mesh.Route) []*mesh.Route {
	if len(routes) == 0 {
		return []*mesh.Route{nil}
	}
	return routes
}

// from returns the paths that begin in a function, with or without a retry.
func (j *joiner) from(fn string) (paths []*Path) {
	if paths, ok := j.paths[fn]; ok {
		return paths
	}
	j.paths[fn] = nil // ends a circle of services
	for _, s := range j.Builder.from(fn) {
		paths = append(paths, j.through(s)...)
	}
	j.paths[fn] = paths
	return paths
}

// through returns the path on which a segment's own call fails, and those on which something behind it does.
func (j *joiner) through(s segment) (paths []*Path) {
	if s.Protocol != catalog.HTTP && s.Protocol != catalog.GRPC {
		p := j.newPath(s)
		markIdle(p.Layers, outcome.Failure)
		return append(j.throughQueue(s, p), p.count())
	}
	host, request := mesh.ParseHost(s.Host), mesh.Request{Method: s.Method, Path: s.URLPath}
	possible := outcome.Transport.Union(outcome.Statuses)
	if s.Protocol == catalog.GRPC {
		request.Method, possible = "POST", outcome.Transport.Union(outcome.Codes)
	}
	if s.Host == "" { // the route may show whom it calls, and so what the mesh does with it
		if found, _ := j.find(s, host, request); len(found) > 0 && found[0].service != nil {
			host = mesh.ParseHost(found[0].service.name)
		}
	}
	var routes []*mesh.Route
	if host.Name != "" {
		routes = j.Mesh.Outbound(host, request)
	}
	for _, route := range orNone(routes) {
		p := j.newPath(s)
		p.Target, p.hostless = host.String(), host.Name == "" && !j.Mesh.Empty()
		for _, g := range j.Mesh.Guards(host) {
			kind := map[bool]string{true: "breaker", false: "limiter"}[g.Breaker]
			p.Guards = append(p.Guards, Stop{g.Setting + " of " + g.Resource, kind, j.meshSpan(g.Source)})
		}
		proxy := append(outsideLayers("outbound-retries", j.Settings.OutboundRetries, true), j.proxyLayers(route)...)
		paths = append(paths, j.throughHandlers(p, proxy, j.handlers(s, p, host, request, route))...)

		if slices.ContainsFunc(proxy, func(l Layer) bool { return l.remote }) {
			p.Layers = append(p.Layers, clientTimeout(p)...)
		}
		p.Layers = append(p.Layers, proxy...)
		markIdle(p.Layers, possible)
		paths = append(paths, p.count())
	}
	return paths
}

// handlers returns those that a call comes to, by way of a route if it is not nil, and notes why if there are none.
func (j *joiner) handlers(s segment, p *Path, host mesh.Host, request mesh.Request, route *mesh.Route) (all []endpoint) {
	hosts := []mesh.Host{host}
	if route != nil {
		request.Path = route.Rewrite(request.Path)
		if backends := slices.DeleteFunc(slices.Clone(route.Backends), func(h mesh.Host) bool { return j.named(h) == nil }); len(backends) > 0 {
			hosts = backends
		}
	}
	reason := ""
	for _, host := range hosts {
		found, why := j.find(s, host, request)
		all, reason = append(all, found...), cmp.Or(reason, why)
	}
	if len(all) == 0 && reason != "" {
		j.noteUnjoined(p, reason)
	}
	return all
}

func (j *joiner) noteUnjoined(p *Path, reason string) {
	listed := slices.ContainsFunc(j.unjoined, func(u Unjoined) bool {
		return u.Target == p.Target && u.Reason == reason && (p.Target != "" || u.Call.At == p.Dependency.At)
	})
	if !listed {
		j.unjoined = append(j.unjoined, Unjoined{p.Dependency, p.Target, reason})
	}
}

// throughHandlers returns the paths that go on from the call of outer, through a proxy, into some handlers.
func (j *joiner) throughHandlers(outer *Path, proxy []Layer, endpoints []endpoint) (paths []*Path) {
	for _, e := range endpoints {
		for _, fn := range e.handlers {
			for _, inner := range j.from(fn) {
				layers := slices.Concat(outer.Layers, clientTimeout(outer), proxy)
				markIdle(layers, j.answers(fn, inner, layers))
				step := plainLayer(Handler, inner.Entry.Name, inner.Entry.At)
				step.Entry, step.remote = inner.Entry, true
				paths = append(paths, outer.then(append(layers, step), inner))
			}
		}
	}
	return paths
}

// answers returns the failures that the layers in front of a handler can see while a dependency behind it fails.
func (j *joiner) answers(handler string, inner *Path, front []Layer) outcome.Set {
	answers := j.funcs[handler].Answers
	if slices.ContainsFunc(inner.Layers, func(l Layer) bool { return l.Kind == Queue || l.Kind == model.Service }) {
		return outcome.Set{} // it has answered long before
	}
	for _, l := range front {
		limit := l.PerTry
		if l.Kind == model.TimeLimit || l.remote {
			limit = limit.atMost(l.Budget)
		}
		inTime := inner.Seconds.State == Known && limit.State == Known && inner.Seconds.N <= limit.N
		if limit.State != Unbounded && !inTime {
			const grpcDeadlineExceeded = 4
			return answers.Union(outcome.Error).Union(outcome.Of(grpcDeadlineExceeded))
		}
	}
	return answers
}

// throughQueue returns the paths that go on from a message that outer sends, into its consumers.
func (j *joiner) throughQueue(s segment, outer *Path) (paths []*Path) {
	if s.Publishes == nil {
		return nil
	}
	consumers, reason := j.consumersOf(*s.Publishes)
	if reason != "" {
		j.noteUnjoined(outer, reason)
	}
	for _, c := range consumers {
		if slices.Contains(j.consuming, c.call()) {
			continue // it sends to its own queue
		}
		j.consuming = append(j.consuming, c.call())
		for _, inner := range j.through(c.perMessage()) {
			step := plainLayer(Queue, outer.Target, inner.Entry.At)
			step.Entry = inner.Entry
			paths = append(paths, outer.then(append(slices.Clone(outer.Layers), step), inner))
		}
		j.consuming = j.consuming[:len(j.consuming)-1]
	}
	return paths
}

// perMessage returns a consumer's segment without the loop over its messages, and all that lies around that.
func (s segment) perMessage() segment {
	for i, stage := range slices.Backward(s.Stages) {
		if stage.Kind == model.Service && s.Consumes != nil {
			s.Stages = s.Stages[i+1:]
			break
		}
	}
	return s
}

// then returns the path that goes from p's entry through some layers, and on as inner does.
func (p *Path) then(layers []Layer, inner *Path) *Path {
	for i := range layers {
		layers[i].upstream = true
	}
	whole := *inner
	whole.Entry, whole.hostless = p.Entry, p.hostless || inner.hostless
	whole.Layers, whole.Guards = slices.Concat(layers, inner.Layers), slices.Concat(p.Guards, inner.Guards)
	whole.Via, whole.waivers = slices.Concat(p.Via, inner.Via), slices.Concat(p.waivers, inner.waivers)
	return whole.count()
}

// clientTimeout returns the limit that a path's client sets on all that happens beyond it, if it has one.
func clientTimeout(p *Path) []Layer {
	if p.Timeout == noLimit {
		return nil
	}
	l := plainLayer(model.TimeLimit, "client timeout", p.Dependency.At)
	l.Budget, l.Source = p.Timeout, p.TimeoutSource
	return []Layer{l}
}

var protocols = map[catalog.Protocol]string{
	catalog.Opaque: "opaque", catalog.HTTP: "http", catalog.GRPC: "grpc", catalog.SQL: "sql", catalog.Connect: "connect", catalog.Remote: "remote",
}

// newPath returns the path of one segment, which is yet to be counted.
func (j *joiner) newPath(s segment) *Path {
	p := &Path{
		Entry:      Entry{Stop: Stop{s.Name, string(j.kind(s.Func)), j.span(s.Entry)}, Package: s.Package, Route: j.routeOf(s)},
		Dependency: Stop{strings.TrimSpace(s.Method + " " + s.Callee), protocols[s.Protocol], j.span(s.call())},
		Target:     mesh.ParseHost(s.Host).String(), Via: s.Via, Timeout: s.timeout(), TimeoutSource: s.TimeoutSource,
		waivers: j.waivers(s),
	}
	if services := j.servicesOf(s); len(services) == 1 {
		p.Entry.Service = services[0].name
	}
	if s.Publishes != nil {
		p.Target = s.Publishes.String()
	}
	uses := make(map[place]int)
	for _, stage := range s.Stages {
		if stage.Bound.Limit == model.CancelOnly && stage.Kind == model.Retry && slices.ContainsFunc(p.Layers, func(l Layer) bool { return l.Kind == model.TimeLimit }) {
			stage.Bound.Limit = model.Budgeted // that deadline may be what ends it
		}
		stage.Source = j.source(stage.Source)
		l := codeLayer(stage, j.span(stage.At))
		l.caller = s.caller(l.fn, uses[stage.At])
		p.Layers, uses[stage.At] = append(p.Layers, l), uses[stage.At]+1
	}
	for _, g := range s.Guards {
		p.Guards = append(p.Guards, Stop{g.Name, strings.TrimPrefix(string(g.Kind), "."), j.span(g.At)})
	}
	return p
}

func (s segment) timeout() Figure {
	if s.Timeout >= 0 {
		return length(s.Timeout)
	}
	switch s.Context {
	case model.NoContext, model.Background, model.Handler, model.Deadline: // a deadline is a layer
		return noLimit
	}
	return Figure{State: Unknown}
}
