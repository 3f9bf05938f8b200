package retrymap

import (
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/folder"
	"github.com/retryvet/retryvet/internal/mesh"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/settings"
)

// A directory knows which service serves a host, and which of its functions a request or a message comes to.
type directory struct {
	*Builder
	services  []*service
	hosts     map[string][]*service // as the settings give them; empty for a host that is external
	endpoints []endpoint
	consumers []segment
}

// A service is a command, with all the packages that it imports.
type service struct {
	name     string
	main     *PackagePaths
	packages map[string]bool
}

// An endpoint is one that a service serves. The service is nil if no command on the map imports its package.
type endpoint struct {
	model.Endpoint
	service  *service
	handlers []string
}

func newDirectory(b *Builder, hosts map[string]settings.Service) (*directory, error) {
	d := &directory{Builder: b, hosts: make(map[string][]*service)}
	for _, name := range slices.Sorted(maps.Keys(b.packages)) {
		if p := b.packages[name]; p.Command && !p.ForTests {
			s := &service{commandName(p.Package), p, make(map[string]bool)}
			d.addImports(s, name)
			d.services = append(d.services, s)
		}
	}
	for _, host := range slices.Sorted(maps.Keys(hosts)) {
		at := hosts[host]
		services := slices.DeleteFunc(slices.Clone(d.services), func(s *service) bool {
			_, inFolder := folder.Below(at.Dir, s.main.Dir)
			return !inFolder && !strings.HasPrefix(s.main.Package+"/", at.Written+"/")
		})
		// A folder that is there may only have been left out of this run.
		if _, err := os.Stat(at.Dir); err != nil && len(services) == 0 && at.Written != settings.External {
			return nil, fmt.Errorf("services: %s: %s is no folder, nor the import path of a command on the map", host, at.Written)
		}
		d.hosts[strings.ToLower(host)] = services
	}

	literals := make(map[string][]string) // the handlers that are written in each function
	for _, fn := range slices.Sorted(maps.Keys(b.funcs)) {
		if fn != declaration(fn) && b.kind(fn).Serves() {
			literals[declaration(fn)] = append(literals[declaration(fn)], fn)
		}
	}
	for _, pkg := range slices.Sorted(maps.Keys(b.endpoints)) {
		for _, e := range b.endpoints[pkg] {
			d.addEndpoint(e, pkg, literals)
		}
	}
	for _, fn := range b.entries() {
		for _, s := range b.from(fn) {
			if s.Consumes != nil || b.kind(fn) == model.Consumer {
				d.consumers = append(d.consumers, s)
			}
		}
	}
	return d, nil
}

func (d *directory) addImports(s *service, pkg string) {
	if p := d.packages[pkg]; p != nil && !s.packages[pkg] {
		s.packages[pkg] = true
		for _, imported := range p.Imports {
			d.addImports(s, imported)
		}
	}
}

func (d *directory) addEndpoint(e model.Endpoint, pkg string, literals map[string][]string) {
	var handlers []string
	for _, fn := range e.Funcs {
		if d.kind(fn).Serves() {
			handlers = append(handlers, fn)
		} else {
			handlers = append(handlers, literals[fn]...)
		}
	}
	services := d.importers(pkg)
	if len(services) == 0 {
		services = []*service{nil}
	}
	for _, s := range services {
		d.endpoints = append(d.endpoints, endpoint{e, s, handlers})
	}
}

var genericFolder = regexp.MustCompile(`^(cmd|main|app|src|bin|server|service|v\d+)$`)

// commandName returns the last part of an import path that says what the command is: "stock" of "shop/stock/cmd/server".
func commandName(pkg string) string {
	for strings.Contains(pkg, "/") && genericFolder.MatchString(path.Base(pkg)) {
		pkg = path.Dir(pkg)
	}
	return path.Base(pkg)
}

func (d *directory) importers(pkg string) []*service {
	return slices.DeleteFunc(slices.Clone(d.services), func(s *service) bool { return !s.packages[pkg] })
}

// servicesOf returns those that run a segment.
func (d *directory) servicesOf(s segment) []*service {
	services := d.importers(s.Package)
	if i := slices.IndexFunc(services, func(in *service) bool { return s.Root == in.main.Package+".main" }); i >= 0 {
		return services[i : i+1]
	}
	return services
}

// configured returns the services that the settings give for a host, and whether they name it.
func (d *directory) configured(host mesh.Host) ([]*service, bool) {
	for _, written := range slices.Backward(slices.Sorted(maps.Keys(d.hosts))) { // so that "a:80" comes before "a"
		if mesh.ParseHost(written).Names(host) {
			return d.hosts[written], true
		}
	}
	return nil, false
}

// named returns the services of a host: those in the settings, or else those that it is named after.
func (d *directory) named(host mesh.Host) (services []*service) {
	if services, ok := d.configured(host); ok {
		return services
	}
	for _, s := range d.services {
		if host.Service() != "" && host.Service() == mesh.ServiceName(s.name) {
			services = append(services, s)
		}
	}
	return services
}

// find returns the endpoints that a call comes to. If there are none it says why, unless the settings say so themselves.
func (d *directory) find(s segment, host mesh.Host, r mesh.Request) (found []endpoint, reason string) {
	services, configured := d.configured(host)
	if configured && len(services) == 0 {
		return nil, ""
	}
	services = d.named(host)
	own, best := d.servicesOf(s), 1
	for _, e := range d.endpoints {
		var fit int
		switch {
		case (e.Method == model.RPC) != (s.Protocol == catalog.GRPC):
		case len(services) > 0 && slices.Contains(services, e.service):
			fit = e.fit(r, true)
		case len(services) > 0, slices.Contains(own, e.service):
		// With no name to go by, the route must speak for itself. A public host is someone else's, whatever its routes.
		case (host.Name == "" || host.Service() != "" || catalog.IsLoopback(host.Name) || e.Method == model.RPC) && (e.service != nil || e.Method == model.RPC):
			fit = e.fit(r, false)
		}
		if fit > best {
			best, found = fit, nil
		}
		if fit == best {
			found = append(found, e)
		}
	}
	switch {
	case len(services) == 0 && slices.ContainsFunc(found, func(e endpoint) bool { return e.service != found[0].service }):
		return nil, "several services have its route; name one in the setting services"
	case len(found) > 0:
		return found, ""
	case len(services) > 0:
		return nil, fmt.Sprintf("%s was not seen to register a handler for %s", services[0].name, strings.ReplaceAll(strings.TrimSpace(r.Method+" "+r.Path), mesh.Hole, "*"))
	case host.Name == "":
		return nil, "its host is not known, so no mesh route applies either; give its address with -set"
	}
	return nil, "no service on the map has its name or its route"
}

// A parameter is a segment of a pattern that stands for any: "{id}", ":id", "*".
var parameter = regexp.MustCompile(`\{[^/]*\}|[:*][^/]*`)

// request returns the requests that an endpoint takes.
func (e endpoint) request() mesh.Request {
	if e.Method == model.RPC {
		return mesh.Request{Method: "POST", Path: "/" + mesh.Hole + e.Pattern}
	}
	path := parameter.ReplaceAllString(strings.TrimSuffix(e.Pattern, "{$}"), mesh.Hole)
	if strings.HasSuffix(e.Pattern, "/") {
		path += mesh.Hole
	}
	return mesh.Request{Method: e.Method, Path: path}
}

// fit says how well an endpoint matches a request, or 0 if it does not. If the service is sure, then
// what is unknown may match, as may a pattern that takes every path or lacks the prefix of its group.
func (e endpoint) fit(r mesh.Request, sure bool) int {
	own := e.request()
	switch {
	case e.Method == model.RPC && own.Path == r.Path:
		return 1
	case e.Method == model.RPC, own.Method != "" && r.Method != "" && own.Method != r.Method:
		return 0
	}
	split := func(path string) []string { return strings.FieldsFunc(path, func(r rune) bool { return r == '/' }) }
	pattern, asked := split(own.Path), split(r.Path)
	open := strings.HasSuffix(e.Pattern, "/") || strings.HasSuffix(e.Pattern, "...}") || strings.Contains(path.Base(e.Pattern), "*")
	if sure && slices.Equal(asked, []string{mesh.Hole}) {
		return 1
	}
	for skipped := range len(asked) + 1 {
		literal, ok := matchSegments(pattern, asked[skipped:], open)
		switch {
		case !ok, literal == 0 && (!sure || skipped > 0):
		case open:
			return 1 + 4*literal
		case skipped > 0:
			return 2 + 4*literal
		default:
			return 3 + 4*literal
		}
	}
	return 0
}

// matchSegments reports whether a path may match a pattern, and in how many segments both are constants.
// The last segment of an open pattern takes all that is left, if anything.
func matchSegments(pattern, path []string, open bool) (literal int, ok bool) {
	if open {
		pattern = pattern[:len(pattern)-1]
	}
	if len(path) < len(pattern) || len(path) > len(pattern) && !open {
		return 0, false
	}
	for i, want := range pattern {
		switch {
		case want == path[i] && want != mesh.Hole:
			literal++
		case !mesh.MayEqual(want, path[i]) && !mesh.MayEqual(path[i], want):
			return 0, false
		}
	}
	return literal, true
}

// endpointsOf returns those of a handler. One that was not seen to be registered may take any request to its service.
func (d *directory) endpointsOf(fn string) (found []endpoint) {
	for _, e := range d.endpoints {
		if slices.Contains(e.handlers, fn) {
			found = append(found, e)
		}
	}
	if segments := d.from(fn); found == nil && len(segments) > 0 {
		for _, s := range d.servicesOf(segments[0]) {
			found = append(found, endpoint{Endpoint: model.Endpoint{Pattern: "/"}, service: s})
		}
	}
	return found
}

// routeOf says what a segment's entry is registered for, or which queue it reads.
func (d *directory) routeOf(s segment) string {
	if topics := d.topicsOf(s); len(topics) > 0 {
		return topics[0].String()
	}
	for _, e := range d.endpoints {
		if e.Method != model.RPC && slices.Contains(e.handlers, s.Func) {
			return strings.TrimSpace(e.Method + " " + e.Pattern)
		}
	}
	return ""
}

func (d *directory) topicsOf(s segment) []catalog.Topic {
	return slices.Concat(s.Consumes, d.consumes[s.Func])
}

// consumersOf returns the segments that a message sets off. If there are none it says why, unless the settings say so themselves.
func (d *directory) consumersOf(topic catalog.Topic) (found []segment, reason string) {
	services, configured := d.hosts[strings.ToLower(topic.String())]
	if topic == (catalog.Topic{}) {
		return nil, "its queue is not known; give the name with -set"
	}
	found = slices.DeleteFunc(slices.Clone(d.consumers), func(s segment) bool { return !slices.ContainsFunc(d.topicsOf(s), topic.Reaches) })
	if configured {
		elsewhere := func(s segment) bool {
			return !slices.ContainsFunc(d.servicesOf(s), func(in *service) bool { return slices.Contains(services, in) })
		}
		if found = slices.DeleteFunc(found, elsewhere); len(found) == 0 {
			found = slices.DeleteFunc(slices.Clone(d.consumers), elsewhere)
		}
		return found, ""
	}
	if len(found) == 0 {
		return nil, "no consumer on the map was seen to read it and call a dependency"
	}
	return found, ""
}
