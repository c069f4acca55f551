package batch

import (
	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/registry"
)

func init() {
	registry.Add(registry.Kind{
		Resource:      object.Namespaced("batch", "cronjobs", "CronJob"),
		ShortNames:    []string{"cj"},
		Older:         []string{"batch/v1beta1"},
		SchedulesJobs: true,
		Inert:         true,
	})
}
