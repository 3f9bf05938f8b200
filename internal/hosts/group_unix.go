//go:build unix

package hosts

import (
	"os/exec"
	"syscall"
)

// cancelAsGroup makes cancelling cmd end its children too. They can no longer ask at the terminal.
func cancelAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
