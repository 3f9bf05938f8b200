//go:build sdk

package sdk

import (
	"net/http"
	"testing"

	"github.com/retryvet/retryvet/conformance/rig"
)

func TestConformance(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CA_BUNDLE", "")
	t.Setenv("AWS_CONFIG_FILE", t.TempDir()+"/none")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", t.TempDir()+"/none")
	rig.Check[Clients](t, rig.New(t, "-tags=sdk"), rig.Statuses, func(s *rig.Server) http.RoundTripper { return s })
}
