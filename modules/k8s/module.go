// Package k8s declares the module k8s, for its docs and its action plugin. The binary does not run it.
package k8s

import (
	"cmp"
	_ "embed" // for the examples
	"slices"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/modules/options"
	"settled.k8s/modules/rollout"
)

//go:embed examples.yml
var examples string

// Module returns k8s.
func Module() ansible.Module {
	return ansible.Module{
		Name: "k8s", Summary: "Write objects as kubernetes.core.k8s does, and wait for their rollout",
		Description: []string{
			"Takes the options and the `module_defaults` of `kubernetes.core.k8s`, and has that module do the write. " +
				"It needs that collection, and its Python libraries on the host.",
			"With `wait`, it then waits as `rollout_status` does, for the very objects that it has written or deleted.",
			"As in `kubernetes.core`, an object is written only once the workloads before it are ready, and deleted only " +
				"once the objects before it are gone. A server-side dry run shows which of those stops are needed.",
		},
		Options:  slices.Concat(Waiting(), Writing(), Connection()),
		Examples: examples, Returns: returns(),
	}
}

// Waiting returns the options that kubernetes.core is not given.
func Waiting() []ansible.Option {
	own := []ansible.Option{
		{
			Name: "wait", Type: ansible.Bool, Default: false,
			Doc: "Wait until the objects are ready, or gone. Without it, and in check mode, the other options of " +
				"the wait do nothing.",
		},
		{
			Name: "wait_timeout", Aliases: []string{"timeout"}, Type: ansible.Duration, Default: 120,
			Doc: "How long each wait may take: one between two objects, or the last, which is for all.",
		},
		{
			Name: "wait_sleep", Type: ansible.Int, Default: 5,
			Doc: "The seconds between a workload's rollout and a later object that may need its webhook or its CRDs.",
		},
		{
			Name: "wait_condition", Type: ansible.Dict,
			Doc: "As in `rollout_status`, for every object. It is ignored without a `type`, and for a deletion.",
			Options: []ansible.Option{
				{Name: "type", Type: ansible.String, Doc: "The condition's type."},
				{Name: "status", Type: ansible.String, Default: "True", Doc: "`True`, `False` or `Unknown`."},
				{Name: "reason", Type: ansible.String, Doc: "The reason that it must give."},
			},
		},
		{
			Name: "include", Type: ansible.List, Elements: ansible.String, Choices: []string{"logs"},
			Doc: "`logs` returns the last `log_lines` of each Job's containers, on success too.",
		},
	}
	shared := []string{"expect", "ready_when", "fail_when", "http", "min_endpoints", "min_replicas", "on_delete"}
	for _, option := range slices.Concat(options.Patience(), options.Waiting(nil)) {
		if !slices.Contains([]string{"wait", "timeout", "wait_for_cluster"}, option.Name) {
			shared = append(shared, option.Name)
		}
	}
	for _, option := range rollout.Module().Options {
		if slices.Contains(shared, option.Name) {
			own = append(own, option)
		}
	}
	return own
}

// Writing returns the options of kubernetes.core.k8s, as far as a linter must know them. Others are passed on too.
func Writing() []ansible.Option {
	return []ansible.Option{
		{Name: "state", Type: ansible.String, Choices: []string{"present", "absent", "patched"}},
		{Name: "resource_definition", Aliases: []string{"definition", "inline"}, Type: ansible.Raw},
		{Name: "src", Type: ansible.Path},
		{Name: "template", Type: ansible.Raw},
		{Name: "api_version", Aliases: []string{"api", "version"}, Type: ansible.String},
		{Name: "kind", Type: ansible.String},
		{Name: "name", Type: ansible.String},
		{Name: "generate_name", Type: ansible.String},
		{Name: "namespace", Type: ansible.String},
		{Name: "label_selectors", Type: ansible.List, Elements: ansible.String},
		{Name: "apply", Type: ansible.Bool},
		{Name: "server_side_apply", Type: ansible.Dict},
		{Name: "force", Type: ansible.Bool},
		{Name: "merge_type", Type: ansible.List, Elements: ansible.String},
		{Name: "append_hash", Type: ansible.Bool},
		{Name: "validate", Type: ansible.Dict},
		{Name: "delete_all", Aliases: []string{"all"}, Type: ansible.Bool},
		{Name: "delete_options", Type: ansible.Dict},
		{Name: "continue_on_error", Type: ansible.Bool},
		{Name: "hidden_fields", Type: ansible.List, Elements: ansible.String},
	}
}

// Connection returns the connection options, without the names that only kubernetes.core's Helm modules have.
func Connection() (all []ansible.Option) {
	for _, option := range options.Connection() {
		if option.Name == "kubeconfig" || option.Name == "context" {
			option.Aliases = nil
		}
		option.Doc, option.Env, option.Options = "", nil, nil
		all = append(all, option)
	}
	return all
}

func returns() []ansible.Return {
	all := []ansible.Return{
		{
			Name: "result", Type: "dict", When: "if anything was written",
			Doc: "The object, as it is after the wait. For several, `results` has an entry for each that was written, with " +
				"its `changed`, `method`, `result`, `diff`, `duration` and `error`.",
		},
		{Name: "method", Type: "str", When: "for one object", Doc: "`create`, `update`, `apply`, `replace` or `delete`."},
		{Name: "duration", Type: "int", When: "for one object, with wait", Doc: "The seconds that it was waited for."},
		{
			Name: "error", Type: "dict", When: "for one object, with continue_on_error",
			Doc: "The `msg` and the `reason` of a write or a wait that has failed.",
		},
	}
	for _, key := range rollout.Module().Returns {
		if key.Name == "resources" || key.Name == "api_found" {
			continue
		}
		key.When = cmp.Or(key.When, "after a wait")
		if key.Name == "targets" {
			key.Doc, key.Contains = "The answer for each object, as from `rollout_status`.", nil
		}
		all = append(all, key)
	}
	return all
}
