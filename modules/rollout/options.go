package rollout

import "settled.k8s/module_utils/ansible"

func targetOptions() []ansible.Option {
	return []ansible.Option{
		{
			Name: "kind", Type: ansible.String,
			Doc: "Any spelling that kubectl takes, in any case: `Deployment`, `deploy`, `deployments.apps`. Without a name " +
				"or a selector, every object of the kind. `all` is every workload that no other workload or CronJob owns.",
		},
		{
			Name: "api_version", Aliases: []string{"api", "version"}, Type: ansible.String,
			Doc: "Needed only where groups share a kind. With a group given, a kind that is not served yet is waited for.",
		},
		{
			Name: "name", Type: ansible.String, NotesBlank: true,
			Doc: "The object's name, or `kind/name`. It need not exist yet. An empty name is an error.",
		},
		{
			Name: "state", Type: ansible.String, Choices: stateNames, Default: "ready",
			Doc: "What to wait for. `present`: it exists, and meets `expect`, `wait_condition` and `images`. `absent`: it " +
				"is gone, or nothing matches. `running`: the current revision's containers run, ready or not.",
		},
		{
			Name: "namespace", Type: ansible.String, NotesBlank: true,
			Doc: "Without it: the context's, else `default`. But a kind alone, or with only `field_selectors`, is looked " +
				"for in every namespace, as by `k8s_info`.",
		},
		{
			Name: "label_selectors", NotesBlank: true, Type: ansible.List, Elements: ansible.String, Whole: true,
			Doc: "Instead of `name`: all objects of the kind that match every selector, those that appear during the wait too.",
		},
		{
			Name: "field_selectors", Type: ansible.List, Elements: ansible.String, Whole: true, NotesBlank: true,
			Doc: "Likewise for fields, such as `spec.nodeName=worker-1`. It can be given with `label_selectors`.",
		},
		{Name: "all_namespaces", Type: ansible.Bool, Default: false, Doc: "Look for a selection in every namespace."},
		{Name: "min_count", Type: ansible.Int, Default: 1, Doc: "How many objects a selection must have."},
		{
			Name: "max_count", Type: ansible.Int,
			Doc: "How many it may have, counting those that are still being deleted. 0 needs no `min_count`.",
		},
		{
			Name: "definition", Aliases: []string{"resource_definition"}, Type: ansible.Raw, Secret: true, NotesBlank: true,
			Doc: "Wait for every object of a manifest: YAML text, a dict, a list, or the registered result of " +
				"`kubernetes.core.k8s`.",
		},
		{
			Name: "src", Type: ansible.Path, NotesBlank: true,
			Doc: "As `definition`, from a file on the host that runs the task.",
		},
		{
			Name: "match_images", Type: ansible.Bool, Default: false,
			Doc: "Each workload of `definition` or `src` must run the images that the manifest gives it.",
		},
		{
			Name: "revision", Type: ansible.Int,
			Doc: "Only this revision counts. Without it a newer one is followed, with a warning.",
		},
		{
			Name: "images", Type: ansible.Dict,
			Doc: "Container names and the images or digests that they must run. Until the spec has them, the old " +
				"rollout is ignored.",
		},
		{
			Name: "wait_condition",
			Type: ansible.Dict, OneOrMore: true,
			Doc: "A condition, or a list. One from an older generation does not count. On a custom resource it decides " +
				"alone. A built-in kind must be ready as well, unless a ready one cannot have it, such as a Job's `Failed`.",
			Options: []ansible.Option{
				{Name: "type", Type: ansible.String, Required: true, Doc: "The condition's type."},
				{Name: "status", Type: ansible.String, Default: "True", Doc: "`True`, `False` or `Unknown`."},
				{Name: "reason", Type: ansible.String, Doc: "The reason that it must give."},
			},
		},
		{
			Name:     "expect",
			Type:     ansible.List,
			Elements: ansible.Dict,
			Doc:      "Fields that must have a value as well.",
			Options: []ansible.Option{
				{
					Name: "path", Type: ansible.String, FreeText: true, Required: true,
					Doc: "A JSONPath, such as `.status.phase`. " +
						"It must select something, and all that it selects must pass.",
				},
				{
					Name: "equals", NotesBlank: true, Type: ansible.Raw, FreeText: true,
					Doc: "The value. With only `path`, any that is not empty.",
				},
				{
					Name: "matches", NotesBlank: true, Type: ansible.String, FreeText: true,
					Doc: "Instead of `equals`: a regular expression (RE2) to find in the value.",
				},
			},
		},
		{
			Name: "ready_when", Type: ansible.String, Code: true,
			Doc: "CEL that replaces the kind's rule, such as `status.phase == 'Done'`. The object's top-level fields " +
				"are the variables. `compareVersions(a, b)` gives -1, 0 or 1.",
		},
		{
			Name: "fail_when", Type: ansible.String, Code: true,
			Doc: "CEL that fails the wait at once, with `ConditionFailed`.",
		},
		httpOption(),
		{Name: "min_endpoints", Type: ansible.Int, Default: 0, Doc: "A Service must have this many ready endpoints."},
		{Name: "min_replicas", Type: ansible.Int, Default: 0, Doc: "A workload that is scaled below this is not ready."},
		{
			Name: "on_delete", Type: ansible.String, Choices: []string{"fail", "wait"}, Default: "fail",
			Doc: "What to do when a target is deleted during the wait. `fail`: a named one fails the task, and one " +
				"that a selector matched drops out. `wait`: wait for it to come back.",
		},
	}
}

// taskOptions hold for the whole task.
func taskOptions() []ansible.Option {
	return []ansible.Option{
		{
			Name: "include", Type: ansible.List, Elements: ansible.String,
			Choices: []string{"resources", "secret_data", "logs"},
			Doc: "`resources` returns the objects, as `k8s_info` does. A Secret's data needs `secret_data` as well. " +
				"`logs` returns those of each Job's containers, masked, on success too.",
		},
		{
			Name: "hidden_fields", Type: ansible.List, Elements: ansible.String, Whole: true,
			Doc: "Paths to leave out of `resources`, such as `metadata.managedFields`.",
		},
		{
			Name: "as_written", Type: ansible.Bool, Default: false,
			Doc: "`definition` is the result of a `kubernetes.core.k8s` task. Only the objects with its UIDs count, and " +
				"none as it was before that write. Of several kubeconfig files the last names the context, as it does there.",
		},
		{Name: "wait_sleep", Type: ansible.Duration, Doc: "Ignored, so that a `k8s_info` task needs no other change."},
	}
}
