// Package rules has the built-in rules that need only their own object. Each YAML file is one API family.
package rules

import (
	"embed"
	"fmt"
	"io/fs"
	"sync"

	"settled.k8s/module_utils/judge/datarule"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

//go:embed *.yaml
var files embed.FS

// The files are read only once a task meets a custom resource, and a rule is compiled only once it is used.
func init() { registry.AddWhenNeeded(entries) }

func entries() (all []registry.Kind) {
	names, _ := fs.Glob(files, "*.yaml") // the pattern is valid
	for _, name := range names {
		data, _ := files.ReadFile(name) // it was listed a line ago
		specs, err := datarule.Parse(data)
		if err != nil {
			panic(fmt.Sprintf("%s: %v", name, err)) // a test loads every file
		}
		for _, spec := range specs {
			entry := registry.Kind{ReadyWhen: spec.Description, Source: spec.Source, OwnsNothing: spec.OwnsNothing}
			if spec.Judges() {
				entry.Rule = whenUsed(spec)
			}
			if spec.HasLinks() {
				entry.Links = linksWhenUsed(spec)
			}
			for _, kind := range spec.Kinds {
				entry.API = apis.API{Resource: object.Resource{Group: kind.Group, Kind: kind.Kind}, SchedulesJobs: spec.IsTask}
				all = append(all, entry)
			}
		}
	}
	return all
}

func linksWhenUsed(spec datarule.Spec) rule.LinkFunc {
	compiled := sync.OnceValues(spec.CompileLinks)
	return func(c *rule.Context, o object.Object) rule.Links {
		declare, err := compiled()
		if err != nil {
			panic(fmt.Sprintf("the built-in links of %s: %v", c.Resource.Kind, err)) // a test compiles them all
		}
		return declare(c, o)
	}
}

func whenUsed(spec datarule.Spec) rule.Func {
	compiled := sync.OnceValues(func() (rule.Func, error) { return spec.Compile(verdict.ByRule) })
	return func(c *rule.Context, o object.Object) verdict.Verdict {
		judge, err := compiled()
		if err != nil {
			v := c.Base
			v.Err = reason.Internal.Errorf("the built-in rule for %s has a bug: %w", c.Resource.Kind, err)
			return v
		}
		return judge(c, o)
	}
}
