package upgrade

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/Masterminds/semver/v3"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/lazy"
)

// stopPatience is how long a Helm that was told to stop has to record that.
const stopPatience = 20 * time.Second

// program is the helm program, and how to run it.
type program struct {
	path string
	env  []string
	// folder is private, and has the files that Helm is given.
	folder  string
	version *semver.Version
}

// helmError is a failure of the program. Its text may quote any value.
type helmError struct{ text string }

func (e helmError) Error() string { return e.text }

// findHelm looks where Ansible's own modules do.
func findHelm(given string) (string, error) {
	candidates := []string{given}
	if given == "" {
		candidates = []string{"helm", "/sbin/helm", "/usr/sbin/helm", "/usr/local/sbin/helm"}
	}
	var first error
	for _, candidate := range candidates {
		path, err := exec.LookPath(candidate)
		if err == nil {
			return path, nil
		}
		if first == nil {
			first = err
		}
	}
	return "", reason.InvalidArguments.Errorf("cannot run Helm: %w. Install it, or set helm_upgrade_binary_path", first)
}

var versionNumber = lazy.Regexp(`v(\d+\.\d+(?:\.\d+)?)`)

func (p *program) readVersion(ctx context.Context) error {
	out, err := p.run(ctx, "version", "--short")
	if err != nil {
		return err
	}
	if found := versionNumber().FindSubmatch(out); found != nil {
		p.version, _ = semver.NewVersion(string(found[1])) // nil is refused below
	}
	if p.version == nil || !p.atLeast(3, 0) {
		return reason.InvalidArguments.Errorf("%s is not Helm 3 or later", p.path)
	}
	return nil
}

func (p *program) atLeast(major, minor uint64) bool {
	return !p.version.LessThan(semver.New(major, minor, 0, "", ""))
}

// write makes a private file, and returns its path.
func (p *program) write(name string, content []byte) (string, error) {
	path := filepath.Join(p.folder, name)
	return path, os.WriteFile(path, content, 0o600)
}

// run is for a command that writes nothing to the cluster. It returns the standard output.
func (p *program) run(ctx context.Context, args ...string) ([]byte, error) {
	helm, err := p.start(args...)
	if err != nil {
		return nil, err
	}
	select {
	case <-helm.ended:
		return helm.stdout, helm.err
	case <-ctx.Done():
		helm.stop(time.Second)
		return nil, interrupted(ctx)
	}
}

func interrupted(ctx context.Context) error {
	return reason.Interrupted.Errorf("%w", context.Cause(ctx))
}

// process is one run of the program, in a process group of its own: it may be a script around Helm.
type process struct {
	group int
	// ended is closed when the first process has ended, and stdout and err are set. gone is closed when all have.
	ended, gone chan struct{}
	stdout      []byte
	err         error
}

// start gives Helm files to print to. If this process died, a pipe would kill Helm at its next line, which comes just
// before it unlocks the release.
func (p *program) start(args ...string) (*process, error) {
	stdout, errOut := p.unnamedFile()
	stderr, errErr := p.unnamedFile()
	// Each process of the group inherits this pipe, which therefore ends with the last.
	lifeline, held, errPipe := os.Pipe()
	command := exec.Command(p.path, args...) // a context would kill it, and leave the release locked
	command.Env, command.SysProcAttr = append(os.Environ(), p.env...), ownGroup()
	command.Stdout, command.Stderr, command.ExtraFiles = stdout, stderr, []*os.File{held}
	err := errors.Join(errOut, errErr, errPipe)
	if err == nil {
		err = command.Start()
	}
	_ = held.Close()
	if err != nil {
		return nil, fmt.Errorf("cannot run Helm: %w", err)
	}
	helm := &process{group: command.Process.Pid, ended: make(chan struct{}), gone: make(chan struct{})}
	go func() {
		defer close(helm.gone)
		err := command.Wait()
		helm.stdout = drain(stdout)
		if complaint := strings.TrimSpace(string(drain(stderr))); err != nil {
			helm.err = helmError{complaint}
			if complaint == "" {
				helm.err = helmError{err.Error()}
			}
		}
		close(helm.ended)
		_, _ = io.Copy(io.Discard, lifeline)
		_ = lifeline.Close()
	}()
	return helm, nil
}

func (p *program) unnamedFile() (*os.File, error) {
	file, err := os.CreateTemp(p.folder, "")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

func drain(file *os.File) []byte {
	var all bytes.Buffer
	_, _ = io.Copy(&all, io.NewSectionReader(file, 0, 1<<40)) // a part is better than nothing
	_ = file.Close()
	return all.Bytes()
}

// stop ends the group, and reports whether all of it is gone. At SIGTERM, Helm 3.7 and later mark the revision failed
// and exit. They delete nothing, and hooks go on running (helm pkg/action: handleContext, performInstallCtx).
func (p *process) stop(patience time.Duration) bool {
	return p.signal(syscall.SIGTERM, patience) || p.signal(syscall.SIGKILL, time.Second)
}

func (p *process) signal(signal syscall.Signal, patience time.Duration) bool {
	select {
	case <-p.gone: // the group's number may be another's by now
		return true
	default:
	}
	if errors.Is(syscall.Kill(-p.group, signal), syscall.ESRCH) { // only a daemon that has left the group holds the pipe
		<-p.ended
		return true
	}
	select {
	case <-p.gone:
		return true
	case <-time.After(patience):
		return false
	}
}
