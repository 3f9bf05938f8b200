package model

import (
	"regexp"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
)

// hole stands for a part of an address that the code does not show.
const hole = "\x00"

var (
	// An address is a scheme, a user, a host and the rest. gRPC writes "dns:///host".
	address = regexp.MustCompile(`^(?:[\w+\x00]*:///?)?(?:[^/@]*@)?([^/?#]*)([^?#]*)`)
	// A hole after a whole name or port is the path, and one after a colon is the port.
	knownHost = regexp.MustCompile(`^((?:[\w.-]*[a-zA-Z0-9]|\[[0-9a-f:]+\])(?::\d+)?)(?::\x00)?(\x00*)$`)
	slashes   = regexp.MustCompile(`//+`)
)

// splitAddress returns the host and the path that an operation goes to.
func splitAddress(r *flow.Route) (host, path string) {
	parts := address.FindStringSubmatch(r.Address)
	path = parts[2]
	if m := knownHost.FindStringSubmatch(parts[1]); m != nil {
		host, path = m[1], m[2]+path
	} else if path == "" {
		path = hole
	}
	if r.Protocol == catalog.GRPC {
		// A generated client is named after its service. The proto package does not show.
		client, method, _ := strings.Cut(r.Callee.Name, ".")
		if service, ok := strings.CutSuffix(client, "Client"); ok && service != "" {
			return host, "/" + hole + strings.ToUpper(service[:1]) + service[1:] + "/" + method
		}
		path = hole
	}
	return host, slashes.ReplaceAllString("/"+path, "/")
}

func sameHost(r, q *flow.Route) bool {
	a, _ := splitAddress(r)
	b, _ := splitAddress(q)
	return a == b
}
