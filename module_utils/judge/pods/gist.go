package pods

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/lazy"
)

// wrappers begin the clauses that the kubelet, containerd, CRI-O and runc put before an error as they pass it up.
// Each repeats the image, or names a step that the next clause implies.
var wrappers = []string{
	"(combined from similar events)", "rpc error", "Error creating",
	"Back-off pulling image ", "ErrImagePull", "Failed to pull image ", "failed to pull and unpack image ",
	"failed to resolve reference ", "failed to resolve image", "failed to do request", `Head "`,
	"initializing source ", "unable to pull image or OCI artifact", "pull image err", "Error response from daemon",
	"failed to create containerd task", "failed to create shim task", "OCI runtime create failed", "runc create failed",
	"unable to start container process", "error during container init",
	"failed to exec in container", "failed to start exec ", "OCI runtime exec failed", "exec failed",
}

// OpenShift lists each security context constraint that it has not even tried.
var untriedConstraint = lazy.Regexp(`provider "[^"]+": Forbidden: not usable by user or serviceaccount(, )?`)

// podFolder is where the kubelet keeps a pod's volumes.
var podFolder = lazy.Regexp(`/[^\s"]*/pods/[0-9a-f-]{36}/`)

// Gist returns a message of the kubelet, the scheduler or a controller without the words that add nothing to it.
func Gist(message string) string {
	message, _, _ = strings.Cut(message, "; artifact err: ") // CRI-O's second try, which fails alike
	message = podFolder().ReplaceAllString(message, ".../")
	if untriedConstraint().MatchString(message) {
		tidy := strings.NewReplacer(", ]", "]", "constraint: []", "constraint: none is usable by the service account")
		message = tidy.Replace(untriedConstraint().ReplaceAllString(message, ""))
	}
	// The scheduler goes on to say that it has found no device to free and no pod to preempt.
	if strings.Contains(message, " nodes are available: ") {
		for _, tail := range []string{". no new claims", ". still not schedulable", ". preemption: ", ". not found"} {
			message, _, _ = strings.Cut(message, tail)
		}
	}
	var kept []string
	for clause := range strings.SplitSeq(strings.TrimSpace(message), ": ") {
		if _, description, found := strings.Cut(clause, " desc = "); found && strings.HasPrefix(clause, "code = ") {
			clause = description
		}
		if !slices.ContainsFunc(wrappers, func(start string) bool { return strings.HasPrefix(clause, start) }) {
			kept = append(kept, clause)
		}
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.Join(kept, ": "), ": unknown"), ".")
}

// PullFailure says once which image cannot be pulled, and why. The kubelet reports the image of a volume as a
// trouble of the container's.
func PullFailure(pod *corev1.Pod, image, message string) verdict.Words {
	for _, volume := range pod.Spec.Volumes {
		if volume.Image != nil && strings.Contains(message, volume.Image.Reference) && !strings.Contains(message, image) {
			image = volume.Image.Reference
		}
	}
	why := cmp.Or(Gist(message), message)
	name, rest, found := strings.Cut(why, ": ")
	if found && strings.Contains(name, image) && !strings.Contains(name, " ") {
		why = rest
	}
	return verdict.Say("failed to pull %s", image).Because(why)
}
