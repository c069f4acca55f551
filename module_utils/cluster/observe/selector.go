package observe

import (
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"settled.k8s/module_utils/model/reason"
)

// The hub remembers this many selectors. Those that repeat do so at once: a selection's for each of its members,
// and a workload's for its ReplicaSets and its pods.
const recentSelectors = 64

// parsedSelector is shared between subscriptions, so nothing may write to it.
type parsedSelector struct {
	selector labels.Selector
	// required are the labels that it asks for.
	required labels.Set
}

func (h *Hub) parse(text string) parsedSelector {
	if known, is := h.selectors[text]; is {
		return known
	}
	selector, err := labels.Parse(text)
	if err != nil {
		h.fail(reason.InvalidArguments.Errorf("label selector %q: %w", text, err))
		selector = labels.Nothing()
	}
	if h.selectors == nil || len(h.selectors) == recentSelectors {
		h.selectors = map[string]parsedSelector{}
	}
	h.selectors[text] = parsedSelector{selector, equalities(selector)}
	return h.selectors[text]
}

// equalities returns the labels that a selector allows only one value of.
func equalities(selector labels.Selector) (required labels.Set) {
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		values, operator := requirement.ValuesUnsorted(), requirement.Operator()
		if len(values) == 1 &&
			(operator == selection.Equals || operator == selection.DoubleEquals || operator == selection.In) {
			if required == nil {
				required = labels.Set{}
			}
			required[requirement.Key()] = values[0]
		}
	}
	return required
}
