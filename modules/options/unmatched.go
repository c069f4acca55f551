package options

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/phrase"
)

// Discovery says which kinds a cluster serves.
type Discovery interface {
	Resolve(context.Context, object.Kind) (object.Resource, error)
	// Served returns the resources of a group, and its versions that do not answer.
	Served(ctx context.Context, group string) ([]object.Resource, []schema.GroupVersion, error)
}

// discoveryTime is how long a warning may delay the answer.
const discoveryTime = 2 * time.Second

// WarnOfUnmatchedRules adds a warning for each of the user's rules that can judge nothing, since the kind that was
// meant then passes by convention. It is asked after the wait, during which the kind may have been installed.
func WarnOfUnmatchedRules(ctx context.Context, server Discovery, o *outcome.Outcome, policies ...rule.Policy) {
	unused := map[schema.GroupKind]bool{}
	for _, policy := range policies {
		for kind := range policy.Rules {
			unused[kind] = true
		}
	}
	if len(unused) == 0 || o.Err != nil {
		return
	}
	for _, result := range outcome.Flatten(o.Results) {
		name, group, _, _ := result.Subject.Spelling().Parts()
		delete(unused, schema.GroupKind{Group: group, Kind: name})
		delete(unused, schema.GroupKind{Group: group})
	}
	ctx, cancel := context.WithTimeout(ctx, discoveryTime)
	defer cancel()
	byName := func(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) }
	for _, kind := range slices.SortedFunc(maps.Keys(unused), byName) {
		if why := mismatch(ctx, server, kind); why != "" {
			name := phrase.Join(".", kind.Kind, kind.Group)
			o.Warnings = append(o.Warnings, fmt.Sprintf("rules: the rule for %s judges nothing: %s", name, why))
		}
	}
}

// mismatch says why a rule matches no kind. It is empty if it matches one, or if the server does not say.
func mismatch(ctx context.Context, server Discovery, kind schema.GroupKind) string {
	if kind.Kind == "" {
		if kind.Group == "" {
			return ""
		}
		if served, down, err := server.Served(ctx, kind.Group); err != nil || len(served)+len(down) > 0 {
			return ""
		}
		return "there is no kind of that group"
	}
	spelling := object.Kind{Name: kind.Kind, APIVersion: kind.Group}
	known, isKnown := registry.Known(spelling)
	resource := known.Resource
	if !isKnown {
		var err error
		resource, err = server.Resolve(ctx, spelling)
		doubt, _ := errors.AsType[object.NotServed](err)
		if code, _ := reason.Of(err); code == reason.UnknownKind && !doubt.GroupIsDown && !doubt.Booting {
			return err.Error()
		}
		if err != nil {
			return ""
		}
	}
	if resource.Group == kind.Group && object.Spells(kind.Kind, resource, nil) {
		return ""
	}
	return fmt.Sprintf("write apiVersion: %s and kind: %s", resource.APIVersion(), resource.Kind)
}
