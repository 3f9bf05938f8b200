//go:build linux

// Bench measures retryvet beside golangci-lint on a module, and prints a table.
//
//	go run ./internal/bench [-retryvet FILE] [-peer FILE] FOLDER
//	go run ./internal/bench [-retryvet FILE] -scale
//
// It works on a copy of the folder, with caches of its own. It reads /proc, so it needs Linux.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	if os.Getenv(noopEnv) != "" {
		noop()
		return
	}
	ours := flag.String("retryvet", "retryvet", "the retryvet `program`")
	peer := flag.String("peer", "golangci-lint", "the golangci-lint `program`")
	scale := flag.Bool("scale", false, "measure what ten times the code costs, in place of a folder")
	if flag.Parse(); *scale != (flag.NArg() == 0) || flag.NArg() > 1 {
		log.Fatal("usage: bench [-retryvet FILE] [-peer FILE] FOLDER | -scale")
	}
	scratch, err := os.MkdirTemp("", "retryvet-bench-")
	if err != nil {
		log.Fatal(err)
	}
	b := bench{filepath.Join(scratch, "module"), filepath.Join(scratch, "go"), filepath.Join(scratch, "linters")}
	if *scale {
		err = b.scale(*ours)
	} else {
		err = b.compare(*ours, *peer, flag.Arg(0))
	}
	if err = errors.Join(err, os.RemoveAll(scratch)); err != nil {
		log.Fatal(err)
	}
}

// A bench is a copy of a module, beside the caches of Go and of the linters.
type bench struct {
	module, goCache, lintCaches string
}

func (b bench) compare(ours, peer, folder string) error {
	if err := os.CopyFS(b.module, os.DirFS(folder)); err != nil {
		return err
	}
	code, err := survey(b.module)
	if err != nil {
		return err
	}
	fmt.Printf("%s: %d lines; %d lines in %d packages with its dependencies, not counting the standard library. The edit is to %s.\n\n",
		filepath.Base(folder), code.ownLines, code.lines, code.packages, code.popularName)

	self, err := os.Executable()
	if err != nil {
		return err
	}
	// Unlike ./..., this leaves out nested modules, as the peer does.
	pattern := code.module + "/..."
	fmt.Println("| Situation | retryvet CPU s | peer CPU s | ratio | retryvet MB | peer MB | ratio | idle driver CPU s |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- | --- |")
	for _, situation := range []struct {
		name    string
		prepare func() error
	}{
		// retryvet runs first, so it gains nothing from what the peer compiles.
		{"all caches empty", func() error { return nil }},
		{"only Go's cache warm", b.emptyLintCaches},
		{"nothing changed", func() error { return nil }},
		{"one file edited", code.edit},
	} {
		if err := situation.prepare(); err != nil {
			return err
		}
		us, err := measure(b.command(ours, pattern))
		if err != nil {
			return err
		}
		them, err := measure(b.command(peer, "run", "--no-config", "--tests=false", "--allow-parallel-runners",
			"--default=none", "--enable=noctx,contextcheck,bodyclose", "./..."))
		if err != nil {
			return err
		}
		driver := b.command(self, pattern)
		driver.Env = append(driver.Env, noopEnv+"=1")
		idle, err := measure(driver)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.1f | %.1f | %.2f | %.0f | %.0f | %.2f | %.1f |\n", situation.name,
			us.seconds, them.seconds, us.seconds/them.seconds, us.megabytes, them.megabytes, us.megabytes/them.megabytes, idle.seconds)
	}
	return nil
}

func (b bench) emptyLintCaches() error { return os.RemoveAll(b.lintCaches) }

func (b bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	// A relative name would otherwise be looked for in the module.
	if abs, err := filepath.Abs(cmd.Path); err == nil {
		cmd.Path = abs
	}
	cmd.Dir = b.module
	cmd.Env = append(cmd.Environ(),
		"GOCACHE="+b.goCache,
		"RETRYVET_CACHE="+filepath.Join(b.lintCaches, "retryvet"),
		"GOLANGCI_LINT_CACHE="+filepath.Join(b.lintCaches, "peer"))
	return cmd
}
