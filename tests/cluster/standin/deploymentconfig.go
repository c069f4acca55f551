package standin

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	openshiftv1 "github.com/openshift/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/tests/cluster"
)

const (
	phaseKey         = openshiftv1.DeploymentStatusAnnotation
	complete, failed = "Complete", "Failed"
)

func controllerName(dc *openshiftv1.DeploymentConfig) string {
	return fmt.Sprintf("%s-%d", dc.Name, dc.Status.LatestVersion)
}

func ended(rc *corev1.ReplicationController) bool {
	return rc.Annotations[phaseKey] == complete || rc.Annotations[phaseKey] == failed
}

// Triggered reports whether the config needs a new version. Only ConfigChange triggers are served.
func Triggered(dc *openshiftv1.DeploymentConfig, latest *corev1.ReplicationController) bool {
	var onChange, unresolved bool
	for _, trigger := range dc.Spec.Triggers {
		onChange = onChange || trigger.Type == openshiftv1.DeploymentTriggerOnConfigChange
		unresolved = unresolved || (trigger.ImageChangeParams != nil && trigger.ImageChangeParams.LastTriggeredImage == "")
	}
	if dc.Spec.Paused || unresolved || (!onChange && dc.Spec.Triggers != nil) {
		return false
	}
	var deployed openshiftv1.DeploymentConfig
	if latest == nil ||
		json.Unmarshal([]byte(latest.Annotations[openshiftv1.DeploymentEncodedConfigAnnotation]), &deployed) != nil {
		return dc.Status.LatestVersion == 0
	}
	return !equality.Semantic.DeepEqual(deployed.Spec.Template, dc.Spec.Template)
}

// NewController returns the ReplicationController of the config's latest version.
func NewController(dc *openshiftv1.DeploymentConfig) *corev1.ReplicationController {
	name, version := controllerName(dc), strconv.FormatInt(dc.Status.LatestVersion, 10)
	encoded, _ := json.Marshal(withDefaults(dc)) // an API type always encodes
	ours := map[string]string{"deployment": name, "deploymentconfig": dc.Name}
	about := map[string]string{
		openshiftv1.DeploymentConfigAnnotation: dc.Name, openshiftv1.DeploymentVersionAnnotation: version,
	}
	template := dc.Spec.Template.DeepCopy()
	template.Labels = labels.Merge(template.Labels, ours)
	template.Annotations = labels.Merge(labels.Merge(template.Annotations, about), labels.Set{openshiftv1.DeploymentAnnotation: name})
	maps.Copy(about, map[string]string{
		phaseKey: "New",
		openshiftv1.DeploymentEncodedConfigAnnotation: string(encoded),
		openshiftv1.DeploymentStatusReasonAnnotation:  "config change",
		openshiftv1.DesiredReplicasAnnotation:         strconv.Itoa(int(dc.Spec.Replicas)),
		"openshift.io/deployment.replicas":            "0",
	})
	return &corev1.ReplicationController{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Namespace: dc.Namespace, Annotations: about,
			Labels:          labels.Merge(dc.Labels, labels.Set{openshiftv1.DeploymentConfigAnnotation: dc.Name}),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(dc, cluster.DeploymentConfigs.GroupVersionKind())},
		},
		Spec: corev1.ReplicationControllerSpec{
			Replicas: new(int32(0)), Selector: labels.Merge(dc.Spec.Selector, ours), Template: template,
			MinReadySeconds: dc.Spec.MinReadySeconds,
		},
	}
}

// withDefaults fills in what OpenShift's API server would have, and its deployer needs.
func withDefaults(dc *openshiftv1.DeploymentConfig) *openshiftv1.DeploymentConfig {
	dc = dc.DeepCopy()
	dc.ManagedFields = nil
	strategy := &dc.Spec.Strategy
	if strategy.ActiveDeadlineSeconds == nil {
		strategy.ActiveDeadlineSeconds = new(int64(21600))
	}
	if strategy.Type == openshiftv1.DeploymentStrategyTypeRecreate {
		return dc
	}
	given, _ := json.Marshal(strategy.RollingParams)
	strategy.Type, strategy.RollingParams = openshiftv1.DeploymentStrategyTypeRolling, &openshiftv1.RollingDeploymentStrategyParams{
		UpdatePeriodSeconds: new(int64(1)),
		IntervalSeconds:     new(int64(1)),
		TimeoutSeconds:      new(int64(600)),
		MaxUnavailable:      new(intstr.FromString("25%")),
		MaxSurge:            new(intstr.FromString("25%")),
	}
	_ = json.Unmarshal(given, strategy.RollingParams) // it was encoded a line ago
	return dc
}

// NextPhase mirrors the deployer pod, which is nil if there is none.
func NextPhase(rc *corev1.ReplicationController, deployer *corev1.Pod) string {
	phase := rc.Annotations[phaseKey]
	switch {
	case ended(rc):
		return phase
	case deployer == nil && rc.Annotations[openshiftv1.DeploymentCancelledAnnotation] == "true":
		return failed
	case deployer == nil:
		return phase
	}
	return map[corev1.PodPhase]string{corev1.PodPending: "Pending", corev1.PodRunning: "Running", corev1.PodSucceeded: complete, corev1.PodFailed: failed}[deployer.Status.Phase]
}

func (c *controllers) deployConfigs() {
	for _, stored := range c.all(cluster.DeploymentConfigs) {
		dc := &openshiftv1.DeploymentConfig{}
		if runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, dc) != nil || dc.Spec.Template == nil {
			continue
		}
		all, _ := c.typed.Core().V1().ReplicationControllers().Lister().ReplicationControllers(dc.Namespace).
			List(labels.SelectorFromSet(labels.Set{openshiftv1.DeploymentConfigAnnotation: dc.Name}))
		slices.SortFunc(all, func(a, b *corev1.ReplicationController) int { return versionOf(b) - versionOf(a) })
		for _, rc := range all {
			c.runDeployer(dc, rc)
		}
		if status := c.advance(dc, all); !equality.Semantic.DeepEqual(status, dc.Status) {
			dc.Status = status
			resource := cluster.DeploymentConfigs.GroupVersionKind().GroupVersion().WithResource(cluster.DeploymentConfigs.Plural)
			_, _ = c.dynamic.Resource(resource).Namespace(dc.Namespace).
				UpdateStatus(c.ctx, &unstructured.Unstructured{Object: object.Fields(dc)}, metav1.UpdateOptions{})
		}
	}
}

func versionOf(rc *corev1.ReplicationController) int {
	version, _ := strconv.Atoi(rc.Annotations[openshiftv1.DeploymentVersionAnnotation])
	return version
}

// advance makes one step for a config whose controllers are given newest first, and returns its next status.
func (c *controllers) advance(
	dc *openshiftv1.DeploymentConfig, all []*corev1.ReplicationController,
) openshiftv1.DeploymentConfigStatus {
	var latest *corev1.ReplicationController
	if len(all) > 0 && all[0].Name == controllerName(dc) {
		latest = all[0]
	}
	status := statusOf(dc, all, latest)
	running := slices.IndexFunc(all, func(rc *corev1.ReplicationController) bool { return !ended(rc) })
	switch {
	case dc.Spec.Paused:
	case latest == nil && running >= 0:
		c.editController(all[running], func(rc *corev1.ReplicationController) {
			rc.Annotations[openshiftv1.DeploymentCancelledAnnotation] = "true"
			rc.Annotations[openshiftv1.DeploymentStatusReasonAnnotation] = "newer deployment was found running"
		})
		return dc.Status
	case Triggered(dc, latest):
		status.LatestVersion++
		return status
	case latest == nil && status.LatestVersion > 0:
		_, _ = c.client.CoreV1().ReplicationControllers(dc.Namespace).Create(c.ctx, NewController(dc), metav1.CreateOptions{})
	case running >= 0:
		return status
	default:
		active := slices.IndexFunc(all, func(rc *corev1.ReplicationController) bool { return rc.Annotations[phaseKey] == complete })
		for i, rc := range all {
			c.editController(rc, func(rc *corev1.ReplicationController) {
				*rc.Spec.Replicas = 0
				if i == active && !dc.Spec.Test {
					*rc.Spec.Replicas = dc.Spec.Replicas
				}
			})
		}
	}
	status.ObservedGeneration = dc.Generation
	return status
}

func statusOf(
	dc *openshiftv1.DeploymentConfig, all []*corev1.ReplicationController, latest *corev1.ReplicationController,
) openshiftv1.DeploymentConfigStatus {
	status := openshiftv1.DeploymentConfigStatus{
		LatestVersion: dc.Status.LatestVersion, ObservedGeneration: dc.Status.ObservedGeneration,
	}
	for _, rc := range all {
		status.Replicas += rc.Status.Replicas
		status.ReadyReplicas += rc.Status.ReadyReplicas
		status.AvailableReplicas += rc.Status.AvailableReplicas
	}
	available := openshiftv1.DeploymentCondition{Type: openshiftv1.DeploymentAvailable, Status: corev1.ConditionFalse}
	if status.AvailableReplicas > 0 && status.AvailableReplicas >= dc.Spec.Replicas-dc.Spec.Replicas/4 {
		available.Status = corev1.ConditionTrue
	}
	progress := openshiftv1.DeploymentCondition{
		Type: openshiftv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "ReplicationControllerUpdated",
	}
	if latest != nil {
		status.UpdatedReplicas = latest.Status.Replicas
		switch phase := latest.Annotations[phaseKey]; {
		case phase == complete:
			progress.Reason = "NewReplicationControllerAvailable"
		case phase == failed && latest.Annotations[openshiftv1.DeploymentCancelledAnnotation] == "true":
			progress.Status, progress.Reason = corev1.ConditionFalse, "RolloutCancelled"
		case phase == failed:
			progress.Status, progress.Reason = corev1.ConditionFalse, "ProgressDeadlineExceeded"
		}
	}
	status.Conditions = []openshiftv1.DeploymentCondition{available, progress}
	return status
}

func (c *controllers) editController(rc *corev1.ReplicationController, edit func(*corev1.ReplicationController)) {
	edited := rc.DeepCopy()
	edit(edited)
	if !equality.Semantic.DeepEqual(edited, rc) {
		_, _ = c.client.CoreV1().ReplicationControllers(rc.Namespace).Update(c.ctx, edited, metav1.UpdateOptions{})
	}
}

// runDeployer starts OpenShift's real deployer, which oc is when called by that name, and mirrors its phase.
func (c *controllers) runDeployer(dc *openshiftv1.DeploymentConfig, rc *corev1.ReplicationController) {
	if ended(rc) {
		return
	}
	pods := c.client.CoreV1().Pods(rc.Namespace)
	deployer, _ := c.typed.Core().V1().Pods().Lister().Pods(rc.Namespace).Get(rc.Name + "-deploy")
	cancelled := rc.Annotations[openshiftv1.DeploymentCancelledAnnotation] == "true"
	if cancelled && deployer != nil && deployer.DeletionTimestamp == nil {
		_ = pods.Delete(c.ctx, deployer.Name, metav1.DeleteOptions{})
	}
	if deployer == nil && !cancelled && rc.Annotations[phaseKey] == "New" && c.empower(rc.Namespace, "deployer") {
		_, _ = pods.Create(c.ctx, NewDeployer(dc, rc), metav1.CreateOptions{})
	}
	c.editController(rc, func(edited *corev1.ReplicationController) { edited.Annotations[phaseKey] = NextPhase(rc, deployer) })
}

// NewDeployer returns the pod that deploys a version.
func NewDeployer(dc *openshiftv1.DeploymentConfig, rc *corev1.ReplicationController) *corev1.Pod {
	env := []corev1.EnvVar{
		{Name: "OPENSHIFT_DEPLOYMENT_NAME", Value: rc.Name},
		{Name: "OPENSHIFT_DEPLOYMENT_NAMESPACE", Value: rc.Namespace},
	}
	spec := hostTool(
		corev1.Container{Name: "deployment", Command: []string{"openshift-deploy"}, Env: env}, "openshift-deploy",
		cluster.Tool("oc", "bin", "oc"),
	)
	spec.RestartPolicy, spec.ServiceAccountName, spec.NodeSelector = corev1.RestartPolicyNever, "deployer", dc.Spec.Template.Spec.NodeSelector
	return &corev1.Pod{Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Name:   rc.Name + "-deploy",
		Labels: map[string]string{openshiftv1.DeployerPodForDeploymentLabel: rc.Name},
		Annotations: map[string]string{
			openshiftv1.DeploymentConfigAnnotation: dc.Name, openshiftv1.DeploymentAnnotation: rc.Name,
		},
		OwnerReferences: []metav1.OwnerReference{
			{APIVersion: "v1", Kind: "ReplicationController", Name: rc.Name, UID: rc.UID},
		},
	}}
}
