package observe

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/model/object"
)

func asking(labelled, after string) *subscription {
	required, _ := labels.ConvertSelectorToLabelsMap(labelled)
	return &subscription{query: object.Query{After: after}, parsedSelector: parsedSelector{required: required}}
}

func TestTheCoverageOfAGroup(t *testing.T) {
	for name, c := range map[string]struct {
		group    []string
		selector string
		exact    bool
	}{
		"one label differs":         {[]string{"app=b,tier=web", "app=a,tier=web"}, "app in (a,b),tier=web", true},
		"two labels differ":         {[]string{"app=a,v=1", "app=b,v=2"}, "app in (a,b),v in (1,2)", true},
		"the same labels":           {[]string{"app=a", "app=a"}, "app=a", false},
		"one member has more":       {[]string{"app=a,v=1", "app=b"}, "app in (a,b)", false},
		"nothing in common":         {[]string{"app=a", "name=b"}, "", false},
		"an empty value among more": {[]string{"app=", "app=b"}, "", false},
		"too many values for a URL": {
			times(valuesPerSelector+1, func(n string) string { return "tier=web,app=a" + n }), "tier=web", false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var group []*subscription
			for _, labelled := range c.group {
				group = append(group, asking(labelled, ""))
			}
			shared, exact := coverageOf(group)
			if shared.selector() != c.selector || exact != c.exact {
				t.Errorf("got %q, exact %t", shared.selector(), exact)
			}
			for i, member := range group {
				if !shared.covers(member) {
					t.Errorf("it does not cover %s", c.group[i])
				}
			}
		})
	}
}

func TestWhichLaterQueriesAreCovered(t *testing.T) {
	shared, _ := coverageOf([]*subscription{asking("app=a,tier=web", "record-1"), asking("app=b,tier=web", "")})
	for _, c := range []struct {
		labelled, after string
		want            bool
	}{
		{"app=b,tier=web,v=2", "", true},
		{"app=b,tier=web", "record-1", true},
		{"app=b,tier=web", "record-2", false},
		{"app=c,tier=web", "", false},
		{"app=a", "", false},
	} {
		if got := shared.covers(asking(c.labelled, c.after)); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
