// Package integration tests retryvet in the real hosts. Building them takes
// minutes, so the tests run only when asked:
//
//	go test -timeout 30m ./internal/hosts/integration -hosts
package integration

import (
	"bytes"
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

const checkout = "../../.."

// scratch holds the programs and their caches, which all tests share.
var scratch string

func TestMain(m *testing.M) {
	asked := flag.Bool("hosts", false, "build golangci-lint and gopls, and test retryvet in them")
	if flag.Parse(); *asked {
		var err error
		if scratch, err = os.MkdirTemp("", "retryvet-hosts-"); err != nil {
			log.Fatal(err)
		}
		defer os.RemoveAll(scratch)
		if err := buildPrograms(); err != nil {
			log.Panic(err)
		}
	}
	m.Run()
}

func buildPrograms() error {
	for _, args := range [][]string{
		{"go", "build", "-o", scratch, "./cmd/retryvet"},
		{program("retryvet"), "build", "golangci-lint", "-o", scratch},
		{program("retryvet"), "build", "gopls", "-o", scratch},
	} {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Stderr = checkout, os.Stderr
		if err := cmd.Run(); err != nil {
			return err
		}
	}
	return nil
}

func program(name string) string { return filepath.Join(scratch, name) }

// A module is a copy of testdata/shop.txtar, with the example settings for golangci-lint.
type module struct {
	*testing.T
	dir string
	// sources are the names of its Go files.
	sources []string
}

func newModule(t *testing.T) *module {
	if scratch == "" {
		t.Skip("needs -hosts")
	}
	m := &module{T: t}
	temp, err := filepath.EvalSymlinks(t.TempDir())
	m.check(err)
	m.dir = filepath.Join(temp, "my shop")
	archive, err := txtar.ParseFile("testdata/shop.txtar")
	m.check(err)
	for _, file := range archive.Files {
		if m.write(file.Name, string(file.Data)); strings.HasSuffix(file.Name, ".go") {
			m.sources = append(m.sources, file.Name)
		}
	}
	example, err := os.ReadFile(filepath.Join(checkout, ".golangci.example.yml"))
	m.check(err)
	m.write(".golangci.yml", string(example))
	return m
}

func (m *module) check(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *module) path(name string) string { return filepath.Join(m.dir, name) }

// name is the inverse of path.
func (m *module) name(path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, m.dir+string(filepath.Separator)))
}

func (m *module) read(name string) string {
	m.Helper()
	data, err := os.ReadFile(m.path(name))
	m.check(err)
	return string(data)
}

func (m *module) write(name, text string) {
	m.Helper()
	m.check(os.MkdirAll(filepath.Dir(m.path(name)), 0o777))
	m.check(os.WriteFile(m.path(name), []byte(text), 0o666))
}

// edited returns a file's text with old, which must be in it, replaced.
func (m *module) edited(name, old, new string) string {
	m.Helper()
	before, after, found := strings.Cut(m.read(name), old)
	if !found {
		m.Fatalf("%s lacks %q", name, old)
	}
	return before + new + after
}

func (m *module) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.Context(), args[0], args[1:]...)
	cmd.Dir = m.dir
	// With -trimpath among the flags, go vet would replay the file names of another test's folder.
	cmd.Env = append(cmd.Environ(), "GOPROXY=off", "GOWORK=off", "GOFLAGS=-buildvcs=false")
	for _, cache := range []string{"RETRYVET_CACHE", "GOLANGCI_LINT_CACHE", "GOPLSCACHE"} {
		cmd.Env = append(cmd.Env, cache+"="+filepath.Join(scratch, cache))
	}
	return cmd
}

// run runs a program in the module. It must exit with one of the statuses.
func (m *module) run(statuses []int, args ...string) (stdout, stderr string) {
	m.Helper()
	var out, errOut bytes.Buffer
	cmd := m.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		m.check(err)
	}
	if status := cmd.ProcessState.ExitCode(); !slices.Contains(statuses, status) {
		m.Fatalf("%s: exit status %d, want %v\n%s%s", args, status, statuses, &out, &errOut)
	}
	return out.String(), errOut.String()
}

func exits(statuses ...int) []int { return statuses }
