package model

import (
	"fmt"
	"go/ast"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/retryvet/retryvet/internal/plain"
)

// declarations holds the versions of each declaration of a small program.
var declarations = [][]string{
	{`type client struct{ http *http.Client }`},
	{
		`func newClient() *client { return &client{http: &http.Client{}} }`,
		`func newClient() *client { return &client{http: &http.Client{Timeout: time.Second}} }`,
	},
	{`const method = "POST"`, `const method = "GET"`},
	{
		`func (c *client) send(url string) error { req, _ := http.NewRequest(method, url, nil); _, err := c.http.Do(req); return err }`,
		`func (c *client) send(url string) error {
			req, _ := http.NewRequest(method, url, nil)
			resp, err := c.http.Do(req)
			if err == nil && resp.StatusCode >= 400 { return errors.New(resp.Status) }
			return err
		}`,
		`func (c *client) send(url string) error { return retry(func() error { _, err := c.http.Get(url); return err }) }`,
	},
	{
		`func pause(n int) {}`,
		`func pause(n int) { time.Sleep(time.Second) }`,
		`func pause(n int) { time.Sleep(time.Second<<n + time.Duration(rand.Intn(1000))) }`,
	},
	{
		`func retry(op func() error) (err error) { for n := range 3 { if err = op(); err == nil { break }; pause(n) }; return err }`,
		`func retry(op func() error) error { for n := 0; op() != nil; n++ { pause(n) }; return nil }`,
		`func retry(op func() error) error { return op() }`,
	},
	{`func Charge(c *client) error { return retry(func() error { return c.send("https://pay.example/charges") }) }`},
	{
		`func Refund(c *client) { for c.send("https://pay.example/refunds") != nil { pause(1) } }`,
		`func Refund(c *client) { println("refund"); for range 5 { if c.send("https://pay.example/refunds") == nil { return } } }`,
	},
}

// describe returns all that a model says, in a form that does not depend on where its declarations stand.
func describe(t *testing.T, m *Model) []string {
	codec := m.codec(func(string) {})
	var lines []string
	add := func(at ast.Node, data []byte, err error) {
		id, _ := m.pkg.NodeID(at)
		if lines = append(lines, fmt.Sprintf("%v %q", id, data)); err != nil {
			t.Fatal(err)
		}
	}
	for _, s := range m.Sites() {
		data, err := plain.Encode(codec, s)
		own, beneath := s.Patience()
		add(s.Node, fmt.Append(data, *s.conduct(), own, beneath, len(s.classifications())), err)
	}
	for _, c := range m.Calls() {
		data, err := plain.Encode(codec, c)
		add(c.At, data, err)
	}
	slices.Sort(lines)
	return lines
}

func useCache(t *testing.T) *Memory {
	least := worthCaching
	t.Cleanup(func() { Cache, worthCaching = nil, least })
	worthCaching = 0
	return new(Memory)
}

func TestCachedEqualsUncachedInAnyOrder(t *testing.T) {
	memory, random := useCache(t), rand.New(rand.NewPCG(1, 2))
	program := make([]string, len(declarations))
	for i, versions := range declarations {
		program[i] = versions[0]
	}
	for range 150 {
		edited := random.IntN(len(program))
		program[edited] = declarations[edited][random.IntN(len(declarations[edited]))]
		Cache = nil
		want := describe(t, modelOf(t, strings.Join(program, "\n")))

		shuffled := slices.Clone(program)
		random.Shuffle(len(shuffled), reflect.Swapper(shuffled))
		Cache = memory
		src := strings.Join(shuffled, strings.Repeat("\n// A line.\n", 1+random.IntN(3)))
		if got := describe(t, modelOf(t, src)); !slices.Equal(got, want) {
			t.Fatalf("%s\ngot\n%s\nwant\n%s", src, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

func TestAnEditCostsOnlyWhatItAffects(t *testing.T) {
	Cache = useCache(t)
	const retry = "func %s() { for get(%q) != nil { time.Sleep(time.Second) } }\n"
	steps := func(decls string) int {
		m := modelOf(t, decls)
		if sites := m.Sites(); len(sites) != 2 || sites[0].conduct().timed != No {
			t.Fatalf("got %+v", sites)
		}
		return m.program.Steps
	}
	f, g := fmt.Sprintf(retry, "F", "f"), fmt.Sprintf(retry, "G", "g")
	whole := steps(get + f + g)
	if moved := steps("// It moved.\nfunc New() {}\n" + get + f + g); moved != 0 {
		t.Errorf("moved lines cost %d steps", moved)
	}
	if one := steps(get + f + fmt.Sprintf(retry, "G", "h")); one == 0 || one > whole/2 {
		t.Errorf("an edit to one of two retries cost %d steps of %d", one, whole)
	}
}
