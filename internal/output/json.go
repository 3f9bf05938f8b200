package output

import (
	"encoding/json"

	"github.com/retryvet/retryvet/internal/driver"
)

// JSON prints the tree that go/analysis drivers print: reports by package, then by analyzer.
func (p *Printer) JSON(reports []driver.Report) error {
	tree := make(map[string]map[string][]driver.Report)
	for _, r := range reports {
		if tree[r.Package] == nil {
			tree[r.Package] = make(map[string][]driver.Report)
		}
		tree[r.Package][r.Analyzer] = append(tree[r.Package][r.Analyzer], r)
	}
	return p.encode(tree)
}

func (p *Printer) encode(value any) error {
	encoder := json.NewEncoder(p.Out)
	encoder.SetIndent("", "\t")
	return encoder.Encode(value)
}
