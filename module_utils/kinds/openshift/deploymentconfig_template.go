package openshift

import (
	"encoding/json"

	openshiftv1 "github.com/openshift/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"settled.k8s/module_utils/rule"
)

// runsTemplate reports whether rc was made from template. Its own template has gained labels and
// defaults, so the comparison is with the copy of the config that it carries.
func runsTemplate(rc *corev1.ReplicationController, template *corev1.PodTemplateSpec) bool {
	var config struct {
		Spec struct{ Template *corev1.PodTemplateSpec }
	}
	if json.Unmarshal([]byte(rc.Annotations[openshiftv1.DeploymentEncodedConfigAnnotation]), &config) != nil ||
		config.Spec.Template == nil {
		return rc.Spec.Template != nil && rule.SameImages(&rc.Spec.Template.Spec, &template.Spec)
	}
	return equality.Semantic.DeepEqual(withoutDefaults(config.Spec.Template), withoutDefaults(template))
}

// withoutDefaults clears what the API server has begun to fill in since old versions were rolled out.
func withoutDefaults(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	template = template.DeepCopy()
	spec := &template.Spec
	clearIf(&spec.SchedulerName, corev1.DefaultSchedulerName)
	if equality.Semantic.DeepEqual(spec.SecurityContext, &corev1.PodSecurityContext{}) {
		spec.SecurityContext = nil
	}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			clearIf(&containers[i].TerminationMessagePolicy, corev1.TerminationMessageReadFile)
		}
	}
	return template
}

func clearIf[T ~string](field *T, value T) {
	if *field == value {
		*field = ""
	}
}
