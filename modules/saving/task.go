package saving

import (
	"slices"
	"strings"
	"time"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/modules/options"
)

// Beside those of the connection, these options have no part in a verdict.
var incidental = strings.Fields("artifacts_dir include hidden_fields progress wait_for_cluster wait_sleep")

// Decides reports whether an option has a part in a verdict.
func Decides(name string) bool {
	named := func(option ansible.Option) bool { return option.Name == name }
	return !slices.Contains(incidental, name) &&
		!slices.ContainsFunc(slices.Concat(options.Connection(), options.CommandConnection()), named)
}

// taskOptions returns arguments that ask the same on another machine: with each default, and with no file or variable.
func taskOptions(declared []ansible.Option, top ansible.Values, manifest Manifest) (untyped map[string]any, err error) {
	declared = slices.DeleteFunc(slices.Clone(declared), func(option ansible.Option) bool { return !Decides(option.Name) })
	var arguments func(declared []ansible.Option, v ansible.Values) map[string]any
	var argument func(option ansible.Option, value any) any
	argument = func(option ansible.Option, value any) any {
		switch value := value.(type) {
		case time.Duration:
			return value.String()
		case ansible.Values:
			if option.Options != nil {
				return arguments(option.Options, value)
			}
		case []any:
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = argument(option, item)
			}
			return items
		}
		return value
	}
	arguments = func(declared []ansible.Option, v ansible.Values) map[string]any {
		all := map[string]any{}
		for _, option := range declared {
			switch name := option.Name; {
			case err != nil || (!v.Has(name) && !v.Blank(name)):
			case !v.Has(name):
				all[name] = nil
			case name == "definition" || name == "src":
				all["definition"], err = manifest(v, top)
			case name == "rules":
				all[name], err = options.RuleList(v[name])
			default:
				all[name] = argument(option, v[name])
			}
		}
		return all
	}
	if all := arguments(declared, top); err == nil {
		err = convert(all, &untyped)
	}
	return untyped, err
}
