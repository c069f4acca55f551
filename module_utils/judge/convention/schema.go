package convention

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/lazy"
)

// schema is what a CRD says of one version's status. It is empty where the CRD cannot be read.
type schema struct {
	columns []any
	// fields has the schema of each field at the top of the status.
	fields map[string]any
	// statusless is set if the kind cannot have a status.
	statusless bool
}

// readSchema asks for the kind's CRD. Few users may read it, so a refusal is no warning.
func readSchema(c *rule.Context) (schema, object.ReadResult) {
	seen := c.Read(object.Query{
		Resource: object.Definitions, Name: c.Resource.String(), Detail: object.Outline,
		Once: true, Quiet: true, Optional: true, Advisory: true,
	})
	if seen.One() == nil {
		return schema{}, seen
	}
	// apiextensions.k8s.io/v1beta1 may say both once, for all versions.
	spec := object.Fields(seen.One())["spec"]
	columns, root := below(spec, "additionalPrinterColumns"), below(spec, "validation", "openAPIV3Schema")
	for _, version := range object.Maps(seen.One(), "spec", "versions") {
		if version["name"] == c.Resource.Version && columns == nil {
			columns = version["additionalPrinterColumns"]
		}
		if version["name"] == c.Resource.Version && root == nil {
			root = below(version, "schema", "openAPIV3Schema")
		}
	}
	s := schema{statusless: below(root, "properties") != nil && below(root, "properties", "status") == nil}
	s.statusless = s.statusless && !c.Resource.HasStatus && below(root, "x-kubernetes-preserve-unknown-fields") != true
	s.columns, _ = columns.([]any)
	s.fields, _ = below(root, "properties", "status", "properties").(map[string]any)
	return s, seen
}

func below(value any, path ...string) any {
	fields, _ := value.(map[string]any)
	found, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	return found
}

// conditionColumn matches the path of a column that shows a condition, and finds its type if it names one.
var conditionColumn = lazy.Regexp(`^conditions\[(?:\?\( *@\.type *== *["']([^"']+))?`)

// emptyColumn names a printer column for readiness or the phase that has nothing to show. Once something speaks
// for readiness, only a column for the Ready or Available condition counts.
func (r *reading) emptyColumn(s schema, anyGood bool) string {
	for _, each := range s.columns {
		column, _ := each.(map[string]any)
		path, inStatus := strings.CutPrefix(firstText(column, "jsonPath", "JSONPath"), ".status.")
		name, condition, empty := split(path), conditionColumn().FindStringSubmatch(path), false
		switch {
		case !inStatus, condition == nil && strings.Contains(path, "["):
		case condition != nil && condition[1] != "":
			kind := split(condition[1])
			empty = r.status.Condition(condition[1]) == nil && (isSummary(kind) || (!anyGood && goalWords[kind.last()]))
		case anyGood:
		case condition != nil:
			empty = blank(r.status.Fields["conditions"])
		case column["type"] != "integer" && !name.has(foreignKeys) && !slices.Contains(name, "last"):
			value := below(r.status.Fields, strings.Split(path, ".")...)
			empty = (stateKeys[name.last()] || goalWords[name.last()]) && column["type"] != "date" && blank(value)
		}
		if empty {
			return firstText(column, "name")
		}
	}
	return ""
}

// phases returns the field that holds the state of the whole object, and its enum, if it has one.
func (s schema) phases() (key string, phases []words) {
	for _, key := range []string{"phase", "state", "status"} {
		values, _ := below(s.fields[key], "enum").([]any)
		for _, value := range values {
			text, _ := value.(string)
			phases = append(phases, split(text))
		}
		if phases != nil {
			return key, phases
		}
	}
	return "", nil
}

// runsToAnEnd reports whether the kind is a task, and whether the CRD tells at all.
func (s schema) runsToAnEnd() (task, told bool) {
	_, phases := s.phases()
	task = slices.ContainsFunc(phases, isCompletion) || slices.ContainsFunc(sortedKeys(s.fields), namesEnd)
	return task, task || phases != nil || s.statusless
}
