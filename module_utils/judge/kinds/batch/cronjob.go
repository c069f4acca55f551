package batch

import (
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.Namespaced("batch", "cronjobs", "CronJob"), ShortNames: []string{"cj"},
			Older: []string{"batch/v1beta1"}, SchedulesJobs: true, Inert: true,
		},
	})
}
