package core

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/backends"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

const (
	rbac       = "rbac.authorization.k8s.io"
	networking = "networking.k8s.io"
	admission  = "admissionregistration.k8s.io"
)

// These kinds have no rollout.
func init() {
	secrets, configMaps, events := inert(object.Secrets), inert(object.ConfigMaps, "cm"), inert(object.Events, "ev")
	secrets.Types, secrets.Bulky, secrets.Private = []runtime.Object{&corev1.Secret{}, &corev1.SecretList{}}, true, true
	configMaps.Types, configMaps.Bulky = []runtime.Object{&corev1.ConfigMap{}, &corev1.ConfigMapList{}}, true
	events.Types = []runtime.Object{&corev1.Event{}, &corev1.EventList{}}

	autoscalers := inert(object.Namespaced("autoscaling", "horizontalpodautoscalers", "HorizontalPodAutoscaler"), "hpa")
	autoscalers.Version, autoscalers.Older = "v2", []string{"autoscaling/v2beta2", "autoscaling/v2beta1"}
	ingresses := onceBeta(inert(object.Namespaced(networking, "ingresses", "Ingress"), "ing"))
	ingresses.FormerGroup, ingresses.Older = "extensions", append(ingresses.Older, "extensions/v1beta1")
	autoscalers.Links, ingresses.Links = rule.BackendLinks(backends.Autoscaler), rule.BackendLinks(backends.Ingress)
	networkPolicies := inert(object.Namespaced(networking, "networkpolicies", "NetworkPolicy"), "netpol")
	networkPolicies.FormerGroup = "extensions"

	registry.Add(
		secrets, configMaps, events, autoscalers, ingresses, networkPolicies,
		inert(object.Namespaced("", "serviceaccounts", "ServiceAccount"), "sa"),
		inert(object.Namespaced("", "limitranges", "LimitRange"), "limits"),
		inert(object.Namespaced(rbac, "roles", "Role")),
		inert(object.Namespaced(rbac, "rolebindings", "RoleBinding")),
		inert(object.ClusterWide(rbac, "clusterroles", "ClusterRole")),
		inert(object.ClusterWide(rbac, "clusterrolebindings", "ClusterRoleBinding")),
		onceBeta(inert(object.ClusterWide(networking, "ingressclasses", "IngressClass"))),
		onceBeta(inert(object.ClusterWide("scheduling.k8s.io", "priorityclasses", "PriorityClass"), "pc")),
		webhooks("mutatingwebhookconfigurations", "MutatingWebhookConfiguration"),
		webhooks("validatingwebhookconfigurations", "ValidatingWebhookConfiguration"),
	)
}

func inert(r object.Resource, shortNames ...string) registry.Kind {
	return registry.Kind{API: apis.API{Resource: r, ShortNames: shortNames, Inert: true}}
}

func onceBeta(k registry.Kind) registry.Kind {
	k.Older = []string{k.Group + "/v1beta1"}
	return k
}

func webhooks(plural, kind string) registry.Kind {
	k := onceBeta(inert(object.ClusterWide(admission, plural, kind)))
	k.Links = rule.BackendLinks(backends.Admission)
	return k
}
