package core

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.Namespaced("", "resourcequotas", "ResourceQuota"), ShortNames: []string{"quota"}, Inert: true,
		},
		Rule: quota, ReadyWhen: "Its status does not have other limits than its spec",
	})
}

// Admission enforces a quota's status, which follows its spec a moment later.
func quota(c *rule.Context, o object.Object) verdict.Verdict {
	var q corev1.ResourceQuota
	if object.Decode(o, &q) == nil && len(q.Status.Hard) > 0 && !equality.Semantic.DeepEqual(q.Spec.Hard, q.Status.Hard) {
		return c.Base.Progress("still enforces its earlier limits")
	}
	return c.Base.Pass("exists")
}
