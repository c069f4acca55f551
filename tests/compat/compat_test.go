// Package compat_test holds the interface to what has been released, and the docs to the interface.
package compat_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/modules/catalog"
	"settled.k8s/modules/command"
	"settled.k8s/modules/helmrelease"
	"settled.k8s/modules/rollout"
)

var record = flag.Bool("record", false, "add what is new to released.txt")

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func matches(pattern, text string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}

func reasons(t *testing.T) []string {
	return matches(`Code = "(\w+)"`, read(t, "../../module_utils/model/reason/reason.go"))
}

func options(prefix string, all []ansible.Option) (lines []string) {
	for _, option := range all {
		for _, name := range append([]string{option.Name}, option.Aliases...) {
			lines = append(lines, prefix+name)
		}
		for _, choice := range option.Choices {
			lines = append(lines, prefix+option.Name+"="+choice)
		}
		for _, variable := range option.Env {
			lines = append(lines, prefix+option.Name+" from "+variable)
		}
		if option.Default != nil {
			lines = append(lines, fmt.Sprint(prefix, option.Name, " defaults to ", option.Default))
		}
		if option.Elements != ansible.Raw {
			lines = append(lines, options(prefix+option.Name+".", option.Options)...)
		}
	}
	return lines
}

func documented(prefix string, keys []ansible.Return) (lines []string) {
	for _, key := range keys {
		lines = append(append(lines, prefix+key.Name), documented(prefix+key.Name+".", key.Contains)...)
	}
	return lines
}

func encoded(prefix string, of reflect.Type) (lines []string) {
	for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
		of = of.Elem()
	}
	if of.Kind() != reflect.Struct {
		return nil
	}
	for field := range of.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			lines = append(append(lines, prefix+name), encoded(prefix+name+".", field.Type)...)
		} else if field.Anonymous {
			lines = append(lines, encoded(prefix, field.Type)...)
		}
	}
	return lines
}

type roleOption struct{ Default any }

func roles(t *testing.T) map[string]map[string]roleOption {
	all := map[string]map[string]roleOption{}
	paths, _ := filepath.Glob("../../roles/*")
	for _, path := range paths {
		var file struct {
			Specs struct {
				Main struct{ Options map[string]roleOption }
			} `json:"argument_specs"`
		}
		if err := yaml.Unmarshal([]byte(read(t, path+"/meta/argument_specs.yml")), &file); err != nil {
			t.Fatal(err)
		}
		all[filepath.Base(path)] = file.Specs.Main.Options
	}
	return all
}

func today(t *testing.T) (lines []string) {
	results := map[string]reflect.Type{
		"rollout_status": reflect.TypeFor[rollout.Result](), "helm_release_state": reflect.TypeFor[helmrelease.Result](),
	}
	for _, module := range catalog.Documented() {
		lines = slices.Concat(
			lines, options(module.Name+" option ", module.Options), documented(module.Name+" result ", module.Returns),
		)
	}
	for name, result := range results {
		lines = append(lines, encoded(name+" result ", result)...)
	}
	add := func(prefix string, words []string) {
		for _, word := range words {
			lines = append(lines, prefix+" "+word)
		}
	}
	add("reason", reasons(t))
	add("phase", release.Phases)
	for role, variables := range roles(t) {
		add("role "+role, slices.Collect(maps.Keys(variables)))
	}
	for _, name := range []string{"rollout", "helm"} {
		var help bytes.Buffer
		command.Run(t.Context(), []string{name, "--help"}, &help, &help)
		add("settled "+name, matches(`[ \n](--?[a-zA-Z][a-z-]*)`, help.String()))
	}
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}

func TestNothingReleasedGoesAway(t *testing.T) {
	now, released := today(t), strings.FieldsFunc(read(t, "released.txt"), func(r rune) bool { return r == '\n' })
	if *record {
		released = slices.Compact(slices.Sorted(slices.Values(slices.Concat(released, now))))
		if err := os.WriteFile("released.txt", []byte(strings.Join(released, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range released {
		if !slices.Contains(now, line) {
			t.Errorf("released, and gone: %s", line)
		}
	}
	for _, line := range now {
		if !slices.Contains(released, line) {
			t.Errorf("new: %s. Run: go test ./tests/compat -record", line)
		}
	}
}

func TestRoleDefaultsAgreeWithTheirSpecs(t *testing.T) {
	for role, variables := range roles(t) {
		var defaults map[string]any
		if err := yaml.Unmarshal([]byte(read(t, "../../roles/"+role+"/defaults/main.yml")), &defaults); err != nil {
			t.Fatal(err)
		}
		for name, value := range defaults {
			spec, specified := variables[name]
			computed := value == "" || strings.Contains(fmt.Sprint(value), "{{")
			if !specified || (!computed && !reflect.DeepEqual(spec.Default, value)) {
				t.Errorf("%s is %v, and in its spec %v", name, value, spec.Default)
			}
		}
	}
}

func TestEveryReasonIsExplained(t *testing.T) {
	page := read(t, "../../docs/reasons.md")
	for _, reason := range reasons(t) {
		if !strings.Contains(page, "| `"+reason+"` |") {
			t.Errorf("docs/reasons.md lacks %s", reason)
		}
	}
}
