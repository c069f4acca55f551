package openshift

import (
	"cmp"
	"encoding/json"
	"slices"

	openshiftv1 "github.com/openshift/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
)

// runsTemplate reports whether rc was made from template. Its own template has gained labels and
// defaults, so the comparison is with the copy of the config that it carries.
func runsTemplate(rc *corev1.ReplicationController, template *corev1.PodTemplateSpec) bool {
	original := encodedTemplate(rc)
	if original == nil {
		return rc.Spec.Template != nil && rule.SameImages(&rc.Spec.Template.Spec, &template.Spec)
	}
	return equality.Semantic.DeepEqual(withoutDefaults(original), withoutDefaults(template))
}

// encodedTemplate returns the template of the config that rc was made from, or nil.
func encodedTemplate(rc *corev1.ReplicationController) *corev1.PodTemplateSpec {
	var config struct {
		Spec struct{ Template *corev1.PodTemplateSpec }
	}
	if json.Unmarshal([]byte(rc.Annotations[openshiftv1.DeploymentEncodedConfigAnnotation]), &config) != nil {
		return nil
	}
	return config.Spec.Template
}

// configLineage compares like with like: two controllers' templates or, until the current template has a
// controller, two configs'.
func configLineage(dc *openshiftv1.DeploymentConfig, all controllers, current bool) workload.Lineage {
	complete := string(openshiftv1.DeploymentStatusComplete)
	var l workload.Lineage
	if current {
		l.Template, l.Finished = all.latest.Spec.Template, phaseOf(all.latest) == complete
	} else {
		l.Template = withoutDefaults(dc.Spec.Template)
	}
	for _, rc := range append(slices.Clip(all.others), all.latest) {
		if rc == nil || rc.Spec.Template == nil || (current && versionOf(rc) >= dc.Status.LatestVersion) {
			continue
		}
		template := func() *corev1.PodTemplateSpec {
			if current {
				return rc.Spec.Template
			}
			return withoutDefaults(cmp.Or(encodedTemplate(rc), rc.Spec.Template))
		}
		worked := phaseOf(rc) == complete
		l.Earlier = append(l.Earlier, workload.Earlier{
			Number: versionOf(rc), Created: rc.CreationTimestamp.Time, Worked: worked, Template: template,
		})
	}
	return l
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
