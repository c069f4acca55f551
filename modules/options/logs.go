package options

import (
	"slices"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/model/object"
)

// LogsReturn documents what include: [logs] adds.
var LogsReturn = ansible.Return{
	Name: "logs", Type: "list", When: "with logs in include",
	Doc: "The log of each container of the Jobs, hooks and run-once pods, as far as their pods still exist: " +
		"up to 10 pods of each, the newest last, and 100 containers in all. A warning says what is left out.",
	Contains: []ansible.Return{
		{Name: "kind", Type: "str", Doc: "`Job` or `Pod`."},
		{Name: "namespace", Type: "str", Doc: "Its namespace."},
		{Name: "name", Type: "str", Doc: "The name of the Job or the hook."},
		{Name: "pod", Type: "str", Doc: "The pod."},
		{Name: "container", Type: "str", Doc: "The container."},
		{Name: "log", Type: "str", Doc: "Its last `log_lines`, masked, up to 16 KiB."},
	},
}

// wantsLogs returns the test for the targets whose logs are to be included, or nil if there are none.
func wantsLogs(top ansible.Values) func(object.Ref) bool {
	asks := func(v ansible.Values) bool { return slices.Contains(v.Strings("include"), "logs") }
	own, anyAsks := map[string]bool{}, asks(top)
	for _, each := range top.List("releases") {
		if entry, _ := each.(ansible.Values); entry.Has("include") {
			own[entry.String("name")], anyAsks = own[entry.String("name")] || asks(entry), anyAsks || asks(entry)
		}
	}
	if !anyAsks {
		return nil
	}
	return func(target object.Ref) bool {
		wanted, says := own[target.Name]
		return wanted || (!says && asks(top))
	}
}
