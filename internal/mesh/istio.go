package mesh

import (
	"cmp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/retryvet/retryvet/internal/outcome"
)

const istioGroup = "networking.istio.io/"

// What Istio's reference gives for a route with no retries, and for retries with no retryOn.
const (
	istioRetries    = 2
	istioConditions = "connect-failure,refused-stream,unavailable,cancelled"
)

type virtualService struct {
	Metadata metadata
	Spec     struct {
		Hosts, Gateways []string
		HTTP            []located[istioRoute]
	}
	source Source
}

type istioRoute struct {
	Match []istioMatch
	Route []struct {
		Destination struct{ Host string }
	}
	Delegate *metadata
	Rewrite  struct {
		URI             string
		URIRegexRewrite present
	}
	Timeout *duration
	Retries *istioRetry
}

type istioMatch struct {
	URI, Method   istioText
	IgnoreURICase bool
	Port          int
	Gateways      []string

	Authority, Headers, WithoutHeaders, QueryParams, Scheme, SourceLabels, SourceNamespace present
}

type istioText struct {
	Exact, Prefix string
	Regex         pattern
}

type istioRetry struct {
	Attempts      count
	PerTryTimeout *duration
	Backoff       *duration
	RetryOn       istioRetryOn
}

// istioRetryOn is nil if it is not written.
type istioRetryOn struct{ set *outcome.Set }

func (on *istioRetryOn) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind != yaml.ScalarNode {
		return want(n, "conditions with commas between them")
	}
	set, err := parseConditions(n.Value, nil)
	if err != nil {
		return &lineError{n.Line, err}
	}
	if n.Value != "" {
		on.set = &set
	}
	return nil
}

func (r *reader) readVirtualService(n *yaml.Node, in Source) error {
	s := virtualService{source: in}
	err := n.Decode(&s)
	r.services = append(r.services, s)
	return err
}

// readMeshConfig looks for the mesh's own default, in an IstioOperator, Helm values or the "mesh" file.
func (r *reader) readMeshConfig(n *yaml.Node) error {
	for _, policy := range find(n, named("defaulthttpretrypolicy")) {
		r.meshRetry = new(istioRetry)
		if err := policy.Decode(r.meshRetry); err != nil {
			return err
		}
		r.meshRetry.PerTryTimeout = nil // Istio does not take it from here
	}
	return nil
}

func (r *reader) readDestinationRule(n *yaml.Node, in Source) error {
	host := hostIn(field(n, "metadata", "namespace").Value, field(n, "spec", "host").Value)
	for _, g := range []Guard{{Setting: "maxRetries"}, {Setting: "retryBudget"}, {Setting: "outlierDetection", Breaker: true}} {
		// A limit of 0 is protobuf's way of leaving it out.
		found := slices.DeleteFunc(find(field(n, "spec"), named(foldKey(g.Setting))), func(v *yaml.Node) bool { return v.Value == "0" })
		if len(found) > 0 {
			g.Source, g.host = Source{in.File, found[0].Line, found[0].Column, in.Resource}, host
			r.guards = append(r.guards, g)
		}
	}
	return nil
}

// addVirtualServices makes a table of each for the sidecars, and one for the gateways.
func (r *reader) addVirtualServices() {
	for _, s := range r.services {
		sidecars, gateways := new(table), &table{edge: true}
		for _, name := range s.Spec.Hosts {
			host := hostIn(s.Metadata.Namespace, name)
			sidecars.hosts = append(sidecars.hosts, host)
			// A call passes a gateway only if it uses the public name.
			if !host.Local && host.Name != "*" {
				gateways.hosts = append(gateways.hosts, host)
			}
		}
		for _, route := range s.Spec.HTTP {
			for _, m := range orAny(route.value.Match) {
				bound := firstList(m.Gateways, s.Spec.Gateways, []string{"mesh"})
				routes := r.istioRoutes(s, route, m)
				if slices.Contains(bound, "mesh") {
					sidecars.routes = append(sidecars.routes, routes...)
				}
				if slices.ContainsFunc(bound, func(name string) bool { return name != "mesh" }) {
					gateways.routes = append(gateways.routes, routes...)
				}
			}
		}
		for _, t := range []*table{sidecars, gateways} {
			if len(s.Spec.Hosts) > 0 && len(t.routes) > 0 { // one with no hosts is a delegate
				r.tables = append(r.tables, t)
			}
		}
	}
}

// orAny returns the matches of a rule. With none, it takes every request.
func orAny[T any](matches []T) []T { return firstList(matches, make([]T, 1)) }

func firstList[T any](lists ...[]T) []T {
	return lists[slices.IndexFunc(lists, func(list []T) bool { return len(list) > 0 })]
}

// istioRoutes returns the route of one match or, if it delegates, those of the delegate.
func (r *reader) istioRoutes(s virtualService, root located[istioRoute], m istioMatch) (routes []*Route) {
	to := root.value.Delegate
	if to == nil {
		return []*Route{r.istioRoute(s, root, m.match())}
	}
	for _, delegate := range r.services {
		wanted := Host{Name: to.Name, Namespace: cmp.Or(to.Namespace, s.Metadata.Namespace)}
		if len(delegate.Spec.Hosts) > 0 || wanted.fit(Host{Name: delegate.Metadata.Name, Namespace: delegate.Metadata.Namespace}) == 0 {
			continue
		}
		for _, route := range delegate.Spec.HTTP {
			route.value.Retries, route.value.Timeout = cmp.Or(route.value.Retries, root.value.Retries), cmp.Or(route.value.Timeout, root.value.Timeout)
			for _, own := range orAny(route.value.Match) {
				outer, inner := m.match(), own.match()
				merged := match{cmp.Or(inner.path, outer.path), cmp.Or(inner.method, outer.method), inner.other || outer.other}
				routes = append(routes, r.istioRoute(delegate, route, merged))
			}
		}
	}
	if routes == nil {
		r.Unread = append(r.Unread, Source{s.source.File, root.line, root.column, "the delegate " + strconv.Quote(to.Name) + " of " + s.source.Resource})
	}
	return routes
}

func (m istioMatch) match() match {
	return match{
		path:   text{exact: m.URI.Exact, prefix: m.URI.Prefix, regex: m.URI.Regex.Regexp, anyCase: m.IgnoreURICase},
		method: text{exact: m.Method.Exact, prefix: m.Method.Prefix, regex: m.Method.Regex.Regexp},
		other:  m.Port != 0 || bool(m.Authority || m.Headers || m.WithoutHeaders || m.QueryParams || m.Scheme || m.SourceLabels || m.SourceNamespace),
	}
}

func (r *reader) istioRoute(s virtualService, written located[istioRoute], m match) *Route {
	spec := written.value
	route := &Route{Source: written.in(s.source), match: m}
	for _, to := range spec.Route {
		route.Backends = append(route.Backends, hostIn(s.Metadata.Namespace, to.Destination.Host))
	}
	if spec.Rewrite.URI != "" {
		route.rewrite = m.path.replacing(spec.Rewrite.URI)
	} else if spec.Rewrite.URIRegexRewrite {
		route.rewrite = unknownPath
	}
	switch {
	case len(spec.Route) == 0: // it redirects, or answers by itself
		route.Attempts = 1
	case spec.Retries != nil:
		route.Policy = spec.Retries.policy("")
	case r.meshRetry != nil:
		route.Policy = r.meshRetry.policy("the mesh's defaultHttpRetryPolicy")
	default:
		route.Policy = istioRetry{Attempts: istioRetries}.policy("Istio's default")
	}
	route.Timeout = spec.Timeout.or(0)
	return route
}

func (retry istioRetry) policy(byDefault string) Policy {
	if retry.Attempts == 0 { // this switches off the rest too
		return Policy{Attempts: 1}
	}
	on, _ := parseConditions(istioConditions, nil)
	return Policy{
		Attempts: int(retry.Attempts) + 1, On: *cmp.Or(retry.RetryOn.set, &on), Default: byDefault,
		PerTry: retry.PerTryTimeout.or(0), Waits: jitteredWaits(int(retry.Attempts), retry.Backoff.or(0), 0),
	}
}
