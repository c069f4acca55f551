package main

import (
	"fmt"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/modules/k8s"
)

// An option without a Doc is one that the module k8s passes on.
const passedOn = "As in `kubernetes.core.k8s`."

// aboutK8s is where the documentation of the module k8s differs from that of the binary's modules.
var aboutK8s = map[string]any{
	"version_added": "1.2.0",
	"requirements":  []string{"kubernetes.core"},
	"seealso":       []map[string]string{{"module": "kubernetes.core.k8s"}, {"module": "settled.k8s.rollout_status"}},
	"attributes": map[string]any{
		"check_mode": map[string]string{"support": "full", "description": "Makes a dry run, and does not wait."},
		"diff_mode":  map[string]string{"support": "full", "description": "Shows what the write has changed."},
		"async":      map[string]string{"support": "none", "description": "As in C(kubernetes.core.k8s)."},
	},
}

func namesOf(option ansible.Option) []string { return append([]string{option.Name}, option.Aliases...) }

// k8sOptions returns what the action of the module k8s needs to know of its options.
func k8sOptions() string {
	var waiting, defaults, connection strings.Builder
	for _, option := range k8s.Waiting() {
		for _, name := range namesOf(option) {
			fmt.Fprintf(&waiting, "    %q,\n", name)
		}
		if option.Name == "wait_timeout" || option.Name == "wait_sleep" {
			fmt.Fprintf(&defaults, "    %q: %v,\n", option.Name, option.Default)
		}
	}
	for _, option := range k8s.Connection() {
		fmt.Fprintf(&connection, "    [\"%s\"],\n", strings.Join(namesOf(option), `", "`))
	}
	return fmt.Sprintf(`"""Generated from the Go option spec by "make docs". Do not edit."""

from __future__ import annotations

# The options of settled.k8s.k8s that are for the wait.
WAITING = (
%s)
DEFAULTS = {
%s}
# The names of each connection option.
CONNECTION = (
%s)
`, &waiting, &defaults, &connection)
}
