package backends

import (
	"errors"
	"slices"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/status"
)

// Definition declares discovery, which learns of a kind after it is established, and the converter.
func Definition(c *rule.Context, o object.Object) (backends []rule.Backend) {
	versions := object.Maps(o, "spec", "versions")
	group, kind := object.Text(o, "spec", "group"), object.Text(o, "spec", "names", "kind")
	established := status.Of(o).Condition("Established").Is("True")
	for _, version := range versions {
		if established && version["served"] == true {
			backends = append(backends, discovered(c, object.Kind{Name: kind, APIVersion: group + "/" + text(version, "name")}))
		}
	}
	// With one version there is nothing to convert.
	conversion := object.Child(object.Fields(o)["spec"], "conversion")
	if object.Child(conversion, "strategy") != "Webhook" || len(versions) < 2 {
		return backends
	}
	config := object.Child(object.Child(conversion, "webhook"), "clientConfig")
	if config == nil {
		config = object.Child(conversion, "webhookClientConfig") // apiextensions.k8s.io/v1beta1
	}
	return slices.Concat(backends, webhookBackends(c, o, "converts through", config))
}

func discovered(c *rule.Context, kind object.Kind) rule.Backend {
	return rule.Backend{Check: func(object.Object) rule.Gap {
		_, seen := c.Discover(kind)
		if _, missing := errors.AsType[object.NotServed](seen.Err); missing && seen.State == object.Unserved {
			return rule.Gap{What: "is established, but the server does not list its kind in " + kind.APIVersion + " yet"}
		}
		return rule.Gap{}
	}}
}
