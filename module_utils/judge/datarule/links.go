package datarule

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"settled.k8s/module_utils/judge/expression"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
)

// The keys of an entry in sources or products. Those that hold expressions are compiled as the table says.
var (
	linkKeys = map[string][]string{
		sources:  {"apiVersion", "kind", "ref", "where", "offered", "taken"},
		products: {"apiVersion", "kind", "ref", "where", "helmRelease", "holds"},
	}
	linkExpressions = map[string]compiler{
		"ref": expression.CompileValue, "helmRelease": expression.CompileValue, "where": expression.CompileTest,
		"offered": expression.CompileText, "taken": expression.CompileText,
	}
)

// readLinks reads the lists under a rule's sources and products.
func readLinks(fields map[string]any) (links map[string][]map[string]string, _ error) {
	for _, key := range []string{sources, products} {
		entries, isList := fields[key].([]any)
		switch {
		case fields[key] == nil:
			continue
		case !isList:
			return nil, fmt.Errorf("%s: expected a list", key)
		case links == nil:
			links = map[string][]map[string]string{}
		}
		for i, entry := range entries {
			words, err := readLink(key, withStringKeys(entry))
			if err != nil {
				return nil, fmt.Errorf("%s, entry %d: %w", key, i+1, err)
			}
			links[key] = append(links[key], words)
		}
	}
	return links, nil
}

func readLink(key string, fields map[string]any) (map[string]string, error) {
	words, err := readWords(fields, linkKeys[key])
	switch {
	case err != nil:
		return nil, err
	case words["kind"]+words["ref"]+words["helmRelease"] == "":
		return nil, errors.New("give a kind or a ref")
	case (words["offered"] == "") != (words["taken"] == ""):
		return nil, errors.New("offered and taken go together")
	}
	return words, nil
}

// link is one entry of sources or products, ready to run.
type link struct {
	words       map[string]string
	expressions map[string]*expression.Expression
}

// CompileLinks returns what declares the rule's links. It is nil if the rule has no such keys.
func (s Spec) CompileLinks() (rule.LinkFunc, error) {
	if s.links == nil {
		return nil, nil
	}
	compiled := map[string][]link{}
	for _, key := range []string{sources, products} {
		for i, words := range s.links[key] {
			expressions, err := compileAll(words, linkExpressions)
			if err != nil {
				return nil, fmt.Errorf("%s, entry %d: %w", key, i+1, err)
			}
			compiled[key] = append(compiled[key], link{words, expressions})
		}
	}
	return func(_ *rule.Context, o object.Object) (links rule.Links) {
		for _, each := range compiled[sources] {
			for _, found := range each.resolve(o, "source") {
				links.Sources = append(links.Sources, rule.Source{Link: found, Lacks: each.lacks(o, found.Kind)})
			}
		}
		for _, each := range compiled[products] {
			owned, holds := each.expressions["ref"] == nil, strings.EqualFold(each.words["holds"], "true")
			for _, found := range each.resolve(o, "product") {
				links.Products = append(links.Products, rule.Product{Link: found, Owned: owned, Holds: holds})
			}
			for _, release := range each.references(o, "helmRelease") {
				links.Products = append(links.Products, releaseWorkloads(release)...)
			}
		}
		return links
	}, nil
}

// reference is an object as ref gives it.
type reference struct{ APIVersion, Kind, Namespace, Name string }

// references evaluates an expression that gives a name, a reference, or a list of those. One that reads a field
// which is not there yet gives none.
func (l link) references(o object.Object, key string) (all []reference) {
	if l.expressions[key] == nil {
		return nil
	}
	value, _ := l.expressions[key].Value(expression.Over(object.Fields(o)))
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		fields, _ := item.(map[string]any)
		text := func(key string) string { word, _ := fields[key].(string); return word }
		name, _ := item.(string)
		r := reference{
			APIVersion: cmp.Or(text("apiVersion"), l.words["apiVersion"]), Kind: cmp.Or(text("kind"), l.words["kind"]),
			Namespace: cmp.Or(text("namespace"), o.GetNamespace()), Name: cmp.Or(text("name"), name),
		}
		// The text is the cluster's, and goes into a request's path.
		if r.Name != "" && len(content.IsPathSegmentName(r.Name))+len(content.IsPathSegmentName(r.Namespace)) == 0 {
			all = append(all, r)
		}
	}
	return all
}

// resolve returns the links that the entry makes of o. variable is the name that where has for the other end.
func (l link) resolve(o object.Object, variable string) (all []rule.Link) {
	references := l.references(o, "ref")
	if l.expressions["ref"] == nil {
		references = []reference{{APIVersion: l.words["apiVersion"], Kind: l.words["kind"], Namespace: o.GetNamespace()}}
	}
	for _, r := range references {
		found := rule.Link{Kind: object.Kind{Name: r.Kind, APIVersion: r.APIVersion}, Namespace: r.Namespace, Name: r.Name}
		if where := l.expressions["where"]; where != nil {
			found.Where = func(other object.Object) bool {
				holds, _ := where.Test(beside(o, variable, other)) // false if a field is not there
				return holds
			}
		}
		if r.Kind != "" {
			all = append(all, found)
		}
	}
	return all
}

func beside(o object.Object, variable string, other object.Object) expression.Variables {
	variables := expression.Over(object.Fields(o))
	variables[variable] = object.Fields(other)
	return variables
}

// lacks compares what each source offers with what o has taken. If either cannot be told, nothing is lacking.
func (l link) lacks(o object.Object, kind object.Kind) func([]object.Object) string {
	if l.expressions["offered"] == nil {
		return nil
	}
	return func(found []object.Object) string {
		for _, source := range found {
			variables := beside(o, "source", source)
			offered, _ := l.expressions["offered"].Text(variables)
			taken, err := l.expressions["taken"].Text(variables)
			if offered == "" || err != nil || offered == taken {
				continue
			}
			if registry.Spelled(kind).Private {
				offered = "a change"
			}
			return offered + " of " + object.Ref{Kind: kind.Name, Name: source.GetName()}.Short()
		}
		return ""
	}
}

// releaseWorkloads finds a Helm release's by the marks that Helm gives them since 3.2 (pkg/action/validate.go),
// which takes no right to its records.
func releaseWorkloads(release reference) (products []rule.Product) {
	for _, kind := range registry.Ownable() {
		if kind.Workload.WhenOwned == registry.HoldsOwner {
			products = append(products, rule.Product{Link: rule.Link{
				Kind: kind.Spelling(), Namespace: release.Namespace, Detail: object.Metadata,
				Where: func(o object.Object) bool { return o.GetAnnotations()["meta.helm.sh/release-name"] == release.Name },
			}})
		}
	}
	return products
}
