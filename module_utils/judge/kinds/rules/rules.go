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
			judge := whenUsed(spec)
			for _, kind := range spec.Kinds {
				all = append(all, registry.Kind{
					API: apis.API{Resource: object.Resource{Group: kind.Group, Kind: kind.Kind}}, Rule: judge,
					ReadyWhen: spec.Description, Source: spec.Source, OwnsNothing: spec.OwnsNothing,
				})
			}
		}
	}
	return all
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
