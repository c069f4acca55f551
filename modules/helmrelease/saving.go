package helmrelease

import (
	"cmp"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/modules/saving"
)

// Judge returns the module, for a failure that was saved.
func Judge() saving.Judge {
	return saving.Judge{Module: Module(), Goals: func(call ansible.Call, namespace string) ([]verdict.Goal, error) {
		requests, err := readRequests(call)
		goals := make([]verdict.Goal, len(requests))
		for i, r := range requests {
			r.Namespace, r.Objects.Explain = cmp.Or(r.Namespace, namespace), true
			goals[i] = r.Awaited()
		}
		return goals, err
	}}
}
