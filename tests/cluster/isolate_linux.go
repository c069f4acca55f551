package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// Isolated returns a command that runs in new network, mount and PID namespaces. It has no route out,
// and leaves no process behind. The shell is there to reap the orphans of the container runtime.
func Isolated(args ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{"-c", `"$@"; exit $?`, "sh"}, args...)...)
	cmd.SysProcAttr = diesWithParent()
	cmd.SysProcAttr.Cloneflags, cmd.SysProcAttr.Unshareflags = syscall.CLONE_NEWPID|syscall.CLONE_NEWNET, syscall.CLONE_NEWNS
	return cmd
}

// RemoveCgroups removes what the containers of the cluster in dir have left outside its namespaces.
func RemoveCgroups(dir string) {
	containers, _ := os.ReadDir(filepath.Join(dir, "containerd", "io.containerd.runtime.v2.task", "k8s.io"))
	for _, container := range containers {
		for _, pattern := range []string{"/sys/fs/cgroup/*/k8s.io/", "/sys/fs/cgroup/k8s.io/"} {
			groups, _ := filepath.Glob(pattern + container.Name())
			for _, group := range groups {
				_ = os.Remove(group) // one that is in use stays
			}
		}
	}
}
