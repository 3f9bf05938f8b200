package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// copyShop returns a folder that holds the bundled example of the map.
func copyShop(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../testdata/shop")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestShop(t *testing.T) {
	t.Parallel()
	cache := t.TempDir()
	command := func(dir string, args ...string) *exec.Cmd {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "RETRYVET_CACHE="+cache)
		return cmd
	}
	t.Run("the walk in the docs", func(t *testing.T) { followWalk(t, command) })
	t.Run("predicted requests equal counted ones", func(t *testing.T) { countRequests(t, command) })
}

type commander func(dir string, args ...string) *exec.Cmd

var codeBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")

// followWalk does what the page's code blocks show. A console block is a command and its output up to any "...",
// a yaml block is a file that its first line names, and a diff block changes one line.
func followWalk(t *testing.T, command commander) {
	page, err := os.ReadFile("../../docs/outage.md")
	if err != nil {
		t.Fatal(err)
	}
	dir, commands := copyShop(t), 0
	for _, block := range codeBlock.FindAllStringSubmatch(string(page), -1) {
		first, rest, _ := strings.Cut(block[2], "\n")
		words := strings.Fields(first)[1:]
		switch file := filepath.Join(dir, words[0]); block[1] {
		case "console":
			out, _ := command(dir, words...).CombinedOutput() // what fails says so in its output
			printed := strings.ReplaceAll(string(out), string(filepath.Separator), "/")
			if start, cut := strings.CutSuffix(rest, "...\n"); cut && strings.HasPrefix(printed, start) {
				printed = rest
			}
			if commands++; printed != rest {
				t.Errorf("%s\nprints\n%s\nbut the page shows\n%s", first, out, rest)
			}
		case "yaml":
			err = os.WriteFile(file, []byte(rest), 0o666)
		case "diff":
			content, _ := os.ReadFile(file)
			old, changed, _ := strings.Cut(strings.TrimSpace(rest)[1:], "\n+")
			if !strings.Contains(string(content), old) {
				t.Fatalf("%s lacks %q", file, old)
			}
			err = os.WriteFile(file, []byte(strings.Replace(string(content), old, changed, 1)), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if commands == 0 {
		t.Error("the page shows no command")
	}
}

// countRequests runs the services behind a proxy on loopback, with one host down at a time.
func countRequests(t *testing.T, command commander) {
	dir := copyShop(t)
	if out, err := command(dir, "go", "build", "-buildvcs=false", "-o", "bin/", "./cmd/...").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, test := range []struct {
		name, down string
		// retries are those of the proxy on the way to stock.
		retries         int
		mapFlags, flags []string
	}{
		{name: "one service", down: "stock"},
		{name: "two services", down: "warehouse"},
		{name: "a flag", down: "stock", mapFlags: []string{"-set", "tries=5"}, flags: []string{"-tries", "5"}},
		{name: "a mesh", down: "stock", retries: 2, mapFlags: []string{"-mesh", "deploy"}},
		{name: "a mesh between services", down: "warehouse", retries: 2, mapFlags: []string{"-mesh", "deploy"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			out, err := command(dir, slices.Concat([]string{"retryvet", "map", "-format", "json"}, test.mapFlags)...).Output()
			type path struct {
				Entry, Target string
				Requests      int64
			}
			var m struct{ Paths []path }
			if err != nil || json.Unmarshal(out, &m) != nil {
				t.Fatalf("%v\n%s", err, out)
			}

			proxy := &sidecar{down: test.down, retries: test.retries}
			server := httptest.NewServer(proxy)
			defer server.Close()
			proxy.stock.Store(serve(t, filepath.Join(dir, "bin", "stock"), server.URL))
			resp, err := http.Post("http://"+serve(t, filepath.Join(dir, "bin", "api"), server.URL, test.flags...)+"/checkout", "", nil)
			if err != nil {
				t.Fatal(err)
			}
			resp.Body.Close()
			if counted := (path{"main.checkout", test.down, proxy.failed.Load()}); !slices.Contains(m.Paths, counted) {
				t.Errorf("counted %v, but the map has %v", counted, m.Paths)
			}
		})
	}
}

// serve starts a service whose calls all go to a proxy, and returns its address.
func serve(t *testing.T, program, proxy string, args ...string) string {
	cmd := exec.CommandContext(t.Context(), program, append(args, "-listen", "127.0.0.1:0")...)
	cmd.Env = append(os.Environ(), "HTTP_PROXY="+proxy, "NO_PROXY=", "no_proxy=")
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatalf("cannot start %s", program)
	}
	t.Cleanup(func() { cmd.Wait() })
	address, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(address)
}

// A sidecar stands in for Envoy, by its documented rule: under retry_on 5xx, a request
// that is answered with any 5xx is sent again, up to num_retries times. Istio calls that number attempts.
type sidecar struct {
	down    string
	retries int
	stock   atomic.Value // its address
	failed  atomic.Int64
}

func (s *sidecar) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status := s.send(r)
	for n := 0; r.Host == "stock" && status >= 500 && n < s.retries; n++ {
		status = s.send(r)
	}
	w.WriteHeader(status)
}

func (s *sidecar) send(r *http.Request) (status int) {
	if r.Host == s.down {
		s.failed.Add(1)
		return http.StatusServiceUnavailable
	}
	resp, err := http.Get("http://" + s.stock.Load().(string) + r.URL.Path)
	if err != nil {
		return http.StatusBadGateway
	}
	defer resp.Body.Close()
	io.Copy(io.Discard, resp.Body)
	return resp.StatusCode
}
