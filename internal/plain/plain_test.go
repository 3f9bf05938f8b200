package plain

import (
	"go/ast"
	"reflect"
	"strings"
	"testing"
	"time"
)

type record struct {
	Flag    bool
	Count   int
	Set     [2]uint64
	Share   float64
	Text    string
	Next    *record
	Names   []*ast.Ident
	ByName  map[ast.Node]time.Duration
	hidden  string
	Ignored func() `plain:"-"`
}

func codec(idents map[string]*ast.Ident) *Codec {
	return &Codec{
		Package: reflect.TypeFor[record]().PkgPath(),
		Named:   func(t reflect.Type) bool { return t.Implements(reflect.TypeFor[ast.Node]()) },
		Name:    func(v reflect.Value) (string, error) { return v.Interface().(*ast.Ident).Name, nil },
		Resolve: func(name string) reflect.Value { return reflect.ValueOf(idents[name]) },
	}
}

func TestPointersComeBackByName(t *testing.T) {
	build := func(x *ast.Ident) record {
		return record{
			Flag: true, Count: -3, Set: [2]uint64{0, 1 << 63}, Share: 0.25, Text: "a\x00b", hidden: "h",
			Next: &record{Names: []*ast.Ident{}}, Names: []*ast.Ident{nil, x}, ByName: map[ast.Node]time.Duration{x: time.Second},
		}
	}
	before, after := ast.NewIdent("x"), ast.NewIdent("x")
	sent := build(before)
	sent.Ignored = func() {}
	data, err := Encode(codec(nil), &sent)
	if err != nil {
		t.Fatal(err)
	}
	got := Decode[record](codec(map[string]*ast.Ident{"x": after}), data)
	if !reflect.DeepEqual(got, build(after)) || got.Names[1] != after {
		t.Errorf("got %+v, want %+v", got, build(after))
	}
}

func TestWhatWouldNotComeBackIsAnError(t *testing.T) {
	hook := struct{ Hook func() }{func() {}}
	if _, err := Encode(codec(nil), &hook); err == nil || !strings.Contains(err.Error(), "func()") {
		t.Errorf("a function: got %v", err)
	}
	now := time.Now()
	if _, err := Encode(codec(nil), &now); err == nil || !strings.Contains(err.Error(), "time.Time") {
		t.Errorf("another package's fields: got %v", err)
	}
}
