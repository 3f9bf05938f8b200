package fix

import (
	"testing"

	"github.com/retryvet/retryvet/internal/driver"
)

func TestMerge(t *testing.T) {
	type fix = []driver.Edit
	edit := func(start, end int, text string) driver.Edit { return driver.Edit{Start: start, End: end, New: text} }
	tests := []struct {
		name  string
		fixes []fix
		want  string
	}{
		{"apart", []fix{{edit(4, 5, "E")}, {edit(0, 1, "A")}}, "AbcdEf"},
		{"adjacent", []fix{{edit(2, 4, "Y")}, {edit(0, 2, "X")}, {edit(4, 6, "Z")}}, "XYZ"},
		{"shared replacement", []fix{{edit(0, 1, "A"), edit(2, 3, "C")}, {edit(0, 1, "A"), edit(4, 5, "E")}}, "AbCdEf"},
		{"shared insertion", []fix{{edit(1, 1, "x")}, {edit(1, 1, "y")}, {edit(1, 1, "x")}}, "axybcdef"},
		{"one fix repeats itself", []fix{{edit(1, 1, "}"), edit(1, 1, "}")}}, "a}}bcdef"},
		{"insertions at both ends of a replacement", []fix{{edit(1, 3, "X")}, {edit(1, 1, "<"), edit(3, 3, ">")}}, "a<X>def"},
		{"insertion inside a replacement", []fix{{edit(1, 4, "X")}, {edit(2, 2, "y")}}, "aXef"},
		{"replacement around an insertion", []fix{{edit(2, 2, "y")}, {edit(1, 4, "X")}}, "abycdef"},
		{"same range, other text", []fix{{edit(1, 2, "X")}, {edit(1, 2, "Y")}}, "aXcdef"},
		{"same start, shorter", []fix{{edit(1, 4, "X")}, {edit(1, 2, "Y")}}, "aXef"},
		{"same start, longer", []fix{{edit(1, 2, "X")}, {edit(1, 4, "Y")}}, "aXcdef"},
		{"a clash drops the whole fix", []fix{{edit(3, 5, "X")}, {edit(0, 1, "A"), edit(4, 6, "Y")}}, "abcXf"},
	}
	for _, test := range tests {
		var p patch
		for _, edits := range test.fixes {
			p.add(edits)
		}
		if got, err := p.apply([]byte("abcdef")); err != nil || string(got) != test.want {
			t.Errorf("%s: got %q, %v; want %q", test.name, got, err, test.want)
		}
	}

	for _, malformed := range []fix{{edit(5, 7, "")}, {edit(3, 2, "")}, {edit(0, 3, ""), edit(2, 4, "")}} {
		var p patch
		p.add(malformed)
		if got, err := p.apply([]byte("abcdef")); err == nil {
			t.Errorf("applying %v gave %q, want an error", malformed, got)
		}
	}
}
