package missingtimeout

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"
)

func TestUnits(t *testing.T) { analysistest.Run(t, "..", Analyzer, "./testdata/units") }
