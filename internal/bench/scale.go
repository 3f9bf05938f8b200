//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const header = `package p

import (
	"net/http"
	"time"
)
`

// faulty is a retry with several faults, each of which has a fix.
const faulty = `
	for {
		resp, err := http.Get(url)
		if err == nil && resp.StatusCode == http.StatusOK {
			resp.Body.Close()
			break
		}
		time.Sleep(time.Second)
	}
`

func function(i, retries int) string {
	return fmt.Sprintf("\nfunc F%d(url string) error {%s\treturn nil\n}\n", i, strings.Repeat(faulty, retries))
}

// shapes write modules with n retries, by file name.
var shapes = []struct {
	name  string
	n     int
	files func(n int) map[string]string
}{
	{"one function", 10, func(n int) map[string]string {
		return map[string]string{"p.go": header + function(0, n)}
	}},
	{"one file", 100, func(n int) map[string]string {
		var text strings.Builder
		for i := range n {
			text.WriteString(function(i, 1))
		}
		return map[string]string{"p.go": header + text.String()}
	}},
	{"a chain of packages", 30, func(n int) map[string]string {
		files := map[string]string{"p0/p.go": header + function(0, 1)}
		for i := 1; i < n; i++ {
			link := fmt.Sprintf("\nimport below \"m/p%d\"\n\nfunc Next(url string) error { return below.F0(url) }\n", i-1)
			files[fmt.Sprintf("p%d/p.go", i)] = header + link + function(0, 1)
		}
		return files
	}},
}

// crowded returns a retry that declares, sets and tests n flags or counters, each by formats that take its number.
func crowded(n int, declare, set, test string) map[string]string {
	each := func(format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format+"\n", i)
		}
		return text.String()
	}
	retry := strings.Replace(faulty, "for {\n", "for {\n"+each(set), 1)
	retry = strings.Replace(retry, "time.Sleep", each(test)+"time.Sleep", 1)
	return map[string]string{"p.go": header + "\nfunc F(url string, on []bool) error {\n" + each(declare) + retry + "return nil\n}\n"}
}

var crowds = []struct{ name, declare, set, test string }{
	{"flags", "f%d := false", "if on[%[1]d] { f%[1]d = true }", "if f%[1]d { println(%[1]d) }"},
	{"counters", "c%d := 0", "if on[%[1]d] { c%[1]d++ }", "if c%[1]d > 3 { println(%[1]d) }"},
}

// scale prints what ten times the code costs, with and without -fix, and what many variables in one retry do.
func (b bench) scale(ours string) error {
	run := func(files map[string]string, args ...string) (cost, error) {
		b.module += "+" // results are cached by path, so each run gets a folder of its own
		if err := b.writeModule(files); err != nil {
			return cost{}, err
		}
		return measure(b.command(ours, args...))
	}
	// The standard library would be the same large part of every figure, so it is cached first.
	if _, err := run(shapes[0].files(1), "-fix"); err != nil {
		return err
	}
	fmt.Println("| Retries in | flags | n | CPU s for n | CPU s for 10n | ratio |")
	fmt.Println("| --- | --- | --- | --- | --- | --- |")
	for _, shape := range shapes {
		for _, args := range [][]string{nil, {"-fix"}} {
			var seconds []float64
			for _, n := range []int{shape.n, 10 * shape.n} {
				c, err := run(shape.files(n), args...)
				if err != nil {
					return err
				}
				seconds = append(seconds, c.seconds)
			}
			fmt.Printf("| %s | %s | %d | %.2f | %.2f | %.1f |\n", shape.name, strings.Join(args, " "), shape.n, seconds[0], seconds[1], seconds[1]/seconds[0])
		}
	}
	for _, crowd := range crowds {
		plain, err := run(crowded(0, "", "", ""))
		if err != nil {
			return err
		}
		many, err := run(crowded(50, crowd.declare, crowd.set, crowd.test))
		if err != nil {
			return err
		}
		fmt.Printf("\n50 %s in one retry: %.2f CPU s, against %.2f with none: %.1f.\n", crowd.name, many.seconds, plain.seconds, many.seconds/plain.seconds)
	}
	return nil
}

func (b bench) writeModule(files map[string]string) error {
	files["go.mod"] = "module m\n\ngo 1.26\n"
	for name, text := range files {
		name = filepath.Join(b.module, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}
