package hosts

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/goproxytest"
)

// toyBuild builds a small stand-in for golangci-lint from a proxy on loopback,
// and fails the test if a temporary file is left.
func toyBuild(t *testing.T) Build {
	host := golangciLint
	host.module, host.Version, host.pins = "example.com/toy", "v1.0.0", []string{"example.com/lib"}
	host.patches = []patch{{"cmd/golangci-lint/main.go", "unpatched", "patched"}}

	proxy, err := goproxytest.NewServer("testdata/proxy", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	temp := t.TempDir()
	for name, value := range map[string]string{
		"GOPROXY": proxy.URL, "GONOPROXY": "none", "GOSUMDB": "off", "GOMODCACHE": t.TempDir(),
		"TMPDIR": temp, "TMP": temp,
		// Neither of these may reach the build.
		"GOFLAGS": "-modcacherw -mod=vendor", "GOWORK": filepath.Join(temp, "go.work"),
	} {
		t.Setenv(name, value)
	}
	t.Cleanup(func() {
		if left, err := os.ReadDir(temp); len(left) > 0 || err != nil {
			t.Errorf("left in the temporary folder: %v (%v)", left, err)
		}
	})
	output := filepath.Join(t.TempDir(), "new folder", "toy.exe")
	return Build{Host: host, Version: host.Version, Source: Source{Version: "v0.1.0"}, Output: output, Progress: io.Discard}
}

func buildAndRun(t *testing.T, b Build) string {
	t.Helper()
	if err := b.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(b.Output).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func writeFile(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestBuildFromPublishedVersion(t *testing.T) {
	b := toyBuild(t)
	var progress strings.Builder
	b.Version, b.Progress = "v1.0", &progress
	want := regexp.MustCompile(`^published\npatched pinned 1\.0\.0\+retryvet\.[0-9a-f]{12} \(unknown\)\n$`)
	if got := buildAndRun(t, b); !want.MatchString(got) {
		t.Errorf("the program printed %q, want %s", got, want)
	}
	if !strings.Contains(progress.String(), "[2/4] Adding retryvet v0.1.0\n") {
		t.Errorf("progress does not name the source:\n%s", &progress)
	}
}

// golangci-lint would serve stale reports under an unchanged version, and lose its cache under a changed one.
func TestVersionFollowsCheckout(t *testing.T) {
	b := toyBuild(t)
	dir := filepath.Join(t.TempDir(), "my checkout")
	writeFile(t, filepath.Join(dir, "go.mod"), "module "+retryvet+"\n")
	var err error
	if b.Source, err = Checkout(dir); err != nil {
		t.Fatal(err)
	}
	versionWith := func(text string) string {
		writeFile(t, filepath.Join(dir, "analyzers/plugin/plugin.go"), "package plugin\n"+text)
		return buildAndRun(t, b)
	}
	first, again, changed := versionWith("func F() int { return 1 }"), versionWith("func F() int { return 1 }"), versionWith("func F() int { return 2 }")
	if first != again || first == changed {
		t.Errorf("first %q, unchanged %q, changed %q", first, again, changed)
	}
}

func TestFailureSaysWhatToDo(t *testing.T) {
	for _, test := range []struct {
		name          string
		spoil         func(*testing.T, *Build)
		cause, advice string
	}{
		{"no Go", func(t *testing.T, _ *Build) { t.Setenv("PATH", "") }, "not found", "install Go"},
		{"no proxy", func(t *testing.T, _ *Build) { t.Setenv("GOPROXY", "off") }, "GOPROXY=off", "go env GOPROXY"},
		{"no such release", func(_ *testing.T, b *Build) { b.Version = "v1.9.0" }, "example.com/toy@v1.9.0", "leave out -version to build v1.0.0"},
		{"unfit release", func(_ *testing.T, b *Build) { b.Version = "v1.1.0" }, `has "unpatched" 0 times`, "leave out -version to build v1.0.0"},
		{"unpublished retryvet", func(_ *testing.T, b *Build) { b.Source.Version = "v0.2.0" }, "retryvet@v0.2.0", "-src DIR"},
		{"compile error", func(_ *testing.T, b *Build) { b.Host.pins = nil }, "undefined: lib.Old", "builds with this Go"},
	} {
		t.Run(test.name, func(t *testing.T) {
			b := toyBuild(t)
			writeFile(t, b.Output, "the last build")
			test.spoil(t, &b)
			err := b.Run(t.Context())
			if err == nil || !strings.Contains(err.Error(), test.cause) || !strings.Contains(err.Error(), test.advice) {
				t.Errorf("got %v\nwant the cause %q and the advice %q", err, test.cause, test.advice)
			}
			if data, err := os.ReadFile(b.Output); string(data) != "the last build" {
				t.Errorf("the output now holds %q (%v)", data, err)
			}
		})
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestInterrupt(t *testing.T) {
	b := toyBuild(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	b.Progress = writerFunc(func(p []byte) (int, error) {
		if strings.Contains(string(p), "Compiling") {
			cancel()
		}
		return len(p), nil
	})
	if err := b.Run(ctx); err == nil || err.Error() != "interrupted" {
		t.Errorf("got %v, want interrupted", err)
	}
}

func TestDefaultSource(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	writeFile(t, "go.mod", "module example.com/service\n")
	if got, err := DefaultSource("v1.2.3"); got != (Source{Version: "v1.2.3"}) {
		t.Errorf("in another module: got %v, %v", got, err)
	}
	for _, own := range []string{"", "(devel)", "v1.2.3+dirty"} {
		if _, err := DefaultSource(own); err == nil || !strings.Contains(err.Error(), "-src") {
			t.Errorf("version %q: got %v, want advice to use -src", own, err)
		}
	}
	writeFile(t, "go.mod", "module "+retryvet+"\r\n")
	if got, err := DefaultSource("v1.2.3"); got.Dir != dir {
		t.Errorf("in a checkout: got %v, %v", got, err)
	}
}
