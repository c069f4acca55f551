package cause

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// claimUsers has a finding for each pod that keeps a deleted claim, and none for any other verdict. Every pod with a
// node does, even one that has ended (kubernetes pkg/controller/volume/pvcprotection).
// No selector finds them, so the namespace's pods are read, and only at the end of the wait.
func (f *Finder) claimUsers(v verdict.Verdict) (findings []verdict.Finding) {
	claim := object.PersistentVolumeClaims.Ref(v.Subject.Namespace, v.Subject.Name)
	if !f.final || v.Reason != reason.Terminating || v.Subject != claim {
		return nil
	}
	q := object.Query{Resource: object.Pods, Namespace: claim.Namespace, Detail: object.Outline}
	seen, _ := f.within(fewNamespaces, object.Query{Resource: object.Pods}, q)
	for _, pod := range object.Items[*corev1.Pod](seen) {
		if pod.Spec.NodeName != "" && slices.Contains(claimsOf(pod), claim.Name) {
			findings = append(findings, pods.KeepsClaim(pod))
		}
	}
	return findings
}
