package backends

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
)

// Admission declares those of the webhooks that would refuse a write if they did not answer.
func Admission(c *rule.Context, configuration object.Object) (backends []rule.Backend) {
	for _, webhook := range object.Maps(configuration, "webhooks") {
		if webhook["failurePolicy"] != "Ignore" && len(list(webhook, "rules")) > 0 {
			backends = append(backends, webhookBackends(c, configuration, "calls", webhook["clientConfig"])...)
		}
	}
	return backends
}

// webhookBackends are what the API server needs to make a call: an endpoint, and a CA to trust it by.
func webhookBackends(c *rule.Context, owner object.Object, use string, clientConfig any) (backends []rule.Backend) {
	// Scaffolds put a newline in the place of the CA.
	bundle, _ := base64.StdEncoding.DecodeString(text(clientConfig, "caBundle"))
	lacksCA, injector := len(bytes.TrimSpace(bundle)) == 0, injectorOf(owner)
	if ref := object.Child(clientConfig, "service"); ref != nil {
		namespace, name := text(ref, "namespace"), text(ref, "name")
		all, seen := readEndpoints(c, namespace, name, true)
		backend := toService(use, namespace, name, func(service *corev1.Service) rule.Gap {
			port, gap := findPort(service, cmp.Or(object.Child(ref, "port"), any(443)))
			gap.Severity = rule.Pending
			switch {
			case gap.What != "":
			case seen.State == object.Loaded && all.readyAt(service, port) == 0:
				gap.What, gap.Why = "has no ready endpoint", whyNoEndpoint(service, all)
			case lacksCA && injector == "":
				return unannouncedCA(c, owner)
			}
			return gap
		})
		backend.IfMissing = rule.Pending
		backends = append(backends, backend)
	}
	if lacksCA && injector != "" {
		gap := rule.Gap{What: "has no caBundle yet", Severity: rule.Pending}
		gap.Why = "it awaits one by the annotation " + injector
		backends = append(backends, rule.Backend{Check: func(object.Object) rule.Gap { return gap }})
	}
	return backends
}

func whyNoEndpoint(service *corev1.Service, all endpoints) string {
	selector := labels.Set(service.Spec.Selector).String()
	switch {
	case selector == "":
		return ""
	case len(all) == 0:
		return "no running pod matches its selector " + selector
	case all.readyAt(service, corev1.ServicePort{}) > 0:
		return "its pods lack the named targetPort, and " + describePorts(service)
	}
	return "none of the pods with the labels " + selector + " is ready"
}

// injectorOf returns the annotation that asks cert-manager or OpenShift for a CA, or "".
func injectorOf(o object.Object) string {
	for _, key := range []string{
		"cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret", "cert-manager.io/inject-apiserver-ca",
		"service.beta.openshift.io/inject-cabundle", "service.alpha.openshift.io/inject-cabundle",
	} {
		if value := o.GetAnnotations()[key]; value != "" && value != "false" {
			return fmt.Sprintf("%s (%s)", key, value)
		}
	}
	return ""
}

const (
	// ownCATakes is how long a webhook that is up may need to write its own CA.
	ownCATakes = 30 * time.Second
	// One that has had none for longWithout is not waited for.
	longWithout = 10 * time.Minute
)

// unannouncedCA is for a missing CA that nothing asks for. The webhook or a Job may write it, or the API server's own
// roots may do.
func unannouncedCA(c *rule.Context, owner object.Object) rule.Gap {
	gap := rule.Gap{What: "the API server may not trust", Why: "there is no caBundle", Severity: rule.Doubtful}
	if written, _ := object.LastWrite(owner, object.SpecWrite); c.ServerTime().Sub(written) < longWithout {
		gap.HoldFor = ownCATakes - c.Now.Sub(c.Since("no caBundle"))
	}
	return gap
}
