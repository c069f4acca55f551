package live_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/tests/kit"
)

// plus returns the arguments with more of them.
func plus(given, more args) args {
	all := maps.Clone(given)
	maps.Copy(all, more)
	return all
}

// looksLike waits until one look gives the answer and says the words.
func (s space) looksLike(given args, want string, words ...string) (result kit.Result) {
	s.t.Helper()
	err := kit.Eventually(fmt.Sprint(given, " is ", want, words), func() bool {
		result = s.rollout(plus(given, args{"wait": false}), "")
		unsaid := func(word string) bool { return !strings.Contains(result.Msg, word) }
		return result.Word() == want && !slices.ContainsFunc(words, unsaid)
	})
	if err != nil {
		s.t.Fatalf("%v: %s", err, result.Raw)
	}
	return result
}

// pending starts a wait, and returns once it has found that it must go on.
func (s space) pending(given args) *kit.Run {
	s.t.Helper()
	run := s.start("rollout_status", given)
	<-run.Waiting
	if !run.Running() {
		s.t.Fatalf("%v did not wait: %s", given, s.answer(run, "").Raw)
	}
	return run
}

// defineKind serves a namespaced kind in the versions, of which the first is stored.
func (s space) defineKind(group, kind string, versions ...string) (name string) {
	s.t.Helper()
	var served []string
	for i, version := range versions {
		served = append(served, fmt.Sprintf(`{name: %s, served: true, storage: %t, subresources: {status: {}},
  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`, version, i == 0))
	}
	plural := strings.ToLower(kind) + "s"
	s.apply("# a kind", fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: %s.%s}, spec: {group: %[2]s, scope: Namespaced, names: {kind: %[3]s, plural: %[1]s},
  versions: [%[4]s]}}`, plural, group, kind, strings.Join(served, ", ")))
	s.until(kind+" is discovered", func() bool {
		list, err := client.Discovery().ServerResourcesForGroupVersion(group + "/" + versions[0])
		return err == nil && strings.Contains(list.String(), plural)
	})
	return "crd/" + plural + "." + group
}

// ownKind serves a kind in a group that is this test's alone.
func (s space) ownKind(kind string, versions ...string) (group, definition string) {
	s.t.Helper()
	group = s.Namespace + ".test"
	definition = s.defineKind(group, kind, versions...)
	s.t.Cleanup(func() { s.kubectl("delete", "--ignore-not-found", "--wait=false", definition) })
	return group, definition
}

// plainObject returns a manifest. metadata and body add fields.
func plainObject(apiVersion, kind, name, metadata, body string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s, %s}, %s}\n",
		apiVersion, kind, name, metadata, body)
}

func (s space) writeStatus(name, status string) {
	s.t.Helper()
	s.kubectl("patch", name, "--subresource=status", "--type=merge", "-p", "status: "+status)
}

// userWith returns the arguments of a user who has only the rule, in this namespace.
func (s space) userWith(name, rule string) args {
	s.t.Helper()
	const rbac = "rbac.authorization.k8s.io/v1"
	s.apply(
		plainObject(rbac, "Role", name, "", "rules: ["+rule+"]"),
		plainObject(rbac, "RoleBinding", name, "",
			fmt.Sprintf("roleRef: {kind: Role, name: %s}, subjects: [{kind: User, name: %[1]s}]", name)),
	)
	return args{"impersonate_user": name}
}

// included is what the option include adds to a result.
type included struct {
	Resources []map[string]any `json:"resources"`
	APIFound  bool             `json:"api_found"`
}

func (s space) included(result kit.Result) (got included) {
	s.t.Helper()
	check(s.t, json.Unmarshal([]byte(result.Raw[strings.Index("\n"+result.Raw, "\n{"):]), &got))
	return got
}

// at spells the value at a dotted path of each resource.
func (i included) at(path string) string {
	var values []string
	for _, each := range i.Resources {
		value, _, _ := unstructured.NestedFieldNoCopy(each, strings.Split(path, ".")...)
		values = append(values, fmt.Sprint(value))
	}
	return strings.Join(values, " ")
}

func (s space) same(got, want string) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("got %q, want %q", got, want)
	}
}

// listsTargets checks the kinds and names of a result's targets.
func (s space) listsTargets(result kit.Result, want string) {
	s.t.Helper()
	var names []string
	for _, target := range result.Targets {
		names = append(names, target.Kind+"/"+target.Name)
	}
	slices.Sort(names)
	s.same(strings.Join(names, " "), want)
}
