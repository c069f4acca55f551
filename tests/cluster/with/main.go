// Command with runs a command against a throwaway cluster, and then removes the cluster.
//
// SETTLED_CLUSTER chooses the cluster: "real" has a kubelet and needs root, "simulated" has none, and
// anything else is the path of a kubeconfig. The default is real where that is possible.
// The command gets KUBECONFIG, the tools on its PATH, and the variables in exports.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/cluster/standin"
)

// inside is set, to the cluster's folder, for the copy of this command that runs in the namespaces.
const inside = "SETTLED_CLUSTER_DIR"

func main() {
	klog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(max(1, exit.ExitCode()))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cluster:", err)
		os.Exit(1)
	}
}

func mode() string {
	if chosen := os.Getenv("SETTLED_CLUSTER"); chosen != "" {
		return chosen
	}
	if _, err := exec.LookPath("apt-get"); err == nil && os.Geteuid() == 0 && cluster.Isolated("true").Run() == nil {
		return "real"
	}
	return "simulated"
}

func run(ctx context.Context, command []string) error {
	switch {
	case len(command) == 0:
		return errors.New("usage: with COMMAND..., or with --mode")
	case command[0] == "--mode":
		fmt.Println(mode())
		return nil
	case os.Getenv(inside) != "":
		c, err := cluster.StartWithNode(ctx, os.Getenv(inside), os.Getenv("SETTLED_TEST_BINARY"))
		if err != nil {
			return err
		}
		_ = os.Unsetenv(inside) // the name is valid
		return use(ctx, c, "real", command)
	}
	chosen := mode()
	if chosen != "real" && chosen != "simulated" {
		path, err := filepath.Abs(chosen)
		if _, statErr := os.Stat(path); err != nil || statErr != nil {
			return fmt.Errorf("SETTLED_CLUSTER: expected real, simulated or the path of a kubeconfig: %w", errors.Join(err, statErr))
		}
		return attach(exec.CommandContext(ctx, "env", append(exports(path, "foreign", ""), command...)...)).Run()
	}
	dir, err := os.MkdirTemp("", "settled-cluster-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	fmt.Fprintf(os.Stderr, "cluster: starting one with a %s node\n", chosen)
	if chosen == "real" {
		return isolate(ctx, dir, command)
	}
	c, err := cluster.Start(ctx, dir)
	if err != nil {
		return err
	}
	defer c.Stop()
	if err := c.StartControllers(); err != nil {
		return err
	}
	return use(ctx, c, chosen, command)
}

func isolate(ctx context.Context, dir string, command []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	defer cluster.RemoveCgroups(dir)
	cmd := attach(cluster.Isolated(append([]string{self}, command...)...))
	cmd.Env = append(os.Environ(), inside+"="+dir)
	if err := cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	return cmd.Wait()
}

func use(ctx context.Context, c *cluster.Cluster, kind string, command []string) error {
	if err := standin.Start(ctx, c.Config, kind == "simulated"); err != nil {
		return err
	}
	if err := c.AwaitNode(ctx); err != nil {
		return err
	}
	return attach(exec.CommandContext(ctx, "env", append(exports(c.Kubeconfig, kind, cluster.Registry), command...)...)).Run()
}

// exports returns the arguments of env. Nothing of the user's may point the command at another cluster.
func exports(kubeconfig, kind, registry string) []string {
	var args []string
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		proxy := strings.HasSuffix(strings.ToUpper(name), "_PROXY") && kind != "foreign"
		if proxy || strings.HasPrefix(name, "K8S_AUTH_") || strings.HasPrefix(name, "KUBERNETES_") ||
			strings.HasPrefix(name, "HELM_") {
			args = append(args, "-u", name)
		}
	}
	path := []string{
		cluster.Tool("ansible", "bin"), cluster.Tool("k8s", "bin"), cluster.Tool("oc", "bin"), os.Getenv("PATH"),
	}
	return append(
		args, "KUBECONFIG="+kubeconfig, "SETTLED_TEST_CLUSTER="+kind, "SETTLED_TEST_REGISTRY="+registry,
		"PATH="+strings.Join(path, ":"),
	)
}

func attach(cmd *exec.Cmd) *exec.Cmd {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd
}
