package operators

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{Resource: object.Resource{Group: "postgresql.cnpg.io", Kind: "Cluster"}}, Rule: cloudNativePG,
		ReadyWhen: "It is healthy, and has the instances that its spec asks for, each with its image and its latest " +
			"restart; or it is hibernated on purpose",
		Source: "cloudnative-pg/cloudnative-pg internal/controller/cluster_image.go",
	})
}

const (
	// postgresHibernation is both an annotation and a condition.
	postgresHibernation = "cnpg.io/hibernation"
	postgresRestart     = "kubectl.kubernetes.io/restartedAt"
)

// postgresFaults are phases. Any may be about an older spec, so none is taken for final.
var postgresFaults = []string{
	"Failing over", "Invalid cluster definition", "Unable to create required cluster objects",
	"Cluster has incomplete or invalid image catalog", "Cluster is unrecoverable and needs manual intervention",
}

// postgresCluster is what is read of a Cluster of CloudNativePG. It has no observed generation.
type postgresCluster struct {
	Spec struct {
		Instances       int
		ImageName       string
		ImageCatalogRef struct{ Major int }
	}
	Status struct {
		Phase, PhaseReason, CurrentPrimary, TargetPrimary string

		Instances, ReadyInstances int

		// Image is the one asked for. The operator records it first, while the phase is still healthy.
		Image string
		// PGDataImageInfo stays behind Image until a major upgrade has converted the data.
		PGDataImageInfo struct {
			Image        string
			MajorVersion int
		}
	}
}

func cloudNativePG(c *rule.Context, o object.Object) verdict.Verdict {
	var cluster postgresCluster
	if err := object.Decode(o, &cluster); err != nil {
		return c.Base.Wait(reason.NotReady, "cannot be read").Because(err)
	}
	v, s, phase := c.Base, status.Of(o), cluster.Status.Phase
	hibernates := o.GetAnnotations()[postgresHibernation] == "on"
	switch {
	case phase == "":
		return v.Progress("has no status yet")
	case phase == "Waiting for user action":
		v = v.Wait(reason.AwaitingApproval, "awaits approval").Because(fmt.Sprintf(
			"its primary waits for a switchover: kubectl cnpg promote -n %s %s INSTANCE", o.GetNamespace(), o.GetName()))
		return c.FailAfterGrace(v, "switchover")
	case strings.HasPrefix(phase, "Cluster cannot ") || slices.Contains(postgresFaults, phase):
		return v.Wait(reason.Degraded, "is degraded").Because(cluster.summary())
	case hibernates && s.Condition(postgresHibernation).Is("True"):
		return v.Pass("is ready").Warn("it is hibernated, and runs no instance")
	case cluster.oldImage() != "":
		return postgresNotReady(v, "it still runs "+cluster.oldImage())
	case hibernates || !cluster.healthy() || s.Condition("Ready").Is("False"):
		return postgresNotReady(v, cluster.summary())
	}
	if c.Owned {
		selector := workload.SelectorFor(map[string]string{"cnpg.io/cluster": o.GetName()})
		seen := c.Read(object.Query{Resource: object.Pods, Namespace: o.GetNamespace(), Selector: selector, Quiet: true})
		if seen.State == object.Loading {
			return v.Unread(seen)
		}
		for _, pod := range pods.Where(workload.Owned[*corev1.Pod](seen, o), pods.Alive) {
			if lack := cluster.outdated(pod, o.GetAnnotations()[postgresRestart]); lack != "" {
				return postgresNotReady(v, "its instance "+pod.Name+" "+lack)
			}
		}
	}
	if archiving := s.Condition("ContinuousArchiving"); archiving.Is("False") {
		v = v.Warn("%s", archiving)
	}
	return v.Pass("is ready")
}

func postgresNotReady(v verdict.Verdict, why string) verdict.Verdict {
	v.Hints.Starting = true
	return v.Wait(reason.NotReady, "is not ready").Because(why)
}

func (p postgresCluster) healthy() bool {
	s := p.Status
	return s.Phase == "Cluster in healthy state" && s.CurrentPrimary == s.TargetPrimary &&
		s.Instances == p.Spec.Instances && s.ReadyInstances == p.Spec.Instances
}

func (p postgresCluster) summary() string {
	s := p.Status
	return fmt.Sprintf("%d of %d instances are ready; %s",
		s.ReadyInstances, p.Spec.Instances, phrase.Join(": ", s.Phase, s.PhaseReason))
}

// oldImage is the image that the status shows, if that is not the one which the spec asks for.
func (p postgresCluster) oldImage() string {
	data, major := p.Status.PGDataImageInfo, p.Spec.ImageCatalogRef.Major
	switch {
	case data.Image != "" && (data.Image != p.Status.Image || (major != 0 && major != data.MajorVersion)):
		return data.Image
	case p.Spec.ImageName != "" && p.Spec.ImageName != p.Status.Image:
		return p.Status.Image
	}
	return ""
}

// outdated says why the operator is going to restart an instance, as its cluster_upgrade.go decides, or returns "".
func (p postgresCluster) outdated(pod *corev1.Pod, restart string) string {
	current := func(container corev1.Container) bool { return container.Image == p.Status.Image }
	switch {
	case p.Status.Image != "" && !slices.ContainsFunc(pod.Spec.Containers, current):
		return "does not run " + p.Status.Image + " yet"
	case restart != "" && pod.Annotations[postgresRestart] != restart:
		return "has not been restarted yet"
	}
	return ""
}
