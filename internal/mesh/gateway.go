package mesh

import (
	"cmp"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/retryvet/retryvet/internal/outcome"
)

const gatewayGroup = "gateway.networking.k8s.io/"

type httpRoute struct {
	Metadata metadata
	Spec     struct {
		ParentRefs []reference
		Hostnames  []string
		Rules      []located[httpRule]
	}
	source Source
}

type reference struct{ Kind, Name, Namespace string }

type httpRule struct {
	Matches []httpMatch
	Filters []struct {
		URLRewrite struct {
			Path struct{ ReplaceFullPath, ReplacePrefixMatch *string }
		}
	}
	BackendRefs []reference
	Timeouts    struct{ Request, BackendRequest *duration }
	Retry       *struct {
		Codes    []int
		Attempts *count
		Backoff  *duration
	}
}

type httpMatch struct {
	Path                 httpPath
	Method               string
	Headers, QueryParams present
}

type httpPath struct{ text }

func (p *httpPath) UnmarshalYAML(n *yaml.Node) (err error) {
	switch kind, value := field(n, "type"), field(n, "value"); kind.Value {
	case "Exact":
		p.exact = value.Value
	case "PathPrefix", "":
		p.prefix, p.segments = value.Value, true
	case "RegularExpression":
		var regex pattern
		err = regex.UnmarshalYAML(value)
		p.regex = regex.Regexp
	default:
		err = want(kind, "Exact, PathPrefix or RegularExpression")
	}
	return err
}

func (r *reader) readHTTPRoute(n *yaml.Node, in Source) error {
	route := httpRoute{source: in}
	err := n.Decode(&route)
	r.httpRoutes = append(r.httpRoutes, route)
	// Linkerd's retries are annotations.
	if len(find(field(n, "metadata", "annotations"), isRetryKey)) > 0 {
		r.Unread = append(r.Unread, Source{in.File, in.Line, in.Column, "an annotation of " + in.Resource})
	}
	return err
}

// An attachment is a host of a gateway, or a service in a mesh. All its HTTPRoutes make one table.
type attachment struct {
	gateway string // "" in a mesh
	host    Host
}

func (h httpRoute) attachments() (all []attachment) {
	for _, parent := range orAny(h.Spec.ParentRefs) {
		if parent.Kind == "Service" || parent.Kind == "ServiceEntry" {
			all = append(all, attachment{host: hostIn(cmp.Or(parent.Namespace, h.Metadata.Namespace), parent.Name)})
			continue
		}
		for _, name := range orAny(h.Spec.Hostnames) {
			all = append(all, attachment{"gateway " + parent.Name, ParseHost(name)})
		}
	}
	return all
}

func (r *reader) addHTTPRoutes() {
	tables := make(map[attachment]*table)
	for _, h := range r.httpRoutes {
		for _, at := range h.attachments() {
			t := tables[at]
			if t == nil {
				t = &table{edge: at.gateway != ""}
				if at.host.Name != "" {
					t.hosts = []Host{at.host}
				}
				tables[at], r.tables = t, append(r.tables, t)
			}
			for _, rule := range h.Spec.Rules {
				for _, m := range orAny(rule.value.Matches) {
					t.routes = append(t.routes, h.route(rule, m))
				}
			}
		}
	}
	for _, t := range tables {
		slices.SortStableFunc(t.routes, func(a, b *Route) int { return slices.Compare(b.match.precedence(), a.match.precedence()) })
	}
}

// precedence ranks matches as the Gateway API does: an exact path, a longer prefix, a method, headers.
func (m match) precedence() []int {
	rank := []int{len(m.path.prefix), min(len(m.method.exact), 1), 0}
	if m.path.exact != "" || m.path.regex != nil {
		rank[0] = math.MaxInt
	} else if m.path.prefix == "" {
		rank[0] = len("/")
	}
	if m.other {
		rank[2] = 1
	}
	return rank
}

func (h httpRoute) route(written located[httpRule], m httpMatch) *Route {
	rule := written.value
	route := &Route{
		Source: written.in(h.source), Policy: rule.policy(),
		match: match{path: m.Path.text, method: text{exact: m.Method}, other: bool(m.Headers || m.QueryParams)},
	}
	// Implementations rank a regular expression as they like: it may come first, or never be tried.
	route.match.other = route.match.other || m.Path.regex != nil
	for _, to := range rule.BackendRefs {
		route.Backends = append(route.Backends, hostIn(cmp.Or(to.Namespace, h.Metadata.Namespace), to.Name))
	}
	for _, filter := range rule.Filters {
		if path := filter.URLRewrite.Path; path.ReplaceFullPath != nil {
			route.rewrite = func(string) string { return *path.ReplaceFullPath }
		} else if path.ReplacePrefixMatch != nil {
			route.rewrite = m.Path.replacing(*path.ReplacePrefixMatch)
		}
	}
	return route
}

func (rule httpRule) policy() Policy {
	p := Policy{Attempts: 1, Timeout: rule.Timeouts.Request.or(Unspecified), PerTry: rule.Timeouts.BackendRequest.or(0)}
	retry := rule.Retry
	if retry == nil {
		return p
	}
	// The backoff is only the least that it waits.
	p.Attempts, p.Waits, p.On = Unspecified, Unspecified, outcome.Transport.Union(failures(retry.Codes...))
	if retry.Attempts != nil {
		p.Attempts = int(*retry.Attempts) + 1
	}
	if backoff := retry.Backoff.or(0); backoff > 0 && p.Timeout > 0 {
		p.Attempts = min(p.Attempts, 1+int((p.Timeout-1)/backoff))
	}
	return p
}
