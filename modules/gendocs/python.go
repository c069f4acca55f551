package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v2"

	"settled.k8s/module_utils/ansible"
)

const pythonModule = `#!/usr/bin/python
# Generated from the Go option spec by "make docs". Do not edit.
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
%s"""

EXAMPLES = r"""
%s"""

RETURN = r"""
%s"""

from ansible_collections.settled.k8s.plugins.module_utils.launch import launch

ARGUMENT_SPEC = %s


def main() -> None:
    """Run the binary for an async task, or check the arguments for a linter."""
    launch(%q, ARGUMENT_SPEC)


if __name__ == "__main__":
    main()
`

// python returns the file that ansible-doc and ansible-lint read.
func python(m ansible.Module) string {
	var description []string
	for _, paragraph := range m.Description {
		description = append(description, markup(paragraph))
	}
	about := map[string]any{
		"module": m.Name, "short_description": m.Summary, "description": description, "version_added": "1.0.0",
		"author": []string{"The settled.k8s authors"}, "options": specs(m.Options, true),
		"attributes": map[string]any{
			"check_mode": map[string]string{"support": "full", "description": "Waits as usual, and writes nothing."},
			"async": map[string]string{
				"support": "full", "description": "Needs Python 3.7 or later on the host, which nothing else does.",
			},
		},
	}
	if m.Run == nil {
		maps.Copy(about, aboutK8s)
	}
	return fmt.Sprintf(
		pythonModule, toYAML(about), m.Examples, toYAML(returns(m.Returns)), pythonDict(specs(m.Options, false)), m.Name,
	)
}

var code = regexp.MustCompile("`([^`]+)`")

func markup(s string) string { return code.ReplaceAllString(s, "C($1)") }

func toYAML(value any) string {
	data, _ := yaml.Marshal(value) // it holds only maps, lists and scalars
	return string(data)
}

// pythonDict writes one option a line.
func pythonDict(options map[string]any) string {
	data, _ := json.MarshalIndent(options, "", "    ") // it holds only maps, lists and scalars
	return strings.NewReplacer(": true", ": True", ": false", ": False").Replace(string(data))
}

func ansibleType(t ansible.Type) ansible.Type {
	if t == ansible.Duration {
		return ansible.Raw
	}
	return t
}

// specs describes options for DOCUMENTATION, or else for an argument spec.
func specs(options []ansible.Option, documented bool) map[string]any {
	all := map[string]any{}
	for _, option := range options {
		spec := map[string]any{"type": ansibleType(option.Type)}
		if option.OneOrMore {
			spec["type"] = ansible.Raw
		}
		set := func(key string, value any, has bool) {
			if has {
				spec[key] = value
			}
		}
		set("aliases", option.Aliases, option.Aliases != nil)
		set("elements", option.Elements, option.Elements != "")
		set("default", option.Default, option.Default != nil)
		set("choices", option.Choices, option.Choices != nil)
		set("required", true, option.Required)
		set("description", markup(describe(option)), documented)
		set("no_log", option.Secret, !documented && (option.Secret || strings.Contains(option.Name, "key")))
		if option.Options != nil && option.Elements != ansible.Raw && !option.OneOrMore {
			set("suboptions", specs(option.Options, true), documented)
			set("options", specs(option.Options, false), !documented)
		}
		all[option.Name] = spec
	}
	return all
}

func describe(option ansible.Option) string {
	if option.Env == nil {
		return cmp.Or(option.Doc, passedOn)
	}
	return fmt.Sprintf("%s Also from `%s`.", option.Doc, strings.Join(option.Env, "` or `"))
}

func returns(keys []ansible.Return) map[string]any {
	all := map[string]any{}
	for _, key := range keys {
		spec := map[string]any{"description": markup(key.Doc), "type": key.Type, "returned": cmp.Or(key.When, "always")}
		if key.Contains != nil {
			spec["contains"] = returns(key.Contains)
		}
		all[key.Name] = spec
	}
	return all
}
