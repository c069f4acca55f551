package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func allRoles(t *testing.T) map[string]role {
	t.Helper()
	roles, err := readRoles("../..")
	if err != nil || len(roles) == 0 {
		t.Fatalf("no roles: %v", err)
	}
	return roles
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	for path, want := range generate(allRoles(t)) {
		got, err := os.ReadFile("../../" + path)
		if err != nil || string(got) != want {
			t.Errorf("%s is out of date; run make docs (%v)", path, err)
		}
	}
}

func TestEachRolesExampleFitsItsSpec(t *testing.T) {
	for name, r := range allRoles(t) {
		var tasks []struct {
			Name string
			Role struct{ Name string } `yaml:"ansible.builtin.import_role"`
			Vars map[string]any
		}
		decoder := yaml.NewDecoder(strings.NewReader(r.Examples))
		decoder.KnownFields(true)
		err := decoder.Decode(&tasks)
		if err != nil || len(tasks) != 1 || tasks[0].Role.Name != "settled.k8s."+name {
			t.Errorf("%s: its example is not one task that imports it (%v)", name, err)
			continue
		}
		for given := range tasks[0].Vars {
			if !slices.ContainsFunc(r.Options, func(v variable) bool { return v.name == given }) {
				t.Errorf("%s: its example sets %s, which it does not have", name, given)
			}
		}
		for _, v := range r.Options {
			if v.Required && tasks[0].Vars[v.name] == nil {
				t.Errorf("%s: its example lacks %s", name, v.name)
			}
		}
	}
}

func TestVariableRows(t *testing.T) {
	var all variables
	err := yaml.Unmarshal([]byte(`
z: {type: list, elements: dict, default: [{a: 1}], description: C(a) | b, options: {a: {type: int, required: true}}}
mode: {type: str, choices: ["", fast], default: fast}
quiet: {type: bool, default: false}
`), &all)
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	variableRows(&page, all, "")
	want := strings.ReplaceAll(`| 'z' | list of dict | '[{"a":1}]' | 'a' \| b |
| 'z.a' | int | required |  |
| 'mode' | '""', 'fast' | 'fast' |  |
| 'quiet' | bool | 'false' |  |
`, "'", "`")
	if page.String() != want {
		t.Errorf("got:\n%swant:\n%s", page.String(), want)
	}
}
