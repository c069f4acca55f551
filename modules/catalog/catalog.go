// Package catalog lists the collection's modules.
package catalog

import (
	"settled.k8s/module_utils/ansible"
	"settled.k8s/modules/helmrelease"
	"settled.k8s/modules/k8s"
	"settled.k8s/modules/rollout"
)

// Version is the collection's. A test holds galaxy.yml, the docs and the examples to it.
const Version = "1.2.0"

// Documented returns every module that a playbook can name.
func Documented() []ansible.Module { return append(Modules(), k8s.Module()) }

// Modules returns those that the binary runs.
func Modules() []ansible.Module { return []ansible.Module{rollout.Module(), helmrelease.Module()} }
