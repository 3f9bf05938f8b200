package retryvet_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// TestExample runs the bundled example against a failing shop, before and after
// retryvet -fix, and checks what the README shows of that.
func TestExample(t *testing.T) {
	dir := t.TempDir()
	retryvet := filepath.Join(t.TempDir(), "retryvet.exe")
	run(t, ".", 0, "go", "build", "-o", retryvet, "./cmd/retryvet")
	must(t, os.CopyFS(dir, os.DirFS("testdata/example")))
	run(t, dir, 0, "go", "mod", "init", "example")
	t.Setenv("RETRYVET_CACHE", t.TempDir())

	before, ended := visitShop(t, dir)
	if ended {
		t.Error("the example as it is written gave up, or got its order through")
	}
	diff := run(t, dir, 1, retryvet, "-diff")
	run(t, dir, 0, retryvet, "-fix", "-fixes=all")
	run(t, dir, 0, retryvet)
	run(t, dir, 0, "go", "vet")
	after, ended := visitShop(t, dir)
	if !ended {
		t.Error("the fixed example did not end")
	}

	shownInReadme(t, "diff", diff)
	shownInReadme(t, "", "before\n"+before+"  ...and so on for ever\n\nafter\n"+after)
}

// patience is how many requests the shop takes before it calls the retry endless.
const patience = 5

// A shop is down for its first two requests, and then takes any order that is not empty.
type shop struct {
	stop context.CancelFunc

	mu   sync.Mutex
	log  []string
	keys []string
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a failed read shows in the log
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.log) == patience {
		s.stop()
		return
	}
	status := http.StatusCreated
	if len(s.log) < 2 {
		status = http.StatusServiceUnavailable
	} else if len(body) == 0 {
		status = http.StatusBadRequest
	}
	key := "no key"
	if value := r.Header.Get("Idempotency-Key"); value != "" {
		if !slices.Contains(s.keys, value) {
			s.keys = append(s.keys, value)
		}
		key = fmt.Sprintf("key #%d", slices.Index(s.keys, value)+1)
	}
	if len(body) == 0 {
		body = []byte("(empty body)")
	}
	s.log = append(s.log, fmt.Sprintf("  %s %s  %s  %-14s  -> %d %s\n", r.Method, r.URL, key, body, status, http.StatusText(status)))
	w.WriteHeader(status)
}

// visitShop runs the program in dir. It returns the shop's log, and whether the program succeeded before the shop lost patience.
func visitShop(t *testing.T, dir string) (log string, ended bool) {
	program := filepath.Join(t.TempDir(), "example.exe")
	run(t, dir, 0, "go", "build", "-o", program)

	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	s := &shop{stop: stop}
	server := httptest.NewUnstartedServer(s)
	server.Config.SetKeepAlivesEnabled(false) // on a reused connection net/http can hide a spent body
	server.Start()
	out, err := exec.CommandContext(ctx, program, server.URL+"/orders").CombinedOutput()
	if err != nil && ctx.Err() == nil {
		t.Errorf("the example failed: %v\n%s", err, out)
	}
	server.Close()
	return strings.Join(s.log, ""), ctx.Err() == nil
}

// shownInReadme checks that text is a whole code block of the README.
func shownInReadme(t *testing.T, language, text string) {
	t.Helper()
	readme, err := os.ReadFile("README.md")
	must(t, err)
	if block := "```" + language + "\n" + text + "```"; !strings.Contains(string(readme), block) {
		t.Errorf("README.md should show:\n%s", block)
	}
}

// run returns the standard output of a command that must exit with a status.
func run(t *testing.T, dir string, status int, name string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	if got := cmd.ProcessState.ExitCode(); got != status {
		t.Fatalf("%s exited %d, want %d:\n%s%s", cmd, got, status, &stdout, &stderr)
	}
	return stdout.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
