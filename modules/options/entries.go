package options

import (
	"slices"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/model/reason"
)

// Inherited returns options for the entries of a list, whose defaults are the top-level values.
func Inherited(options []ansible.Option) []ansible.Option {
	options = slices.Clone(options)
	for i := range options {
		options[i].Default, options[i].Env = nil, nil
		options[i].Doc = "As the top-level `" + options[i].Name + "`."
	}
	return options
}

// Entries reads each entry of a list option, where a word stands for a name. The options in ways say
// what is meant. If they are set at the top level and no entry inherits them, that is an entry too:
// nothing that the user named is dropped in silence.
func Entries[T any](
	top ansible.Values, option string, limit int, ways []string, read func(entry ansible.Values) (T, error),
) ([]T, error) {
	entries := top.List(option)
	if len(entries) > limit {
		return nil, reason.InvalidArguments.Errorf("%s: more than the limit of %d entries", option, limit)
	}
	var all []T
	standsAlone := len(entries) == 0 || slices.ContainsFunc(ways, top.Has)
	for i, entry := range entries {
		values, isDict := entry.(ansible.Values)
		if name, isWord := ansible.Scalar(entry); isWord {
			values = ansible.Values{"name": strings.TrimSpace(name)}
		} else if !isDict {
			return nil, reason.InvalidArguments.Errorf("%s[%d]: expected a name or a dict, got a list", option, i)
		}
		standsAlone = standsAlone && slices.ContainsFunc(ways, values.Has)
		each, err := read(values)
		if err != nil {
			return nil, reason.InvalidArguments.Errorf("%s[%d]: %w", option, i, err)
		}
		all = append(all, each)
	}
	if !standsAlone {
		return all, nil
	}
	first, err := read(ansible.Values{})
	if err != nil {
		return nil, reason.InvalidArguments.Errorf("%w", err)
	}
	return slices.Insert(all, 0, first), nil
}
