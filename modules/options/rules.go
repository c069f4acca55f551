package options

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/datarule"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/jsonlimit"
	"settled.k8s/module_utils/text/textfile"
)

const maxRuleValues = 200_000

// compiledRules keeps what many targets have inherited from being read and compiled for each.
var compiledRules sync.Map

func userRules(given any) (map[schema.GroupKind]rule.UserRule, error) {
	if given == nil {
		return nil, nil
	}
	key, _ := json.Marshal(given) // it came from JSON
	known, _ := compiledRules.Load(string(key))
	if rules, isKnown := known.(map[schema.GroupKind]rule.UserRule); isKnown {
		return rules, nil
	}
	specs, err := readRules(given)
	var rules map[schema.GroupKind]rule.UserRule
	if err == nil {
		rules, err = datarule.UserRules(specs)
	}
	if err != nil {
		return nil, reason.InvalidArguments.Errorf("rules: %w", err)
	}
	compiledRules.Store(string(key), rules)
	return rules, nil
}

// readRules takes a list, the YAML text of one, or the path of a file.
func readRules(given any) ([]datarule.Spec, error) {
	if text, _ := given.(string); len(text) > datarule.MaxBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB", datarule.MaxBytes>>20)
	}
	// Structured would keep only the first of several documents.
	if text, _ := given.(string); !strings.Contains(text, "\n---") {
		given = ansible.Structured(given)
	}
	word, isWord := given.(string)
	if !isWord {
		return datarule.From(given)
	}
	data, err := textfile.Decode([]byte(word))
	if !strings.Contains(word, "\n") {
		data, err = textfile.ReadFile(textfile.ExpandPath(word), datarule.MaxBytes)
	}
	if err == nil {
		err = jsonlimit.CheckYAML(data, maxRuleValues)
	}
	if err != nil {
		return nil, err
	}
	return datarule.Parse(data)
}
