package live_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

// TestATaskOfK8sInfoPorts gives both modules the same arguments, in the shapes of k8s_info's own examples.
func TestATaskOfK8sInfoPorts(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s, dir := newSpace(t), t.TempDir()
	group, _ := s.ownKind("Pulley", "v1")
	s.apply(
		kit.Workload("Deployment", "web", good, ""), kit.Workload("Pod", "single", good, ""),
		plainObject("v1", "Service", "a", "", "spec: {clusterIP: None}"),
		plainObject("v1", "Service", "b", "", "spec: {clusterIP: None}"),
		plainObject(group+"/v1", "Pulley", "p", "", "spec: {size: 9007199254740}"),
	)
	s.writeStatus("pulleys."+group+"/p", "{conditions: [{type: Ready, status: 'True'}]}")
	s.rollout(args{"kind": "all", "min_count": 2}, "ready")
	here := args{"namespace": s.Namespace, "wait": true}
	shapes := []args{
		plus(here, args{"api_version": "v1", "kind": "Service", "name": "a", "label_selectors": []string{}}),
		plus(here, args{"api": "v1", "kind": "Service", "hidden_fields": []string{"metadata.managedFields"}}),
		plus(here, args{"kind": "Pod", "label_selectors": []string{"app = web", "tier notin (dev, test)"}}),
		plus(here, args{"kind": "Pod", "name": "single", "wait": "yes", "wait_sleep": 10, "wait_timeout": 360}),
		plus(here, args{"kind": "Deployment", "name": "web", "wait_condition": args{
			"type": "Progressing", "status": true, "reason": "NewReplicaSetAvailable",
		}}),
		{
			"kind": "Pod", "wait": true,
			"field_selectors": []string{"status.phase=Running", "metadata.namespace=" + s.Namespace},
		},
		{"kind": "Pulley", "api_version": group + "/v1", "wait": true},
	}
	listed, err := json.Marshal(shapes)
	check(t, err)
	play := "- hosts: localhost\n  gather_facts: false\n" +
		"  module_defaults: {settled.k8s.rollout_status: {include: [resources]}}\n  tasks:\n"
	modules := []string{"kubernetes.core.k8s_info", "settled.k8s.rollout_status"}
	for _, module := range modules {
		play += fmt.Sprintf(`  - {%s: "{{ item }}", loop: %s, register: got}
  - ansible.builtin.copy: {content: "{{ got.results | to_json }}", dest: %s/%[1]s}
`, module, listed, dir)
	}
	s.playbook("ansible", write(t, dir+"/port.yml", play), nil,
		"-e", "ansible_python_interpreter="+cluster.Tool("ansible", "bin", "python3"))

	var results [2][]included
	for i, module := range modules {
		check(t, json.Unmarshal([]byte(read(t, dir+"/"+module)), &results[i]))
		for _, result := range results[i] {
			slices.SortFunc(result.Resources, func(a, b map[string]any) int {
				return strings.Compare(fmt.Sprint(a["metadata"].(args)["uid"]), fmt.Sprint(b["metadata"].(args)["uid"]))
			})
		}
	}
	for i, shape := range shapes {
		if theirs, ours := results[0][i], results[1][i]; len(ours.Resources) == 0 || !reflect.DeepEqual(theirs, ours) {
			t.Errorf("%v:\nk8s_info gave %v\nand this %v", shape, theirs, ours)
		}
	}
}
