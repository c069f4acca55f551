package observe

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/selection"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

// fieldFilter applies a field selector to what comes back, since an aggregated server may ignore it.
type fieldFilter struct {
	terms fields.Requirements
	// alone is set if the server has not been given the selector.
	alone bool
}

// filterFor returns the filter of a query, and what to ask the server for.
func filterFor(q object.Query) (fieldFilter, object.Query) {
	selector, err := fields.ParseSelector(q.Fields)
	if err != nil || q.Advisory {
		return fieldFilter{}, q
	}
	filter := fieldFilter{terms: selector.Requirements(), alone: q.ByName}
	beyondMetadata := slices.ContainsFunc(filter.terms, func(term fields.Requirement) bool {
		return !strings.HasPrefix(term.Field, "metadata.")
	})
	if beyondMetadata && apis.Of(q.Resource).Custom() {
		q.Detail = object.Whole
	}
	// With any other field the selector is sent, so that the server can refuse one that it does not know.
	if !beyondMetadata && apis.HasUnreliableList(q.Resource) {
		q.Fields = ""
	}
	return filter, q
}

// passes leaves a term to the server if the object has no value at its path, as the field may be a name for
// another: a Job's status.successful is its status.succeeded. If the server was not asked, such a term fails.
func (f fieldFilter) passes(o object.Object) bool {
	if len(f.terms) == 0 {
		return true
	}
	content := object.Fields(o)
	for _, term := range f.terms {
		value, _, _ := unstructured.NestedFieldNoCopy(content, strings.Split(term.Field, ".")...)
		switch value.(type) {
		case string, bool, int64:
			if (fmt.Sprint(value) == term.Value) == (term.Operator == selection.NotEquals) {
				return false
			}
		default:
			if f.alone {
				return false
			}
		}
	}
	return true
}
