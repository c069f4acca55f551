package upgrade

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Settings say what Helm is to deploy, and how. They mean what the options of kubernetes.core.helm do.
type Settings struct {
	Binary string
	// Env sends Helm to the task's cluster. Kubeconfig, if set, is the content of its kubeconfig.
	Env        []string
	Kubeconfig []byte

	Chart, Version, Repository                                     string
	UpdateRepositories, UpdateDependencies, InsecureTLS, PlainHTTP bool

	ValuesFiles []string
	Values      map[string]any
	Set         []SetValue
	// Helm lets ResetValues overrule the other two.
	ResetValues, ReuseValues, ResetThenReuseValues bool

	PostRenderer, ServerSide                                                 string
	CreateNamespace, SkipCRDs, SkipSchema, NoHooks, TakeOwnership, Conflicts bool
	Force, Wait, Atomic                                                      bool
	// HistoryMax is nil, and HookTimeout 0, unless the user has set them.
	HistoryMax  *int
	HookTimeout time.Duration

	WithDiff bool
}

// helmTimeout is Helm's own default for each hook.
const helmTimeout = 5 * time.Minute

// hookTimes returns how long Helm is to wait for a hook, and after how long one that gets nowhere is given up.
// A hook that is working has all of the task's timeout.
func (s Settings) hookTimes(timeout time.Duration) (limit, giveUp time.Duration) {
	timeout = timeout.Round(time.Second)
	return cmp.Or(s.HookTimeout, max(timeout, helmTimeout)), cmp.Or(s.HookTimeout, min(timeout, helmTimeout))
}

// flags is a part of a command line.
type flags []string

func (f *flags) when(set bool, words ...string) {
	if set {
		*f = append(*f, words...)
	}
}

func (f *flags) text(name, value string) { f.when(value != "", name+"="+value) }

// fetchFlags say where the chart is.
func (s Settings) fetchFlags() (f flags) {
	f.text("--version", s.Version)
	f.text("--repo", s.Repository)
	f.when(s.InsecureTLS, "--insecure-skip-tls-verify")
	f.when(s.PlainHTTP, "--plain-http")
	return f
}

// operation is the command that deploys, as far as it decides what is rendered.
func (s Settings) operation(reinstall bool) flags {
	f := flags{"install", "--replace"}
	if !reinstall {
		f = flags{"upgrade", "--install"}
		f.when(s.ResetValues, "--reset-values")
		f.when(s.ReuseValues, "--reuse-values")
		f.when(s.ResetThenReuseValues, "--reset-then-reuse-values")
	}
	f.text("--post-renderer", s.PostRenderer)
	f.when(s.SkipCRDs, "--skip-crds")
	f.when(s.SkipSchema, "--skip-schema-validation")
	f.when(s.TakeOwnership, "--take-ownership")
	return f
}

// writeFlags say how it is applied. installs is set if Helm will install, and reinstall if by that very command.
func (s Settings) writeFlags(helm4, installs, reinstall bool) (f flags) {
	f.when(s.CreateNamespace, "--create-namespace")
	f.when(s.NoHooks, "--no-hooks")
	f.when(s.Wait, "--wait")
	// A second install would uninstall what the first has left, with its volumes.
	f.when(s.Atomic && !reinstall && !helm4, "--atomic")
	f.when(s.Atomic && !reinstall && helm4, "--rollback-on-failure")
	f.when(s.Force && !installs && !helm4, "--force")
	f.when(s.Force && !installs && helm4, "--server-side=false", "--force-replace")
	f.when(s.Conflicts, "--force-conflicts")
	f.when(s.ServerSide != "" && (s.ServerSide != "auto" || !reinstall), "--server-side="+s.ServerSide)
	if s.HistoryMax != nil && !reinstall {
		f = append(f, fmt.Sprint("--history-max=", *s.HistoryMax))
	}
	return f
}

func (s Settings) check(helm4 bool) error {
	switch serverSide := s.ServerSide != "" || s.Conflicts; {
	case serverSide && !helm4:
		return errors.New("server_side and force_conflicts need Helm 4")
	case serverSide && s.Force:
		return errors.New("force does not go with server_side or force_conflicts")
	case s.Conflicts && s.ServerSide == "false":
		return errors.New("force_conflicts does not go with server_side: false")
	}
	return nil
}

// reuses reports whether Helm keeps the last revision's values (helm pkg/action/upgrade.go, reuseValues).
func (s Settings) reuses() bool {
	none := len(s.Values)+len(s.ValuesFiles)+len(s.Set) == 0
	return !s.ResetValues && (s.ReuseValues || s.ResetThenReuseValues || none)
}
