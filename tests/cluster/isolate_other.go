//go:build !linux

package cluster

import (
	"os/exec"
	"syscall"
)

func diesWithParent() *syscall.SysProcAttr { return nil }

// Isolated returns a command that fails: only Linux has namespaces.
func Isolated(...string) *exec.Cmd { return exec.Command("false") }

// RemoveCgroups has nothing to do.
func RemoveCgroups(string) {}
