package target

import (
	"strings"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
)

// join adds a workload or a Service to its task, so that the task's other objects can be compared with it.
// An optional one is of a kind that the server may lack.
func (t Target) join(template *rule.Template, optional bool) {
	kind := registry.Spelled(t.Kind)
	if t.Task == nil || t.State == rule.Absent || (!kind.Takes.Images && !kind.Takes.MinEndpoints) {
		return
	}
	t.State = rule.Ready // for which all its fields are read
	read := func(view object.View) object.ReadResult {
		resource, seen := view.Resolve(t.Kind)
		if seen.State != object.Loaded {
			return seen
		}
		q := t.query(resource)
		q.Quiet, q.Optional = optional, optional
		return view.Read(q)
	}
	peer := rule.Peer{Kind: t.Kind, Name: t.Name, Template: template, Read: read}
	t.Task[t.Namespace] = append(t.Task[t.Namespace], peer)
}

// Join adds the target to its task.
func (t Target) Join() { t.join(nil, false) }

// Join adds the selection to its task.
func (s *Selection) Join() {
	member := s.Target
	member.Name, member.selector, member.fields = "", s.Selector, s.Fields
	if !strings.EqualFold(s.Kind.Name, AllWorkloads) {
		member.Join()
		return
	}
	for _, kind := range registry.RunningPods() {
		member.Kind = kind.Spelling()
		member.join(nil, true)
	}
}
