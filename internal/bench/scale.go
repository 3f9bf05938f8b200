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

// scale prints what ten times the code costs, with and without -fix.
func (b bench) scale(ours string) error {
	run := func(files map[string]string, args ...string) (cost, error) {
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
				// Results are cached by path, so each run gets a folder of its own.
				b.module += "+"
				c, err := run(shape.files(n), args...)
				if err != nil {
					return err
				}
				seconds = append(seconds, c.seconds)
			}
			fmt.Printf("| %s | %s | %d | %.2f | %.2f | %.1f |\n", shape.name, strings.Join(args, " "), shape.n, seconds[0], seconds[1], seconds[1]/seconds[0])
		}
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
