package datarule

import (
	"strings"
	"testing"
)

func TestMistakesAreNamed(t *testing.T) {
	const head = "- apiVersion: example.test/v1\n  kind: Widget\n"
	for text, want := range map[string]string{
		"apiVersion: example.test/v1": "expected a list of rules",
		head:                          "rule 1: apiVersion and current are required",
		"[{apiVersion: a/v1, kind: widgets.a, current: 'true'}]": "cannot be the name of a kind",
		head + "  currrent: 'true'":                              `unknown key "currrent"; did you mean`,
		head + "  current: {a: b}":                               "put an expression in quotes",
		head + "  current: 'true'\n  current: 'false'":           "already set",
		head + "  current: status.phase = 'Done'":                "rule 1: current: line 1, column 14: ",
		head + "  current: |\n    status.a &&\n    size(1, ":     "current: line 2, column ",
		head + "  current: stauts.ready":                         "line 1, column 1: no object has a field stauts",
		head + "  current: status.phase == Done":                 "column 17: no object has a field Done; write 'Done'",
		head + "  current: status.ready == True":                 "write true",
		head + "  current: size(status.pods)":                    "of the type int, not bool",
		head + "  current: status.a.matches('(')":                "missing closing )",
		head + "  current: 'true'\n  message: 1 + 1":             "message: gives a value of the type int, not string",
		head + "  current: " + strings.Repeat("a || ", 5000):     "longer than the limit",
		head + "  current: " + strings.Repeat("(", 500) + "a":    "recursion",
		strings.Repeat(head+"  current: 'true'\n", 1001):         "limit of 1000 rules",
	} {
		specs, err := Parse([]byte(text))
		if err == nil {
			_, err = UserRules(specs)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.120s\ngot %v, want %q", text, err, want)
		}
	}
}
