package rollout

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/text/redact"
)

func read(arguments string) (string, error) {
	call := ansible.Call{Secrets: &redact.Secrets{}}
	given, _ := ansible.Structured("{" + arguments + "}").(map[string]any)
	var err error
	call.Values, err = ansible.Parse(Module().Options, given, call.Secrets)
	if err != nil {
		return "", err
	}
	requests, err := readRequests(call)
	var keys []string
	for _, goal := range goals(requests, "here") {
		keys = append(keys, goal.Key())
	}
	return fmt.Sprint(keys), err
}

func TestTargets(t *testing.T) {
	for arguments, want := range map[string]string{
		"name: ' DC / router '":                                                    "[{DC }/here/router/]",
		"kind: Deployment, name: deploy/web, namespace: shop":                      "[{deploy }/shop/web/]",
		"kind: dc, api_version: v1, targets: [a, sts/b]":                           "[{dc v1}/here/a/ {sts }/here/b/]",
		"name: dc/router, targets: [{namespace: a}, {namespace: b}]":               "[{dc }/a/router/ {dc }/b/router/]",
		"http: {port: 80, status: [200, 401]}, targets: [svc/a, sts/b]":            "[{svc }/here/a/ {sts }/here/b/]",
		"max_count: 0, targets: [sts/db, {kind: pod, label_selectors: a}]":         "[{sts }/here/db/ {pod }/here?a]",
		"name: dc/router, targets: [sts/db]":                                       "[{dc }/here/router/ {sts }/here/db/]",
		"kind: deploy, label_selectors: ['a in (b,c)', d], min_count: 2":           "[{deploy }/here?a in (b,c),d]",
		"kind: deploy, all_namespaces: true, targets: [{label_selectors: a}, web]": "[{deploy }/?a {deploy }/here/web/]",
		"definition: [{kind: Job, metadata: {name: a}}, {kind: Policy, metadata: {name: b}}, {kind: Pod, metadata: {name: c}}], exclude: [jobs/a, policies]": "[{Pod }/here/c/]",
	} {
		if got, err := read(arguments); err != nil || got != want {
			t.Errorf("%s: got %s, %v", arguments, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for arguments, want := range map[string]string{
		"kind: deploy, name: ''":                                          "nothing to wait for",
		"targets: []":                                                     "nothing to wait for",
		"name: deploy/web, max_count: 0":                                  "max_count goes with a kind",
		"targets: [{name: deploy/web, max_count: 1}]":                     "targets[0]: max_count goes with a kind",
		"kind: pod, min_count: 3, max_count: 2":                           "max_count 2 is less than min_count 3",
		"kind: pod, max_count: -1":                                        "max_count",
		"kind: pod, state: absent, max_count: 2":                          "use state: present",
		"name: web":                                                       "kind is missing",
		"kind: sts, name: deploy/web":                                     "disagree",
		"name: deploy/Web":                                                "no Deployment can be called",
		"name: deploy/a/b":                                                "is not a name",
		"name: deploy/web, label_selectors: a":                            "cannot be given together",
		"name: deploy/web, namespace: ../x":                               "namespace:",
		"kind: deploy, label_selectors: 'a b'":                            "label_selectors:",
		"kind: deploy, label_selectors: []":                               "the list is empty",
		"targets: [deploy/web, {namme: x}]":                               `unknown option "targets[1].namme"; did you mean "name"?`,
		"name: deploy/web, max_unavailable: 200%":                         "max_unavailable:",
		"name: deploy/web, images: {app: ''}":                             "images.app:",
		"name: deploy/web, expect: [{path: .a, equals: 1, matches: b}]":   "either equals or matches",
		"name: deploy/web, expect: [{path: '.a[', equals: 1}]":            "not JSONPath",
		"name: deploy/web, http: {}":                                      "only with a Service or a Pod",
		"targets: [svc/web, {name: deploy/web, http: {path: /}}]":         "targets[1]: http goes only",
		"name: svc/web, state: absent, http: {}":                          "state: absent",
		"name: svc/web, http: {path: /a/../../secrets}":                   "http.path: it may not",
		"name: svc/web, http: {path: /%2e%2E%2fsecrets}":                  "http.path: it may not",
		"name: svc/web, http: {path: 'http://example.test/'}":             "http.path: expected a path",
		"name: svc/web, http: {port: 80/x}":                               "http.port:",
		"name: svc/web, http: {port: 0}":                                  "http.port:",
		"name: svc/web, http: {status: 20}":                               "http.status: expected 200 to 599, got 20",
		"name: svc/web, http: {contains: ''}":                             "http.contains is empty",
		"definition: '# nothing'":                                         "holds no objects",
		"src: 'https://example.test/all.yml'":                             "not fetched",
		"definition: {kind: Pod, metadata: {name: a}}, images: {typo: a}": `the container "typo"`,
	} {
		if _, err := read(arguments); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", arguments, err, want)
		}
	}
}

func TestAResultThatMadeNothingIsNothingToWaitFor(t *testing.T) {
	const made = "{changed: true, method: create, result: {kind: Pod, metadata: {name: a%s}}}"
	planned, stored := fmt.Sprintf(made, ""), fmt.Sprintf(made, ", resourceVersion: '7'")
	for definition, want := range map[string]string{
		"{changed: false, skipped: true}": "[]",
		"{skipped: true, results: []}":    "[]",
		planned:                           "[]",
		"{changed: true, result: {results: [" + planned + "]}}": "[]",
		stored: "[{Pod }/here/a/]",
		"{results: [{skipped: true}, " + stored + "]}": "[{Pod }/here/a/]",
	} {
		if got, err := read("definition: " + definition); err != nil || got != want {
			t.Errorf("%s: got %s, %v", definition, got, err)
		}
	}
}
