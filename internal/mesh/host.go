package mesh

import (
	"cmp"
	"math"
	"net"
	"slices"
	"strings"
)

// A Host is a name that a call goes to, or a pattern of such names.
type Host struct {
	// Name is that of the service if Local, and else the whole name, which may begin or end with "*".
	Name      string
	Namespace string // "" if it is not known
	Port      string
	// Local reports that it has the form of a Kubernetes service's name.
	Local bool
}

// Endings that make a name of two labels a domain, not a service and its namespace.
var topLevelDomains = strings.Fields("com org net io ai co app cloud gov edu info us uk de fr eu cn jp ru example internal local lan")

// ParseHost reads "payments", "payments.shop.svc.cluster.local:8080" or "api.example.com".
func ParseHost(text string) Host {
	var h Host
	if name, port, err := net.SplitHostPort(text); err == nil {
		text, h.Port = name, port
	}
	h.Name = strings.TrimSuffix(strings.ToLower(text), ".")
	labels := strings.Split(h.Name, ".")
	switch {
	case strings.Contains(h.Name, "*"), h.Name == "localhost", net.ParseIP(h.Name) != nil:
	case len(labels) == 1:
		h.Local = true
	case len(labels) == 2 && !slices.Contains(topLevelDomains, labels[1]), len(labels) > 2 && labels[2] == "svc":
		h.Name, h.Namespace, h.Local = labels[0], labels[1], true
	}
	return h
}

// hostIn reads a name in a resource, where a short one stands for a service of the resource's namespace.
func hostIn(namespace, text string) Host {
	h := ParseHost(text)
	if h.Local {
		h.Namespace = cmp.Or(h.Namespace, namespace)
	}
	return h
}

func (h Host) String() string {
	if h.Namespace != "" {
		return h.Name + "." + h.Namespace
	}
	return h.Name
}

// Names reports whether the pattern h stands for a host.
func (h Host) Names(host Host) bool { return host.Name != "" && h.fit(host) > 0 }

// fit says how closely the pattern h names a host, or 0 if it does not. As in Envoy,
// an exact name beats a suffix, a suffix beats a prefix, and a longer one a shorter.
func (h Host) fit(host Host) int {
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	const suffixRank = 1000 // longer than any name
	suffix, isSuffix := strings.CutPrefix(h.Name, "*")
	prefix, isPrefix := strings.CutSuffix(h.Name, "*")
	switch {
	case h.Port != "*" && !agree(h.Port, host.Port):
	case h.Name == "*":
		return 1
	case isSuffix && host.endsWith(suffix):
		return suffixRank + len(suffix)
	case isPrefix && strings.HasPrefix(host.qualified(), prefix):
		return 1 + len(prefix)
	case h.Name == host.Name && agree(h.Namespace, host.Namespace):
		return math.MaxInt
	}
	return 0
}

const clusterDomain = ".svc.cluster.local"

func (h Host) qualified() string {
	if h.Local {
		return h.Name + "." + h.Namespace + clusterDomain
	}
	return h.Name
}

func (h Host) endsWith(suffix string) bool {
	inAnyNamespace := h.Local && h.Namespace == "" && strings.HasSuffix(suffix, clusterDomain)
	return inAnyNamespace || strings.HasSuffix(h.qualified(), suffix) || strings.HasSuffix(h.Name, suffix)
}

// Service returns the service that a private host is named after, as [ServiceName] spells it, or "".
func (h Host) Service() string {
	first, _, _ := strings.Cut(h.Name, ".")
	private := slices.ContainsFunc([]string{".internal", ".local", ".consul", ".lan"}, func(s string) bool { return strings.HasSuffix(h.Name, s) })
	if !h.Local && !private {
		return ""
	}
	return ServiceName(first)
}

// SameService reports whether two hosts are one, or are named after one service.
func (h Host) SameService(other Host) bool {
	return h.Name == other.Name || h.Service() != "" && h.Service() == other.Service()
}

// ServiceName spells "payments-svc", "service_payments" and "paymentsservice" alike. It is "" for "server".
func ServiceName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' })
	words = slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"service", "svc", "server", "srv", "cluster", "upstream"}, word)
	})
	return strings.TrimSuffix(strings.Join(words, ""), "service")
}
