package fix

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retryvet/retryvet/internal/driver"
)

func TestKeepAsSaved(t *testing.T) {
	tests := []struct{ name, original, formatted, want string }{
		{
			"a few CRLF lines",
			"package p\r\n\nvar a int\n",
			"package p\n\nvar b int\n",
			"package p\r\n\nvar b int\n",
		},
		{
			"CRLF with no last line ending",
			"package p\r\n\r\nvar a int",
			"package p\n\nvar a int\nvar b int\n",
			"package p\r\n\r\nvar a int\r\nvar b int\r\n",
		},
		{
			"layout away from the fix",
			"package p\n\nvar x  =  1\n\nvar a  int\n",
			"package p\n\nvar x = 1\n\nvar b int\n",
			"package p\n\nvar x  =  1\n\nvar b int\n",
		},
		{
			"a list in a comment away from the fix",
			"package p\n\n// X is:\n//   * one\nvar X = 1\n\nvar a int\n",
			"package p\n\n// X is:\n//   - one\nvar X = 1\n\nvar b int\n",
			"package p\n\n// X is:\n//   * one\nvar X = 1\n\nvar b int\n",
		},
		{
			"an import that moves next to a new one",
			"package p\n\nimport (\n\t\"z\"\n\t\"a\"\n\t\"b\"\n)\n",
			"package p\n\nimport (\n\t\"a\"\n\t\"b\"\n\t\"y\"\n\t\"z\"\n)\n",
			"package p\n\nimport (\n\t\"a\"\n\t\"b\"\n\t\"y\"\n\t\"z\"\n)\n",
		},
	}
	for _, test := range tests {
		if got := string(keepAsSaved([]byte(test.original), []byte(test.formatted))); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestFollowManyFixes(t *testing.T) {
	var before, after strings.Builder
	var reports []driver.Report
	for i := range 500 {
		fmt.Fprintf(&before, "func f%d() {\n\tfault()\n}\n\n", i)
		fmt.Fprintf(&after, "func f%d() {\n\tprepare()\n\tmended()\n}\n\n", i)
		reports = append(reports, driver.Report{Posn: driver.Position{Line: 4*i + 2, Column: 2}})
	}
	follow(reports, "", []byte(before.String()), []byte(after.String()))
	for i, r := range reports {
		if want := (driver.Position{Line: 5*i + 2}); r.Posn != want {
			t.Fatalf("report %d is at %+v, want %+v", i, r.Posn, want)
		}
	}
}
