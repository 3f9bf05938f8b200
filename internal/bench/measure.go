//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A cost is what a process and all its descendants used.
type cost struct {
	seconds   float64 // of CPU, user and system
	megabytes float64 // the highest sum of their resident memory
}

// measure runs a linter, for which exit status 1 is no failure.
func measure(cmd *exec.Cmd) (c cost, err error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		return c, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for samples := time.Tick(20 * time.Millisecond); ; {
		select {
		case <-samples:
			c.megabytes = max(c.megabytes, float64(residentPages(strconv.Itoa(cmd.Process.Pid))*os.Getpagesize())/(1<<20))
		case err := <-done:
			if err != nil && cmd.ProcessState.ExitCode() != 1 {
				return c, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
			}
			c.seconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			return c, nil
		}
	}
}

// residentPages sums over a process tree. A process that has just ended counts as nothing.
func residentPages(pid string) (pages int) {
	statm, _ := os.ReadFile("/proc/" + pid + "/statm")
	fmt.Sscan(string(statm), new(int), &pages)
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			// Until it starts its own program, a child shows the memory of its parent.
			if own, _ := os.ReadFile("/proc/" + child + "/statm"); !bytes.Equal(own, statm) {
				pages += residentPages(child)
			}
		}
	}
	return pages
}
