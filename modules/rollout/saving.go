package rollout

import (
	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/modules/saving"
)

// Judge returns the module, for a failure that was saved.
func Judge() saving.Judge {
	return saving.Judge{Module: Module(), Goals: func(call ansible.Call, namespace string) ([]verdict.Goal, error) {
		requests, err := readRequests(call)
		for i := range requests {
			requests[i].Explain, requests[i].KeepObject = true, true
		}
		return goals(requests, namespace), err
	}}
}

// manifestOf is a saving.Manifest.
func manifestOf(entry, top ansible.Values) (any, error) {
	definition := entry["definition"]
	if definition == nil {
		data, err := readSource(entry.String("src"))
		if err != nil {
			return nil, err
		}
		definition = string(data)
	}
	objects, err := manifest.FieldsFrom(definition, entry.Over(top).String("state") == "absent")
	if err == nil && len(objects) == 0 { // the task that it is the result of has made none
		return []any{map[string]any{"skipped": true}}, nil
	}
	return objects, err
}
