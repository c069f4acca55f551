package ansible

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"settled.k8s/module_utils/text/redact"
)

var spec = []Option{
	{Name: "timeout", Aliases: []string{"wait_timeout"}, Type: Duration},
	{Name: "wait", Type: Bool},
	{Name: "count", Type: Int, Env: []string{"TEST_COUNT", "TEST_NUMBER"}},
	{Name: "version", Type: String},
	{Name: "mode", Type: String, Choices: []string{"rollback", "never"}},
	{Name: "names", Type: List, Elements: String},
	{Name: "token", Type: String, Secret: true},
	{Name: "condition", Type: Dict, Options: []Option{{Name: "type", Type: String, Required: true}}},
}

func parse(data string) (Values, error) {
	invocation, err := ParseInvocation([]byte(data))
	if err != nil {
		return nil, err
	}
	return Parse(spec, invocation.Arguments, &redact.Secrets{})
}

func TestCoercion(t *testing.T) {
	for data, want := range map[string]Values{
		`{"timeout": 90, "wait": "no"}`:                                      {"timeout": 90 * time.Second, "wait": false},
		`{"wait_timeout": " 1m 30s ", "timeout": "90"}`:                      {"timeout": 90 * time.Second},
		`{"count": "3", "version": 1.10, "mode": "Never"}`:                   {"count": 3, "version": "1.10", "mode": "never"},
		`{"count": "", "wait": null, "_ansible_unknown": 1}`:                 {},
		`{"names": ["a", "__omit_place_holder__1f"]}`:                        {"names": []any{"a"}},
		`{"names": "a, b"}`:                                                  {"names": []any{"a", "b"}},
		`{"ANSIBLE_MODULE_ARGS": {"condition": "{'type': 'Ready'}"}}` + "\n": {"condition": Values{"type": "Ready"}},
	} {
		if got, err := parse(data); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", data, got, err)
		}
	}
}

func TestAnArgumentBeatsVariablesInTheirOrder(t *testing.T) {
	t.Setenv("TEST_COUNT", "2")
	t.Setenv("TEST_NUMBER", "3")
	for data, want := range map[string]int{`{"count": 1}`: 1, `{}`: 2} {
		if got, _ := parse(data); got.Int("count") != want {
			t.Errorf("%s: got %v", data, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	for data, want := range map[string]string{
		`{"timeuot": 1}`:                    `unknown option "timeuot"; did you mean "timeout"?`,
		`{"timeout": "soon"}`:               "timeout: expected seconds or a duration",
		`{"timeout": -1}`:                   "timeout: expected",
		`{"timeout": "NaN"}`:                "timeout: expected",
		`{"timeout": 1, "wait_timeout": 2}`: "the same option",
		`{"count": 1.5}`:                    "count: expected a whole number",
		`{"mode": "rolback"}`:               `did you mean "rollback"`,
		`{"condition": {}}`:                 "condition.type is required",
		`{"token": ["hunter2"]}`:            "got a list",
		"{\n\"a\" 1}":                       "on line 2",
		`[]`:                                "one JSON object",
		``:                                  "empty",
		strings.Repeat("[", 100_000):        "limit of 200 levels",
		"[" + strings.Repeat("0,", 2e6):     "limit of 1000000 values",
	} {
		if _, err := parse(data); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40s: got %v, want %s", data, err, want)
		}
	}
}

func TestThereIsAlwaysOneResult(t *testing.T) {
	for want, run := range map[string]func(context.Context, Call) (any, error){
		"Internal":    func(_ context.Context, call Call) (any, error) { panic("with " + call.Values.String("token")) },
		"Interrupted": func(context.Context, Call) (any, error) { time.Sleep(time.Hour); return nil, nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			var out bytes.Buffer
			failed := Print(
				&out,
				Module{Options: spec, Run: run}.Execute(ctx, map[string]any{"token": "hunter2"}, Call{Secrets: &redact.Secrets{}}),
			)
			var got Failure
			if err := json.Unmarshal(out.Bytes(), &got); err != nil || !failed || !got.Failed || string(got.Reason) != want ||
				strings.Contains(got.Msg, "hunter2") {
				t.Errorf("got %s, %v", &out, err)
			}
			time.Sleep(time.Hour)
		})
	}
}

func FuzzArguments(f *testing.F) {
	f.Add(`{"timeout": "1m", "names": "['a']", "condition": "{type: x}"}`)
	f.Fuzz(func(t *testing.T, data string) {
		if values, err := parse(data); err == nil && (values.Duration("timeout") < 0 || values.Int("count") < 0) {
			t.Errorf("a negative number in %v", values)
		}
	})
}
