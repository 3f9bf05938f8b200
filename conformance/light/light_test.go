package light

import (
	"net/http"
	"testing"

	"github.com/retryvet/retryvet/conformance/rig"
)

func TestConformance(t *testing.T) {
	r := rig.New(t)
	rig.Check[Helpers](t, r, rig.Errors, func(s *rig.Server) func() error { return s.Call })
	rig.Check[Clients](t, r, rig.Statuses, func(s *rig.Server) http.RoundTripper { return s })
	rig.Check[RPCs](t, r, rig.Codes, (*rig.Server).GRPC)
	rig.Check[Caches](t, r, rig.Errors, func(s *rig.Server) Dialer { return s.Redis })
}
