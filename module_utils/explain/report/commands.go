package report

import (
	"al.essio.dev/pkg/shellescape"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/redact"
)

// Kubectl writes the commands that a report suggests.
type Kubectl struct {
	// Kubeconfig and Context are those that the task named.
	Kubeconfig, Context string
	// Elsewhere is set if the task reached its cluster in a way that no flag can repeat, and Remote if it ran on
	// another host than the reader's.
	Elsewhere, Remote bool
}

// mayWrite reports whether a command is sure to go to the task's cluster.
func (k Kubectl) mayWrite() bool { return !k.Elsewhere && !k.Remote }

// caveat says what keeps a command from running as it is printed, or is empty.
func (k Kubectl) caveat() string {
	switch {
	case k.Elsewhere:
		return "(point it at the task's cluster first: as it is, it may reach another)"
	case k.Remote:
		return "(on the host that ran the task)"
	}
	return ""
}

func (k Kubectl) command(program, namespace string, words ...string) string {
	line := []string{program}
	if k.Kubeconfig != "" {
		line = append(line, "--kubeconfig", k.Kubeconfig)
	}
	if k.Context != "" && program == "helm" {
		line = append(line, "--kube-context", k.Context)
	} else if k.Context != "" {
		line = append(line, "--context", k.Context)
	}
	if namespace != "" {
		line = append(line, "-n", namespace)
	}
	return redact.Clean(shellescape.QuoteCommand(append(line, words...)))
}

// program is oc for the kinds that only it can roll out.
func program(r *outcome.Result) string {
	if registry.Spelled(r.Subject.Spelling()).Workload.Versioned {
		return "oc"
	}
	return "kubectl"
}

// next returns the command that mends r's trouble if there is just one, and else the one that shows more of it.
func (k Kubectl) next(r *outcome.Result) string {
	subject := subjectOf(r)
	run := func(words ...string) string { return k.command(program(r), subject.Namespace, words...) }
	var f verdict.Finding
	if len(r.Clues.Findings) > 0 && !r.Clues.Findings[0].Gone {
		f = r.Clues.Findings[0]
	}
	pod := object.Pods.Ref(f.Pod.Namespace, f.Pod.Name)
	switch kind := qualified(subject); {
	case r.Reason == reason.Unreachable:
		return k.command("kubectl", "", "cluster-info")
	case r.Reason == reason.UnknownKind:
		return k.command("kubectl", "", "api-resources")
	case r.Clues.AtFault.Kind != "" && r.Clues.AtFault.Name == "":
		return k.command(program(r), "", "get", r.Clues.AtFault.Short())
	case r.Clues.AtFault.Name != "":
		return k.command(program(r), r.Clues.AtFault.Namespace, "describe", r.Clues.AtFault.Short())
	case subject.APIVersion == "" && subject.Name != "" && r.Listing.Details != nil:
		return k.command("helm", subject.Namespace, "history", subject.Name)
	case r.Reason == reason.NotFound || r.Reason == reason.Deleted || subject.Name == "":
		return run("get", kind)
	case r.Listing.Gone: // a hook that Helm has deleted
		return run("get", "events")
	case r.Reason == reason.Paused && k.mayRollOut(r):
		return run("rollout", "resume", subject.Short())
	case f.AtFault.Kind != "" && f.AtFault.Name == "":
		return run("get", f.AtFault.Short())
	case f.AtFault.Name != "":
		return k.command(program(r), f.AtFault.Namespace, "describe", f.AtFault.Short())
	case r.Reason == reason.BlockedByOldPod && r.State == verdict.Failed && k.mayWrite():
		return run("delete", pod.Short())
	case f.Run != verdict.NoRun && f.ExitCode == nil && r.Logs.Of(f).Recent == "":
		return run("describe", pod.Short())
	case f.Run == verdict.PreviousRun:
		return run("logs", pod.Name, "-c", f.Container, "--previous")
	case f.Run == verdict.LatestRun:
		return run("logs", pod.Name, "-c", f.Container)
	case f.Reason == reason.Unschedulable && f.Snapshot != nil && len(f.Snapshot.Spec.SchedulingGates) == 0:
		return k.command(program(r), "", "describe", "nodes")
	case f.Snapshot != nil:
		return run("describe", pod.Short())
	default:
		return run("describe", kind+"/"+subject.Name)
	}
}

// qualified names a kind with its group, if kubectl might take another for it.
func qualified(ref object.Ref) string {
	ref.Name = ""
	if _, group, _, _ := ref.Spelling().Parts(); group != "" && !apis.BuiltIn(ref.Spelling()) {
		return ref.Short() + "." + group
	}
	return ref.Short()
}

// mayRollOut reports whether "kubectl rollout" is the way to change r. Helm or an operator would undo its work.
func (k Kubectl) mayRollOut(r *outcome.Result) bool {
	kind := registry.Spelled(r.Subject.Spelling())
	return k.mayWrite() && !r.Listing.Managed && (kind.Workload.History != nil || kind.Workload.Versioned)
}
