package resources

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestHiddenFields(t *testing.T) {
	const whole = `{"a":{"x.y":1},"env":[{"v":0},{"v":1},{"v":2}]}`
	for paths, want := range map[string]string{
		"env[0] env[1]":     `{"a":{"x.y":1},"env":[{"v":2}]}`,
		"env[0].v env[1].v": `{"a":{"x.y":1},"env":[{"v":2}]}`,
		"a[x.y] env":        `{}`,
		"a.x env[3] env.v":  whole,
	} {
		var o map[string]any
		if err := json.Unmarshal([]byte(whole), &o); err != nil {
			t.Fatal(err)
		}
		var parsed [][]string
		for path := range strings.FieldsSeq(paths) {
			parsed = append(parsed, ParsePath(path))
		}
		hide(o, parsed)
		if got, _ := json.Marshal(o); string(got) != want {
			t.Errorf("%s: got %s, want %s", paths, got, want)
		}
	}
}
