package pods

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/lazy"
)

// The kubelet's words for a volume that is not optional (kubernetes pkg/volume: configmap, secret and projected).
var missingConfig = lazy.Regexp(
	`(configmap|secret)s? "([a-z0-9][a-z0-9.-]*)" not found|references non-existent (?:config|secret) key`)

// HoldsConfig reports whether a volume is made from a ConfigMap or a Secret. The one that every pod is given
// for its service account does not count.
func HoldsConfig(volume corev1.Volume) bool {
	return volume.ConfigMap != nil || volume.Secret != nil ||
		(volume.Projected != nil && !strings.HasPrefix(volume.Name, "kube-api-access-"))
}

// mayAwaitConfig reports whether the pod has such a volume, and the kubelet may have yet to mount it.
func mayAwaitConfig(pod *corev1.Pod) bool {
	all := containersOf(pod)
	begun := func(c container) bool {
		return c.lastExit() != nil || (c.waitingFor() != "ContainerCreating" && c.waitingFor() != "PodInitializing")
	}
	return len(all) > 0 && !slices.ContainsFunc(all, begun) && slices.ContainsFunc(pod.Spec.Volumes, HoldsConfig) &&
		Condition(pod, corev1.PodReadyToStartContainers).Status != corev1.ConditionTrue
}

// mountFault finds a volume whose ConfigMap, Secret or key is missing, which the pod's status does not show.
// The kubelet tries again after up to two minutes, so its event may be outdated. The fault is due only if the object
// is seen to be absent or, where that cannot be seen, if a try fails after the grace.
func mountFault(c *rule.Context, pod *corev1.Pod, record *podRecord) (f verdict.Finding) {
	var events []*corev1.Event
	if mayAwaitConfig(pod) {
		events, _ = eventsOf(c, pod, "FailedMount")
	}
	var failure *corev1.Event
	var absent bool
	for _, event := range events {
		match := missingConfig().FindStringSubmatch(event.Message)
		if match == nil {
			continue
		}
		seen := readConfig(c, pod.Namespace, match[1], match[2])
		if absent = seen.State == object.Loaded && seen.One() == nil; absent {
			failure = event
			break
		}
		if seen.One() == nil && (failure == nil || verdict.LastSeen(event).After(verdict.LastSeen(failure))) {
			failure = event
		}
	}
	if failure == nil {
		record.mountClock = rule.FaultClock{}
		return f
	}
	f = about(pod, reason.ContainerConfig, verdict.Explained, verdict.Quote(Gist(failure.Message)))
	f.Effect, f.Holdable = "cannot mount a volume", true
	f.FailsAt = record.mountClock.Deadline(c.Now, c.Patience, c.OthersStarting)
	failedAt := c.Now.Add(verdict.LastSeen(failure).Sub(c.ServerTime()) + time.Second) // stamps are cut to the second
	f.AwaitsRetry = !absent && failedAt.Before(f.FailsAt)
	f.Due = !f.AwaitsRetry && rule.Reached(f.FailsAt, c.Now)
	return f
}

// readConfig reads the metadata of what an event names. One about a key names nothing.
func readConfig(c *rule.Context, namespace, kind, name string) object.ReadResult {
	q := object.Query{Namespace: namespace, Name: name, Detail: object.Metadata, Quiet: true}
	switch kind {
	case "configmap":
		q.Resource = object.ConfigMaps
	case "secret":
		q.Resource = object.Secrets
	default:
		return object.ReadResult{}
	}
	return c.Read(q)
}
