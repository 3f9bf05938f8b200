package retryvet_test

import (
	"testing"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/fixtest"
)

func TestFixes(t *testing.T) { fixtest.Run(t, "testdata/fixes", analyzers.All()) }
