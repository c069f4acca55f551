// Package cluster starts the throwaway clusters of the tests and the demo, from real binaries.
package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
)

// Pods reach the API server at the first Service address, so no kube-proxy is needed.
const serviceAddress = "10.96.0.1"

// Tool returns the path of something that tests/tools/install has installed.
func Tool(path ...string) string {
	return filepath.Join(append([]string{os.Getenv("SETTLED_TOOLS")}, path...)...)
}

// Cluster is etcd, an API server, and what has been started beside them.
type Cluster struct {
	Dir, Kubeconfig string
	Config          *rest.Config
	Client          kubernetes.Interface
	// Etcd is the URL of its store.
	Etcd string

	// release is the folder of tools that has its Kubernetes.
	release    string
	serverArgs []string
	server     *exec.Cmd
	processes  []*exec.Cmd
}

// FreePort returns a loopback port that nothing listens on.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	address, _ := listener.Addr().(*net.TCPAddr)
	return address.Port, listener.Close()
}

// Start boots etcd and an API server on loopback, with its files in dir. flags go to the API server.
func Start(ctx context.Context, dir string, flags ...string) (*Cluster, error) {
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	return start(ctx, dir, port, append([]string{"--bind-address=127.0.0.1"}, flags...))
}

// StartOld boots Kubernetes 1.17 on loopback, with the controllers that a Deployment needs, and no node.
func StartOld(ctx context.Context, dir string) (*Cluster, error) {
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	c, err := startRelease(ctx, "k8s-1.17", dir, port, []string{"--bind-address=127.0.0.1", "--insecure-port=0"})
	if err != nil {
		return nil, err
	}
	_, err = c.spawn(Tool(c.release, "bin", "kube-controller-manager"),
		"--kubeconfig="+c.Kubeconfig, "--leader-elect=false", "--secure-port=0", "--port=0",
		"--service-account-private-key-file="+c.Path("tls.key"),
		"--controllers=deployment,replicaset,serviceaccount,serviceaccount-token")
	if err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func start(ctx context.Context, dir string, port int, flags []string) (*Cluster, error) {
	return startRelease(ctx, "k8s", dir, port, flags)
}

func startRelease(ctx context.Context, release, dir string, port int, flags []string) (*Cluster, error) {
	etcdPort, err := FreePort()
	if err != nil {
		return nil, err
	}
	c := &Cluster{
		Dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig"), Etcd: "http://127.0.0.1:" + strconv.Itoa(etcdPort),
		release: release,
	}
	if err := c.writeCredentials("https://127.0.0.1:" + strconv.Itoa(port)); err != nil {
		return nil, err
	}
	c.serverArgs = append([]string{
		"--etcd-servers=" + c.Etcd, "--secure-port=" + strconv.Itoa(port),
		"--tls-cert-file=" + c.Path("tls.crt"), "--tls-private-key-file=" + c.Path("tls.key"),
		"--advertise-address=" + serviceAddress, "--service-cluster-ip-range=10.96.0.0/16",
		"--endpoint-reconciler-type=none", "--kubelet-preferred-address-types=InternalIP",
		"--service-account-key-file=" + c.Path("tls.key"), "--service-account-signing-key-file=" + c.Path("tls.key"),
		"--service-account-issuer=https://kubernetes.default.svc",
		"--token-auth-file=" + c.Path("tokens.csv"), "--authorization-mode=RBAC",
	}, flags...)
	_, err = c.spawn(Tool("bin", "etcd"), c.Path("etcd"), c.Etcd)
	if err == nil {
		err = c.StartServer(ctx)
	}
	if err == nil {
		err = c.installDefinitions(ctx)
	}
	if err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

// Path returns the path of one of the cluster's files.
func (c *Cluster) Path(name string) string { return filepath.Join(c.Dir, name) }

func (c *Cluster) writeCredentials(address string) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey(
		"localhost", []net.IP{net.ParseIP("127.0.0.1"), net.ParseIP(serviceAddress)}, nil,
	)
	if err != nil {
		return err
	}
	token := rand.Text()
	c.Config = &rest.Config{
		Host: address, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAFile: c.Path("tls.crt")}, QPS: -1,
	}
	err = errors.Join(
		c.write(
			"tls.crt", string(certificate),
		),
		c.write("tls.key", string(key)),
		c.write("tokens.csv", token+",admin,1,system:masters\n"),
		clientcmd.WriteToFile(api.Config{
			Clusters:       map[string]*api.Cluster{"test": {Server: address, CertificateAuthorityData: certificate}},
			AuthInfos:      map[string]*api.AuthInfo{"admin": {Token: token}},
			Contexts:       map[string]*api.Context{"test": {Cluster: "test", AuthInfo: "admin"}},
			CurrentContext: "test",
		}, c.Kubeconfig),
	)
	if err == nil {
		c.Client, err = kubernetes.NewForConfig(c.Config)
	}
	return err
}

func (c *Cluster) write(name, content string) error {
	return os.WriteFile(c.Path(name), []byte(content), 0o600)
}

// spawn starts a program whose output goes to NAME.log, and which cannot outlive this process.
func (c *Cluster) spawn(program string, args ...string) (*exec.Cmd, error) {
	log, err := os.OpenFile(c.Path(filepath.Base(program)+".log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, diesWithParent()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c.processes = append(c.processes, cmd)
	return cmd, nil
}

// StartServer starts the API server, and waits until it is ready.
func (c *Cluster) StartServer(ctx context.Context) (err error) {
	c.server, err = c.spawn(Tool(c.release, "bin", "kube-apiserver"), c.serverArgs...)
	if err != nil {
		return err
	}
	return c.await(ctx, "kube-apiserver", func() error {
		return c.Client.CoreV1().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

// KillServer ends the API server without warning.
func (c *Cluster) KillServer() { kill(c.server) }

// Stop ends all the cluster's processes.
func (c *Cluster) Stop() {
	for _, cmd := range slices.Backward(c.processes) {
		kill(cmd)
	}
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may have ended already
	_ = cmd.Wait()
}

// await tries until it succeeds. If it never does, the error has the end of the program's log.
func (c *Cluster) await(ctx context.Context, program string, try func() error) error {
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		err := try()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			log, _ := os.ReadFile(c.Path(program + ".log"))
			return fmt.Errorf("%s did not come up: %w\n%s", program, err, log[max(0, len(log)-3000):])
		}
	}
}

// StartControllers adds Kubernetes' controllers and its scheduler.
func (c *Cluster) StartControllers() error {
	common := []string{"--kubeconfig=" + c.Kubeconfig, "--leader-elect=false", "--secure-port=0"}
	_, err := c.spawn(Tool("k8s", "bin", "kube-controller-manager"), append(common,
		"--root-ca-file="+c.Path("tls.crt"), "--service-account-private-key-file="+c.Path("tls.key"),
		"--kube-api-qps=200", "--kube-api-burst=400", "--controllers=*,-node-lifecycle-controller")...)
	if err == nil {
		_, err = c.spawn(Tool("k8s", "bin", "kube-scheduler"), common...)
	}
	return err
}
