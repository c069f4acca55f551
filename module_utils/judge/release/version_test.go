package release

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestSameValue(t *testing.T) {
	decode := func(text string) (value any) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&value); err != nil {
			t.Fatal(err)
		}
		return value
	}
	for _, c := range []struct{ wanted, same, other string }{
		{`null`, `null`, `""`},
		{`3`, `"3"`, `4`},
		{`1.5`, `15e-1`, `1.6`},
		{`[1, 2]`, `["1", 2]`, `[2, 1]`},
		{`[{"a": 1}]`, `[{"a": "1"}]`, `[{"a": 1, "b": 2}]`},
		{`true`, `"True"`, `null`},
	} {
		if !SameValue(decode(c.wanted), decode(c.same)) || SameValue(decode(c.wanted), decode(c.other)) {
			t.Errorf("%s must equal %s, and not %s", c.wanted, c.same, c.other)
		}
	}
}
