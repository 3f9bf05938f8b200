// Package mesh reads the retries and timeouts of proxies from Istio, Envoy and Gateway API files.
package mesh

import (
	"cmp"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/outcome"
)

// A Config is what some files say about proxies. The zero Config has no routes.
type Config struct {
	// Unread holds the documents that seem to set retries in a way that is not understood.
	Unread []Source

	tables []*table
	guards []Guard
}

// A Source is a place in a file, and the resource that is written there.
type Source struct {
	File         string
	Line, Column int
	Resource     string // "VirtualService payments"
}

// A Route is what a proxy does with some requests.
type Route struct {
	Source
	Policy
	// Backends are the hosts that it sends to.
	Backends []Host

	match   match
	rewrite func(path string) string // nil if the path stays as it is
}

// Rewrite returns the path that a backend sees.
func (r *Route) Rewrite(path string) string {
	if r.rewrite == nil {
		return path
	}
	return r.rewrite(path)
}

// Unspecified stands for a figure that each implementation chooses for itself.
const Unspecified = -1

// A Policy says when a proxy repeats a request. Attempts, Timeout and Waits may be [Unspecified].
type Policy struct {
	Attempts int // the first included
	On       outcome.Set
	// Default names the default that gives Attempts, if the route does not.
	Default string
	// Timeout covers all attempts, and PerTry each. Zero means none.
	Timeout, PerTry time.Duration
	// Waits is the most that it waits between all its attempts.
	Waits time.Duration
}

// A Guard is a limit on a host that holds retries back under load.
type Guard struct {
	Source
	Breaker bool   // or else it limits how many retries are in flight
	Setting string // "retryBudget"

	host Host
}

// A table holds the routes of one virtual host, in the order in which a proxy tries them.
type table struct {
	// hosts are the names under which calls reach it.
	hosts []Host
	// edge reports that requests from outside the program come through it.
	edge bool
	// anyHost reports that it is Envoy's domain "*", on a listener with these ports.
	anyHost bool
	ports   []string
	routes  []*Route
}

// Empty reports whether no route was read.
func (c *Config) Empty() bool {
	return !slices.ContainsFunc(c.tables, func(t *table) bool { return len(t.routes) > 0 })
}

// Outbound returns the routes that a call to a host may take. There are several if
// headers decide, or a part of the request that is not known.
func (c *Config) Outbound(host Host, r Request) (routes []*Route) {
	best := 1
	for _, t := range c.tables {
		switch fit := t.fit(host); {
		case fit > best:
			best, routes = fit, t.candidates(r)
		case fit == best:
			routes = append(routes, t.candidates(r)...)
		}
	}
	// Under Envoy's domain "*", the cluster shows whom a route is for.
	for _, t := range c.tables {
		if best == 1 && t.anyHost {
			routes = append(routes, slices.DeleteFunc(t.candidates(r), func(route *Route) bool {
				return !slices.Contains(t.ports, host.Port) && !slices.ContainsFunc(route.Backends, host.SameService)
			})...)
		}
	}
	return routes
}

// Inbound returns the routes of gateways that may lead to a handler. isOwn tells the hosts of its service.
func (c *Config) Inbound(isOwn func(Host) bool, r Request) (routes []*Route) {
	for _, t := range c.tables {
		if !t.edge {
			continue
		}
		for _, route := range t.routes {
			fit := route.match.test(r)
			if route.rewrite != nil { // the gateway is asked for another path than the handler
				fit = min(maybe, route.match.testMethod(r))
			}
			if fit != no && slices.ContainsFunc(route.Backends, isOwn) {
				routes = append(routes, route)
			}
			if fit == yes {
				break
			}
		}
	}
	return routes
}

// Guards returns those of a host.
func (c *Config) Guards(host Host) []Guard {
	return slices.DeleteFunc(slices.Clone(c.guards), func(g Guard) bool { return !g.host.Names(host) })
}

func (t *table) fit(host Host) (best int) {
	for _, pattern := range t.hosts {
		best = max(best, pattern.fit(host))
	}
	return best
}

func (t *table) candidates(r Request) (routes []*Route) {
	for _, route := range t.routes {
		fit := route.match.test(r)
		if fit != no {
			routes = append(routes, route)
		}
		if fit == yes {
			break
		}
	}
	return routes
}

// jitteredWaits returns the most that Envoy waits over so many retries: before
// the nth, up to 2ⁿ-1 times the base, and never more than the ceiling.
func jitteredWaits(retries int, base, ceiling time.Duration) (total time.Duration) {
	base = cmp.Or(base, 25*time.Millisecond)
	ceiling = cmp.Or(ceiling, 10*base)
	for wait := base; retries > 0; retries-- {
		if wait >= ceiling {
			return total + time.Duration(retries)*ceiling
		}
		total, wait = total+wait, 2*wait+base
	}
	return total
}
