package pods

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/text/redact"
)

// SecretNames returns the Secrets whose data any container of the pod can see.
func SecretNames(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		names = append(names, VolumeSecrets(volume)...)
	}
	for _, c := range everyContainer(pod) {
		for _, variable := range c.Env {
			if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
				names = append(names, from.SecretKeyRef.Name)
			}
		}
		for _, from := range c.EnvFrom {
			if from.SecretRef != nil {
				names = append(names, from.SecretRef.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// VolumeSecrets returns the Secrets that a volume holds, or that its driver is given.
func VolumeSecrets(volume corev1.Volume) (names []string) {
	switch {
	case volume.Secret != nil:
		return []string{volume.Secret.SecretName}
	case volume.CSI != nil && volume.CSI.NodePublishSecretRef != nil:
		return []string{volume.CSI.NodePublishSecretRef.Name}
	case volume.FlexVolume != nil && volume.FlexVolume.SecretRef != nil:
		return []string{volume.FlexVolume.SecretRef.Name}
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if source.Secret != nil {
				names = append(names, source.Secret.Name)
			}
		}
	}
	return names
}

// SecretVariables returns those that come from a Secret, or that are named like one.
func SecretVariables(all []corev1.EnvVar) (secret []corev1.EnvVar) {
	for _, variable := range all {
		if from := variable.ValueFrom; (from != nil && from.SecretKeyRef != nil) || redact.IsSecretKey(variable.Name) {
			secret = append(secret, variable)
		}
	}
	return secret
}

// InlineSecrets returns the passwords that are written in the pod's spec.
func InlineSecrets(pod *corev1.Pod) (secrets []string) {
	for _, c := range everyContainer(pod) {
		for _, variable := range SecretVariables(c.Env) {
			secrets = append(secrets, redact.InSecret(variable.Name, variable.Value)...)
		}
	}
	return secrets
}

// PublicNames returns the names and images of a pod, without which no cause could be told.
func PublicNames(pod *corev1.Pod) []string {
	names := append(SecretNames(pod), pod.Namespace, pod.Name)
	for _, c := range everyContainer(pod) {
		names = append(names, c.Name, c.Image)
	}
	return names
}

func everyContainer(pod *corev1.Pod) []corev1.Container {
	all := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
	for _, c := range pod.Spec.EphemeralContainers {
		all = append(all, corev1.Container(c.EphemeralContainerCommon))
	}
	return all
}
