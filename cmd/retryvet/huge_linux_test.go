package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Functions far beyond real code must neither hang nor exhaust memory, nor hide the reports on their neighbours.
func TestHugeFunctions(t *testing.T) {
	const attempt = "if _, err := net.DialTimeout(\"tcp\", addr, time.Second); err == nil { return nil }\n"
	var branches strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&branches, "if flags[%d] { n += %[1]d }\n", i)
	}
	cache := t.TempDir()
	for name, body := range map[string]string{
		"branches": "for {\n" + attempt + branches.String() + "}\n",
		"loops":    strings.Repeat("for i := 0; i < n; i++ {\n"+attempt, 200) + strings.Repeat("}\n", 200) + "return nil\n",
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for file, text := range map[string]string{
				"go.mod":  "module m\n\ngo 1.26\n",
				"a.go":    "package a\n\nimport \"net\"\n\nfunc Dial(addr string) { net.Dial(\"tcp\", addr) }\n",
				"huge.go": "package a\n\nimport (\n\"net\"\n\"time\"\n)\n\nfunc Huge(addr string, n int, flags []bool) error {\n" + body + "}\n",
			} {
				if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute) // only to end a hang
			defer cancel()
			cmd := exec.CommandContext(ctx, "retryvet")
			cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
			cmd.Dir = dir
			cmd.Env = append(cmd.Environ(), "RETRYVET_CACHE="+cache)
			out, err := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != int(reported) || !bytes.Contains(out, []byte("a.go:5:")) {
				t.Fatalf("%v\n%s", err, out)
			}
			if name == "loops" && !bytes.Contains(out, []byte("huge.go:8:6: Huge was not fully analysed, because ")) {
				t.Errorf("Huge is not reported as incomplete in\n%s", out)
			}
			if name == "loops" {
				testIncompleteGate(t, cmd)
			}
			if megabytes := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10; megabytes > 640 {
				t.Errorf("a process took %d MB", megabytes)
			}
		})
	}
}

// testIncompleteGate repeats a run that has an incomplete function, from its cache.
func testIncompleteGate(t *testing.T, first *exec.Cmd) {
	for _, run := range []struct {
		args, prints string
		status       status
	}{
		{"-format github", "::warning file=huge.go,line=8,col=6,title=retryvet/incomplete::", reported},
		{"-format sarif", `"ruleId": "retryvet/incomplete"`, reported},
		{"-json", `"category": "incomplete"`, clean},
		{"-write-baseline base.txt", "Recorded", clean},
		{"-baseline base.txt", "", clean},
	} {
		cmd := exec.CommandContext(t.Context(), "retryvet", strings.Fields(run.args)...)
		cmd.Dir, cmd.Env = first.Dir, first.Env
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != int(run.status) || !bytes.Contains(out, []byte(run.prints)) {
			t.Errorf("retryvet %s: %v\n%s", run.args, cmd.ProcessState, out)
		}
	}
}
