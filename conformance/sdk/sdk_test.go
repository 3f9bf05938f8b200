package sdk

import (
	"net/http"
	"testing"

	"github.com/retryvet/retryvet/conformance/rig"
)

func TestConformance(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("STORAGE_EMULATOR_HOST", "127.0.0.1:1") // so that the client looks for no credentials
	t.Setenv("GCE_METADATA_HOST", "127.0.0.1:1")
	t.Setenv("AWS_CA_BUNDLE", "")
	t.Setenv("AWS_CONFIG_FILE", t.TempDir()+"/none")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", t.TempDir()+"/none")
	rig.Check[Clients](t, rig.New(t), rig.Statuses, func(s *rig.Server) http.RoundTripper { return s })
}
