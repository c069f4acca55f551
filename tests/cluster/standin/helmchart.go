package standin

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"

	"settled.k8s/module_utils/judge/kinds/k3s"
	"settled.k8s/tests/cluster"
)

// The installer takes its chart from chartContent, or from a folder of the host that holds
// CHART-VERSION.tgz, named by a file:// repo. Like k3s's, it never passes --wait.
const installerScript = `
chart=/repo/${CHART#*/}-$VERSION.tgz
if [ -z "$CHART" ]; then chart=/tmp/chart.tgz; base64 -d "/content/$NAME.tgz.base64" >$chart; fi
set --
for key in HelmChartValuesContent HelmChartConfigValuesContent; do
  if [ -s /values/$key ]; then set -- "$@" --values /values/$key; fi
done
exec helm upgrade --install --reset-values --namespace "$TARGET_NAMESPACE" "$@" "$NAME" "$chart"
`

func specField(o *unstructured.Unstructured, name string) string {
	value, _, _ := unstructured.NestedString(o.Object, "spec", name)
	return value
}

func (c *controllers) installCharts() {
	configs := map[string]string{}
	for _, config := range c.all(k3s.HelmChartConfigs) {
		configs[config.GetNamespace()+"/"+config.GetName()] = specField(config, "valuesContent")
	}
	for _, chart := range c.all(k3s.HelmCharts) {
		values := map[string][]byte{
			"HelmChartValuesContent":       []byte(specField(chart, "valuesContent")),
			"HelmChartConfigValuesContent": []byte(configs[chart.GetNamespace()+"/"+chart.GetName()]),
		}
		c.installChart(chart, values)
	}
}

// installChart keeps the real controller's order: the inputs first, then the old Job goes, then the new one comes.
func (c *controllers) installChart(chart *unstructured.Unstructured, values map[string][]byte) {
	const hashKey = "helmcharts.helm.cattle.io/configHash"
	namespace, name := chart.GetNamespace(), chart.GetName()
	job := NewInstaller(chart)
	job.Spec.Template.Annotations = map[string]string{
		hashKey: fmt.Sprintf("SHA256=%X", sha256.Sum256(fmt.Append(nil, chart.Object["spec"], values))),
	}
	old, _ := c.typed.Batch().V1().Jobs().Lister().Jobs(namespace).Get(job.Name)
	if old != nil && old.Spec.Template.Annotations[hashKey] == job.Spec.Template.Annotations[hashKey] {
		return
	}
	as := metav1.ApplyOptions{FieldManager: "helm-controller", Force: true}
	content := map[string]string{name + ".tgz.base64": specField(chart, "chartContent")}
	_, valuesErr := c.client.CoreV1().Secrets(namespace).
		Apply(c.ctx, applycorev1.Secret("chart-values-"+name, namespace).WithData(values), as)
	_, contentErr := c.client.CoreV1().ConfigMaps(namespace).
		Apply(c.ctx, applycorev1.ConfigMap("chart-content-"+name, namespace).WithData(content), as)
	switch jobs := c.client.BatchV1().Jobs(namespace); {
	case cmp.Or(valuesErr, contentErr) != nil:
	case old != nil:
		_ = jobs.Delete(
			c.ctx,
			old.Name,
			metav1.DeleteOptions{
				PropagationPolicy: new(metav1.DeletePropagationBackground), Preconditions: &metav1.Preconditions{UID: &old.UID},
			},
		)
	case c.empower(namespace, "helm-"+name):
		_, _ = jobs.Create(c.ctx, job, metav1.CreateOptions{})
	}
}

// NewInstaller returns the Job that installs a HelmChart with the real Helm.
func NewInstaller(chart *unstructured.Unstructured) *batchv1.Job {
	name, repo, source := chart.GetName(), specField(chart, "repo"), specField(chart, "chart")
	if repo != "" {
		source = name + "/" + source
	}
	container := corev1.Container{Name: "helm", Command: []string{"sh", "-ec", installerScript}, Env: []corev1.EnvVar{
		{
			Name: "NAME", Value: name,
		},
		{Name: "VERSION", Value: specField(chart, "version")},
		{Name: "REPO", Value: repo},
		{Name: "CHART", Value: source},
		{Name: "TARGET_NAMESPACE", Value: cmp.Or(specField(chart, "targetNamespace"), chart.GetNamespace())},
		{Name: "FAILURE_POLICY", Value: cmp.Or(specField(chart, "failurePolicy"), "reinstall")},
	}}
	spec := hostTool(container, "helm", cluster.Tool("k8s", "bin", "helm"))
	mount := func(name string, source corev1.VolumeSource) {
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
		spec.Containers[0].VolumeMounts = append(spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: name, MountPath: "/" + name})
	}
	mount("values", corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "chart-values-" + name}})
	mount(
		"content",
		corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{
				LocalObjectReference: corev1.LocalObjectReference{Name: "chart-content-" + name},
			},
		},
	)
	if len(repo) > len("file://") {
		mount("repo", corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: repo[len("file://"):]}})
	}
	spec.RestartPolicy, spec.ServiceAccountName = corev1.RestartPolicyOnFailure, "helm-"+name
	labels := map[string]string{"helmcharts.helm.cattle.io/chart": name}
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: "helm-install-" + name, Labels: labels, OwnerReferences: []metav1.OwnerReference{
			{APIVersion: chart.GetAPIVersion(), Kind: chart.GetKind(), Name: name, UID: chart.GetUID()},
		}},
		Spec: batchv1.JobSpec{
			BackoffLimit: new(int32(1000)),
			Template:     corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: spec},
		},
	}
}
