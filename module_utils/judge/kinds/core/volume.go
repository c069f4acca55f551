package core

import (
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.ClusterWide("", "persistentvolumes", "PersistentVolume"), ShortNames: []string{"pv"},
			Inert: true,
		},
		Rule: volume, ReadyWhen: "It has not `Failed`",
	})
}

func volume(c *rule.Context, o object.Object) verdict.Verdict {
	if object.Text(o, "status", "phase") == string(corev1.VolumeFailed) {
		return c.Base.Wait(reason.Degraded, "could not be reclaimed").Because(object.Text(o, "status", "message"))
	}
	return c.Base.Pass("exists")
}
