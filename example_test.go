package retryvet_test

import (
	"context"
	"errors"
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
	must(t, os.CopyFS(dir, os.DirFS("testdata/order")))
	run(t, dir, 0, "go", "mod", "init", "example")
	t.Setenv("RETRYVET_CACHE", t.TempDir())

	if keys := visitShop(t, dir); len(keys) != patience || keys[0] != "" {
		t.Errorf("the example as it is written sent the keys %q", keys)
	}
	shownInReadme(t, run(t, dir, 1, retryvet))
	_, diff, _ := strings.Cut(run(t, dir, 1, retryvet, "-diff", "-fixes=all"), "\n func placeOrder")
	shownInReadme(t, "\n func placeOrder"+diff)
	run(t, dir, 0, retryvet, "-fix", "-fixes=all")
	run(t, dir, 0, retryvet)
	run(t, dir, 0, "go", "vet", "./...")
	if keys := visitShop(t, dir); len(keys) != 4 || keys[0] == "" || len(slices.Compact(keys)) != 1 {
		t.Errorf("the fixed example sent the keys %q, want one key four times", keys)
	}
}

// patience is how many requests the shop takes before it calls the retry endless.
const patience = 6

// visitShop runs the program in dir against a shop that never answers, and returns the key of each request.
func visitShop(t *testing.T, dir string) (keys []string) {
	program := filepath.Join(t.TempDir(), "order.exe")
	run(t, dir, 0, "go", "build", "-o", program)

	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var mu sync.Mutex
	shop := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if len(keys) == patience {
			stop()
		} else {
			keys = append(keys, r.Header.Get("Idempotency-Key"))
		}
		panic(http.ErrAbortHandler)
	}))
	if out, err := exec.CommandContext(ctx, program, shop.URL+"/orders").CombinedOutput(); err == nil {
		t.Errorf("the example took a failure for a success:\n%s", out)
	}
	shop.Close()
	return keys
}

// shownInReadme checks that text ends a code block of the README.
func shownInReadme(t *testing.T, text string) {
	t.Helper()
	readme, err := os.ReadFile("README.md")
	must(t, err)
	if block := text + "```"; !strings.Contains(string(readme), block) {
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
