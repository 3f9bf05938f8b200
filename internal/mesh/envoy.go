package mesh

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// What Envoy's reference gives for a policy with no num_retries, and for a route with no timeout.
const (
	envoyRetries = 1
	envoyTimeout = 15 * time.Second
)

type virtualHost struct {
	Name        string
	Domains     []string
	Routes      []located[envoyRoute]
	RetryPolicy *located[envoyRetry]
}

type envoyRoute struct {
	Match struct {
		Path, Prefix, PathSeparatedPrefix string
		SafeRegex                         struct{ Regex pattern }
		CaseSensitive                     *bool
		Headers                           []struct {
			Name, ExactMatch string
			StringMatch      struct{ Exact string }
			InvertMatch      bool
		}
		QueryParameters, RuntimeFraction, PathMatchPolicy, ConnectMatcher, DynamicMetadata present
	}
	Route *struct {
		Cluster          string
		WeightedClusters struct{ Clusters []struct{ Name string } }
		PrefixRewrite    string
		Timeout          *duration
		RetryPolicy      *located[envoyRetry]

		RegexRewrite, PathRewritePolicy present
	}
}

type envoyRetry struct {
	RetryOn              string
	NumRetries           *count
	PerTryTimeout        *duration
	RetriableStatusCodes []int
	RetryBackOff         struct{ BaseInterval, MaxInterval *duration }

	RateLimitedRetryBackOff present
}

// readEnvoy reads the virtual hosts at any depth of a bootstrap file, a route configuration, or a dump of either.
func (r *reader) readEnvoy(document *yaml.Node, in Source) error {
	ports := listenerPorts(document)
	for _, list := range find(document, named("virtualhosts")) {
		var hosts []virtualHost
		if err := list.Decode(&hosts); err != nil {
			return err
		}
		for _, host := range hosts {
			in.Resource = strings.TrimSpace("Envoy virtual host " + host.Name)
			if err := r.addVirtualHost(host, ports[list], field(document, "staticresources", "clusters"), in); err != nil {
				return err
			}
		}
	}
	return nil
}

// listenerPorts returns the port of each list of virtual hosts that is written in a listener.
func listenerPorts(document *yaml.Node) map[*yaml.Node][]string {
	ports := make(map[*yaml.Node][]string)
	for _, listener := range field(document, "staticresources", "listeners").Content {
		if port := field(listener, "address", "socketaddress", "portvalue").Value; port != "" {
			for _, list := range find(listener, named("virtualhosts")) {
				ports[list] = []string{port}
			}
		}
	}
	return ports
}

func (r *reader) addVirtualHost(host virtualHost, ports []string, clusters *yaml.Node, in Source) error {
	t, forwardsAny := new(table), false
	for _, written := range host.Routes {
		route, err := host.route(written, in)
		if err != nil {
			return err
		}
		for _, name := range written.value.clusters() {
			hosts, forwards := clusterHosts(name, clusters)
			route.Backends, forwardsAny = append(route.Backends, hosts...), forwardsAny || forwards
		}
		t.routes = append(t.routes, route)
	}
	for _, domain := range host.Domains {
		switch name := ParseHost(domain); {
		case name.Name != "*" || forwardsAny:
			t.hosts = append(t.hosts, name)
			t.edge = t.edge || !name.Local && !forwardsAny
		default: // it takes whatever reaches it, which is not every call of every service
			t.edge, t.anyHost, t.ports = true, true, ports
		}
	}
	r.tables = append(r.tables, t)
	return nil
}

func (e envoyRoute) clusters() (names []string) {
	if e.Route == nil {
		return nil
	}
	for _, weighted := range e.Route.WeightedClusters.Clusters {
		names = append(names, weighted.Name)
	}
	return slices.DeleteFunc(append(names, e.Route.Cluster), func(name string) bool { return name == "" })
}

// clusterHosts returns the hosts of a cluster, or reports that it passes each request on to the host that it was meant for.
func clusterHosts(name string, clusters *yaml.Node) (hosts []Host, forwards bool) {
	kind := name
	for _, cluster := range clusters.Content {
		if field(cluster, "name").Value != name {
			continue
		}
		kind += field(cluster, "type").Value + field(cluster, "clustertype", "name").Value
		for _, socket := range find(cluster, named("socketaddress")) {
			if host := ParseHost(field(socket, "address").Value); host.Service() != "" {
				hosts = append(hosts, host)
			}
		}
	}
	for _, word := range []string{"originaldst", "dynamicforwardproxy", "passthrough"} {
		if strings.Contains(foldKey(kind), word) {
			return nil, true
		}
	}
	// Istio names a cluster "outbound|80|v1|payments.shop.svc.cluster.local".
	return append(hosts, ParseHost(name[strings.LastIndex(name, "|")+1:])), false
}

func (host virtualHost) route(written located[envoyRoute], in Source) (*Route, error) {
	action := written.value.Route
	route := &Route{Source: written.in(in), Policy: Policy{Attempts: 1}, match: written.value.match()}
	if action == nil { // it redirects, or answers by itself
		return route, nil
	}
	// A route's policy takes the place of the host's, and inherits nothing.
	if retry := cmp.Or(action.RetryPolicy, host.RetryPolicy); retry != nil {
		var err error
		if route.Policy, err = retry.value.policy(); err != nil {
			return nil, &lineError{retry.line, err}
		}
		route.Source = retry.in(in)
	}
	route.Timeout = action.Timeout.or(envoyTimeout)
	if action.PrefixRewrite != "" {
		route.rewrite = route.match.path.replacing(action.PrefixRewrite)
	} else if action.RegexRewrite || action.PathRewritePolicy {
		route.rewrite = unknownPath
	}
	return route, nil
}

func (e envoyRoute) match() match {
	spec := e.Match
	m := match{
		path: text{
			exact: spec.Path, prefix: spec.Prefix + spec.PathSeparatedPrefix, segments: spec.PathSeparatedPrefix != "",
			regex: spec.SafeRegex.Regex.Regexp, anyCase: spec.CaseSensitive != nil && !*spec.CaseSensitive,
		},
		other: bool(spec.QueryParameters || spec.RuntimeFraction || spec.PathMatchPolicy || spec.ConnectMatcher || spec.DynamicMetadata),
	}
	for _, header := range spec.Headers {
		if exact := cmp.Or(header.StringMatch.Exact, header.ExactMatch); header.Name == ":method" && exact != "" && !header.InvertMatch {
			m.method.exact = exact
		} else {
			m.other = true
		}
	}
	return m
}

func (retry envoyRetry) policy() (p Policy, err error) {
	retries := envoyRetries
	if retry.NumRetries != nil {
		retries = int(*retry.NumRetries)
	} else {
		p.Default = "Envoy's default"
	}
	if p.On, err = parseConditions(retry.RetryOn, retry.RetriableStatusCodes); p.On.Empty() {
		retries = 0
	}
	p.Attempts, p.PerTry = retries+1, retry.PerTryTimeout.or(0)
	p.Waits = jitteredWaits(retries, retry.RetryBackOff.BaseInterval.or(0), retry.RetryBackOff.MaxInterval.or(0))
	if retry.RateLimitedRetryBackOff { // the server says how long
		p.Waits = Unspecified
	}
	return p, err
}
