package report

import (
	"fmt"
	"slices"

	"settled.k8s/module_utils/explain/change"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
)

func configNames(refs []object.Ref) []string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = redact.Clean(ref.Short())
	}
	return names
}

// staleWarning is empty unless r's pods run on older data than the task's.
func (rep Reporter) staleWarning(r *outcome.Result) string {
	if len(r.Config.Stale) == 0 {
		return ""
	}
	k := rep.Kubectl
	return fmt.Sprintf("the data of %s has changed since %s started. %s", phrase.Some(configNames(r.Config.Stale), 5),
		phrase.Count(len(r.Config.Pods), "pod"), phrase.Join(" ", k.restart(r), k.caveat()))
}

// restart says how to replace the pods whose configuration is stale.
func (k Kubectl) restart(r *outcome.Result) string {
	subject := subjectOf(r)
	words := []string{"delete", "pod"}
	switch workload := registry.Spelled(subject.Spelling()).Workload; {
	case subject.Kind == object.Pods.Kind && len(r.Clues.Object.GetOwnerReferences()) == 0:
		return "Delete the pod, and apply it again"
	case workload.Versioned:
		words = []string{"rollout", "latest", subject.Short()}
	case !r.Config.ByDeletion && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, subject.Kind):
		words = []string{"rollout", "restart", subject.Short()}
	default:
		words = append(words, r.Config.Pods[:min(len(r.Config.Pods), maxPods)]...)
	}
	return "To restart: " + k.command(program(r), subject.Namespace, words...)
}

// differences lists what r's pods have that those before them had not, the configuration first.
func differences(r *outcome.Result) (all []string) {
	for _, name := range configNames(r.Config.Changed) {
		all = append(all, "data of "+name)
	}
	update := r.Rollout.Update
	if update == nil || (len(all) > 0 && change.OnlyRestarted(update.From(), update.To)) {
		return all
	}
	return append(all, change.Between(update.From(), update.To)...)
}
