package options

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/datarule"
	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/jsonlimit"
	"settled.k8s/module_utils/text/textfile"
)

const maxRuleValues = 200_000

func userRules(call ansible.Call, given any) (map[schema.GroupKind]rule.UserRule, error) {
	if given == nil {
		return nil, nil
	}
	rules, err := ansible.Once(call, "rules", given, func() (map[schema.GroupKind]rule.UserRule, error) {
		specs, err := readSpecs(call, given)
		if err != nil {
			return nil, err
		}
		return datarule.UserRules(specs)
	})
	if err != nil {
		return nil, reason.InvalidArguments.Errorf("rules: %w", err)
	}
	return rules, nil
}

// readSpecs keeps its error too, since a file such as a pipe cannot be read twice.
func readSpecs(call ansible.Call, given any) ([]datarule.Spec, error) {
	read, _ := ansible.Once(call, "text of rules", given, func() (func() ([]datarule.Spec, error), error) {
		call.Begin(ansible.Reading("rules"))
		defer call.Begin(ansible.Reading("the options"))
		specs, err := readRules(given)
		return func() ([]datarule.Spec, error) { return specs, err }, nil
	})
	return read()
}

func readRules(given any) ([]datarule.Spec, error) {
	given, err := resolveRules(given)
	if err != nil {
		return nil, err
	}
	if text, isText := given.([]byte); isText {
		return datarule.Parse(text)
	}
	return datarule.From(given)
}

// RuleList returns rules that have been compiled as a list, in whichever form they were given.
func RuleList(given any) (any, error) {
	given, err := resolveRules(given)
	text, isText := given.([]byte)
	if !isText {
		return given, err
	}
	var all []any
	for _, document := range manifest.Documents(string(text)) {
		if list, isList := document.([]any); isList {
			all = append(all, list...)
		} else {
			all = append(all, document)
		}
	}
	return all, err
}

// resolveRules takes a list, the YAML text of one, or the path of a file. It returns the list, or the text as bytes.
func resolveRules(given any) (any, error) {
	if text, _ := given.(string); len(text) > datarule.MaxBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB", datarule.MaxBytes>>20)
	}
	// Structured would keep only the first of several documents.
	if text, _ := given.(string); !strings.Contains(text, "\n---") {
		given = ansible.Structured(given)
	}
	word, isWord := given.(string)
	if !isWord {
		return given, nil
	}
	data, err := textfile.Decode([]byte(word))
	if !strings.Contains(word, "\n") {
		data, err = ReadInput(textfile.ExpandPath(word), datarule.MaxBytes)
	}
	if err == nil {
		err = jsonlimit.CheckYAML(data, maxRuleValues)
	}
	return data, err
}
