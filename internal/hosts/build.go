package hosts

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A Build makes one host.
type Build struct {
	Host Host
	// Version is the host's: a release, or any query that the go command knows, such as "latest".
	Version string
	Source  Source
	// Output is the absolute name of the program to write.
	Output string
	// Progress is told of each step.
	Progress io.Writer

	temp string
}

// Run writes the program, and leaves nothing else outside the go command's caches.
func (b Build) Run(ctx context.Context) (err error) {
	if _, err := exec.LookPath("go"); err != nil {
		return fmt.Errorf("%w\ninstall Go from https://go.dev/dl", err)
	}
	if err := os.MkdirAll(filepath.Dir(b.Output), 0o777); err != nil {
		return fmt.Errorf("%w\nname another file with -o", err)
	}
	if b.temp, err = os.MkdirTemp("", "retryvet-build-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.temp)) }()

	const proxy = "check that the go command can reach its module proxy (go env GOPROXY)"
	dir := filepath.Join(b.temp, b.Host.Name)
	var host module
	steps := []struct {
		title, advice string
		run           func() error
	}{
		{
			"Downloading " + b.Host.Name + " " + b.Version, b.advise(proxy),
			func() (err error) { host, err = b.download(ctx); return err },
		},
		{
			"Adding " + b.Source.String(), b.advise("check that there is room in " + os.TempDir()),
			func() error { return b.Host.assemble(dir, os.DirFS(host.Dir), b.Source) },
		},
		{
			"Downloading dependencies", b.advise(proxy + ", or name another checkout of retryvet with -src DIR"),
			func() error {
				_, err := output(b.goCommand(ctx, dir, "list", "-mod=mod", "-buildvcs=false", "-deps", b.Host.main))
				return err
			},
		},
		{
			"Compiling, which takes minutes the first time", b.advise("check that retryvet itself builds with this Go, and that -o can be written"),
			func() error { return b.compile(ctx, dir, host.Version) },
		},
	}
	for i, step := range steps {
		fmt.Fprintf(b.Progress, "[%d/%d] %s\n", i+1, len(steps), step.title)
		err := b.await(step.run)
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err != nil {
			return fmt.Errorf("cannot build %s %s: %w\n%s", b.Host.Name, b.Version, err, step.advice)
		}
	}
	return nil
}

// advise puts the likeliest cause of any failure first: a release that was never tried.
func (b Build) advise(advice string) string {
	if b.Version == b.Host.Version {
		return advice
	}
	return fmt.Sprintf("leave out -version to build %s, with which retryvet is tested, or %s", b.Host.Version, advice)
}

// await shows signs of life until a step ends.
func (b Build) await(step func() error) error {
	done := make(chan error)
	go func() { done <- step() }()
	start, ticks := time.Now(), time.Tick(15*time.Second)
	for {
		select {
		case err := <-done:
			return err
		case <-ticks:
			fmt.Fprintf(b.Progress, "      %v\n", time.Since(start).Round(time.Second))
		}
	}
}

// A module is what "go mod download -json" prints.
type module struct{ Version, Dir, Error string }

func (b Build) download(ctx context.Context) (m module, err error) {
	out, err := output(b.goCommand(ctx, b.temp, "mod", "download", "-json", b.Host.module+"@"+b.Version))
	if len(out) == 0 {
		return m, err
	}
	if err := json.Unmarshal(out, &m); err != nil {
		return m, err
	}
	if m.Error != "" {
		return m, errors.New(m.Error)
	}
	return m, err
}

func (b Build) compile(ctx context.Context, dir, version string) error {
	// Without -trimpath the temporary folder would defeat Go's build cache.
	run := func(verb string, args ...string) ([]byte, error) {
		cmd := b.goCommand(ctx, dir, append([]string{verb, "-mod=mod", "-buildvcs=false", "-trimpath"}, args...)...)
		cancelAsGroup(cmd) // the go command would leave its compilers running
		return output(cmd)
	}
	ids, err := run("list", "-deps", "-export", "-f={{.BuildID}}", b.Host.main)
	if err != nil {
		return err
	}
	digest := fmt.Sprintf("%.6x", sha256.Sum256(ids))
	_, err = run("build", "-ldflags=-s -X "+strings.Join(b.Host.variables(version, digest), " -X "), "-o", b.Output, b.Host.main)
	return err
}

func (b Build) goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOTMPDIR="+b.temp)
	return cmd
}

// output returns what the go command prints, even if it fails.
func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("go %s: %w%s", cmd.Args[1], err, complaints(stderr.String()))
	}
	return out, nil
}

// complaints returns the lines that are not progress, each after a line break.
func complaints(stderr string) (text string) {
	for line := range strings.Lines(stderr) {
		if !strings.HasPrefix(line, "go: downloading ") {
			text += "\n" + strings.TrimRight(line, "\r\n")
		}
	}
	return text
}
