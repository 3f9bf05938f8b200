package output

import (
	"encoding/json"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/driver"
)

// A jsonEntry is what one analyzer has for one package: its reports, or else an error.
type jsonEntry struct {
	reports []jsonReport
	failure string
}

type jsonReport struct {
	driver.Report
	Level checks.Level `json:"level"`
}

func (e jsonEntry) MarshalJSON() ([]byte, error) {
	if e.failure != "" {
		return json.Marshal(map[string]string{"error": e.failure})
	}
	return json.Marshal(e.reports)
}

// JSON prints the tree that go/analysis drivers print: reports by package, then
// by analyzer. A package that could not be analysed has an error under "retryvet".
func (p *Printer) JSON(result *driver.Result) error {
	tree := make(map[string]map[string]*jsonEntry)
	entry := func(pkg, analyzer string) *jsonEntry {
		if tree[pkg] == nil {
			tree[pkg] = make(map[string]*jsonEntry)
		}
		if tree[pkg][analyzer] == nil {
			tree[pkg][analyzer] = new(jsonEntry)
		}
		return tree[pkg][analyzer]
	}
	for _, r := range result.Reports {
		e := entry(r.Package, r.Analyzer)
		e.reports = append(e.reports, jsonReport{r, r.Level})
	}
	for _, f := range result.Failures {
		entry(f.Package, "retryvet").failure = f.Message
	}
	return p.encode(tree)
}

func (p *Printer) encode(value any) error {
	encoder := json.NewEncoder(p.Out)
	encoder.SetIndent("", "\t")
	return encoder.Encode(value)
}
