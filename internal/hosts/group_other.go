//go:build !unix

package hosts

import "os/exec"

// cancelAsGroup does nothing: Ctrl-C reaches every process of a console.
func cancelAsGroup(*exec.Cmd) {}
