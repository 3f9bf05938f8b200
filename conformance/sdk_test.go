//go:build sdk

package conformance

import "testing"

func TestSDK(t *testing.T) { prove(t, "testdata/sdk") }
